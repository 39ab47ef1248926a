"""Six tasks of the kinds that users bring. None of demoshape's defaults was chosen on them.

Each has a competent script, a script with a poor habit, and a target that the first meets and the
second misses.
"""

import math
from collections import deque
from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium import spaces


class Scripted(gymnasium.Env[Any, Any]):
    """A task with its demonstrators. `noise` is the share of random actions in noisy play."""

    horizon: ClassVar[int]
    target: ClassVar[float]
    noise: ClassVar[float]

    @classmethod
    def make(cls) -> gymnasium.Env[Any, Any]:
        return gymnasium.wrappers.TimeLimit(cls(), cls.horizon)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        return self.begin(self.np_random), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        observation, reward, terminated = self.advance(int(action), self.np_random)
        return observation, float(reward), bool(terminated), False, {}

    def begin(self, rng: np.random.Generator) -> Any:
        raise NotImplementedError

    def advance(self, action: int, rng: np.random.Generator) -> tuple[Any, float, bool]:
        raise NotImplementedError

    @classmethod
    def script(cls, observation: Any, *, habit: bool) -> int:
        raise NotImplementedError


def unbounded(size: int) -> spaces.Box:
    return spaces.Box(-np.inf, np.inf, (size,), np.float64)


class Heating(Scripted):
    """Keep an office at 21 °C by day with a slow radiator. The air pressure is of no use."""

    observation_space, action_space = unbounded(5), spaces.Discrete(3)
    horizon, target, noise = 96, -62.0, 0.4

    def begin(self, rng: np.random.Generator) -> Any:
        self.hour, self.room, self.radiator = 0.0, rng.uniform(14, 19), 20.0
        self.outside = rng.uniform(-2, 10)
        return self.sense(rng)

    def sense(self, rng: np.random.Generator) -> Any:
        return np.array([self.hour, self.room, self.radiator, self.outside, rng.normal(101e3, 400)])

    def advance(self, action: int, rng: np.random.Generator) -> tuple[Any, float, bool]:
        self.radiator += 7 * action - 0.3 * (self.radiator - self.room)
        self.room += 0.04 * (self.radiator - self.room) - 0.05 * (self.room - self.outside)
        self.outside += rng.normal(0, 0.2)
        self.hour = (self.hour + 0.5) % 24
        discomfort = abs(self.room - 21) if 8 <= self.hour < 18 else 0
        return self.sense(rng), -0.5 * action - discomfort, False

    @classmethod
    def script(cls, observation: Any, *, habit: bool) -> int:
        """The habit is to heat only while people are in."""
        hour, room, radiator, outside, _ = observation
        ahead = room + 0.1 * (radiator - room) - 0.1 * (room - outside)
        if not (7 if habit else 2.5) <= hour < 16.5:
            return 0
        return 2 if ahead < 20.6 else int(ahead < 21.6)


class Lane(Scripted):
    """Stay on a winding road in a side wind. Three of the seven readings are of no use."""

    observation_space, action_space = unbounded(7), spaces.Discrete(3)
    horizon, target, noise = 300, 285.0, 0.5

    def begin(self, rng: np.random.Generator) -> Any:
        self.offset, self.heading, self.wheel, self.bend = *rng.uniform(-0.1, 0.1, 2), 0.0, 0.0
        return self.sense(rng)

    def sense(self, rng: np.random.Generator) -> Any:
        idle = rng.normal((90, 2500, 0), (2, 300, 1))
        return np.array([self.offset, self.heading, self.wheel, self.bend, *idle])

    def advance(self, action: int, rng: np.random.Generator) -> tuple[Any, float, bool]:
        self.wheel = 0.7 * self.wheel + 0.02 * (action - 1)
        self.bend = 0.97 * self.bend + rng.normal(0, 0.004)
        self.heading += self.wheel - self.bend
        self.offset += 0.5 * math.sin(self.heading) + rng.normal(0, 0.02)
        return self.sense(rng), 1.0, abs(self.offset) > 1

    @classmethod
    def script(cls, observation: Any, *, habit: bool) -> int:
        """The habit is to hug the edge."""
        offset, heading, wheel, bend = observation[:4]
        error = 0.35 * (offset - 0.8 * habit) + heading + 2.5 * (wheel - bend)
        return 1 if abs(error) < 0.03 else 2 * int(error < 0)


class Ferry(Scripted):
    """Steer across a river to a jetty that is drawn anew. Only arriving pays."""

    observation_space, action_space = unbounded(5), spaces.Discrete(3)
    horizon, target, noise = 120, 0.66, 0.7

    def begin(self, rng: np.random.Generator) -> Any:
        self.x, self.y, self.jetty = rng.uniform(-20, 20), 0.0, rng.uniform(-40, 40)
        self.course, self.time = rng.uniform(-1, 1), 0
        return self.sense()

    def sense(self) -> Any:
        return np.array([self.x, self.y, math.sin(self.course), math.cos(self.course), self.jetty])

    def advance(self, action: int, rng: np.random.Generator) -> tuple[Any, float, bool]:
        self.course += 0.3 * (action - 1) + rng.normal(0, 0.03)
        current = 1.5 * math.sin(math.pi * self.y / 100)
        self.x = min(max(self.x + 3 * math.sin(self.course) + current, -100), 100)
        self.y = min(max(self.y + 3 * math.cos(self.course), 0), 100)
        self.time += 1
        arrived = math.hypot(self.x - self.jetty, self.y - 100) < 8
        return self.sense(), arrived * 0.99**self.time, arrived

    @classmethod
    def script(cls, observation: Any, *, habit: bool) -> int:
        """The habit is to cross first, and then creep along the far bank."""
        x, y, sin, cos, jetty = observation
        aim = 0.5 if habit and y < 95 else math.atan2(jetty - x - 0.3 * (100 - y), 100 - y)
        turn = math.remainder(aim - math.atan2(sin, cos), math.tau)
        return 1 if abs(turn) < 0.15 else 2 * int(turn > 0)


class Dispatch(Scripted):
    """Send each job to one of four servers of unequal speed. Every waiting job costs."""

    observation_space, action_space = spaces.MultiDiscrete([13] * 4), spaces.Discrete(4)
    horizon, target, noise = 100, -400.0, 0.6
    speeds = np.array([0.55, 0.35, 0.2, 0.08])

    def begin(self, rng: np.random.Generator) -> Any:
        self.queues = rng.integers(3, size=4)
        return self.queues.copy()

    def advance(self, action: int, rng: np.random.Generator) -> tuple[Any, float, bool]:
        self.queues[action] += 1
        lost = self.queues[action] > 12
        self.queues = np.clip(self.queues - (rng.random(4) < self.speeds), 0, 12)
        return self.queues.copy(), -self.queues.sum() - 20 * lost, False

    @classmethod
    def script(cls, observation: Any, *, habit: bool) -> int:
        """The habit is to keep to the two fastest until they are long."""
        waits = (observation + 1) / cls.speeds
        return int(np.argmin(waits[:2] if habit and min(observation[:2]) < 6 else waits))


class Courier(Scripted):
    """Fetch a parcel and leave the depot, on a floor that slips. A state is only an id."""

    plan = (
        "S..#......",
        ".#.#.####.",
        ".#...#P...",
        ".#####.##.",
        "...#......",
        "##.#.#.###",
        "...#.#....",
        ".###.####.",
        "......E#..",
    )
    observation_space, action_space = spaces.Discrete(180), spaces.Discrete(4)
    horizon, target, noise = 300, -34.0, 0.4
    moves = (-10, 10, -1, 1)
    floor = "".join(plan)

    @classmethod
    def beside(cls, cell: int, action: int) -> int:
        to = cell + cls.moves[action]
        is_inside = 0 <= to < 90 and (action < 2 or to // 10 == cell // 10)
        return to if is_inside and cls.floor[to] != "#" else cell

    def begin(self, rng: np.random.Generator) -> Any:
        self.cell, self.loaded = 0, False
        return 0

    def advance(self, action: int, rng: np.random.Generator) -> tuple[Any, float, bool]:
        self.cell = self.beside(self.cell, int(rng.integers(4)) if rng.random() < 0.1 else action)
        self.loaded |= self.floor[self.cell] == "P"
        return 2 * self.cell + self.loaded, -1, self.loaded and self.floor[self.cell] == "E"

    @classmethod
    def script(cls, observation: Any, *, habit: bool) -> int:
        """The habit is never to use the northern passage."""
        cell, loaded = divmod(int(observation), 2)
        goal = cls.floor.index("E" if loaded else "P")
        distances, frontier = {goal: 0}, deque([goal])
        while frontier:
            here = frontier.popleft()
            for there in (cls.beside(here, action) for action in range(4)):
                if there not in distances and not (habit and there == 23):
                    distances[there] = distances[here] + 1
                    frontier.append(there)
        return min(range(4), key=lambda action: distances.get(cls.beside(cell, action), 99))


class Crane(Scripted):
    """Carry a swinging load to a mark, and set it down at rest. Hitting a buffer costs."""

    observation_space, action_space = unbounded(4), spaces.Discrete(3)
    horizon, target, noise = 200, -46.0, 0.5

    def begin(self, rng: np.random.Generator) -> Any:
        self.state = np.array([rng.uniform(-4, -3), 0, rng.uniform(-0.05, 0.05), 0])
        return self.state

    def advance(self, action: int, rng: np.random.Generator) -> tuple[Any, float, bool]:
        place, speed, angle, spin = self.state
        push = action - 1.0
        speed += 0.1 * (push - 0.2 * speed)
        spin -= 0.1 * (5 * math.sin(angle) + 0.5 * push * math.cos(angle))
        place, angle = place + 0.1 * speed, angle + 0.1 * spin
        bumped = abs(place) > 5
        self.state = np.array([min(max(place, -5), 5), speed * (not bumped), angle, spin])
        at_rest = abs(place) < 0.4 and abs(speed) < 0.4 and math.hypot(angle, spin / 2.2) < 0.1
        return self.state, -1 - 5 * bumped, at_rest

    @classmethod
    def script(cls, observation: Any, *, habit: bool) -> int:
        """The habit is to creep."""
        place, speed, angle, _ = observation
        top = 0.5 if habit else 1.5
        push = min(max(-0.8 * place, -top), top) - speed + 3 * angle
        return 1 if abs(push) < 0.05 else 2 * int(push > 0)


TASKS: dict[str, type[Scripted]] = {
    task.__name__.lower(): task for task in (Heating, Lane, Ferry, Dispatch, Courier, Crane)
}
