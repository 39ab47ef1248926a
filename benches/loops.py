"""The learning peers: Numba loops, each fused with its one task."""

import math

import numpy as np
from numba import njit

SIDE = 20
TILINGS = 16
TILES = 10


@njit
def gridworld(steps: int) -> int:
    """One-step Q-learning from corner to corner, with ties going to the first action."""
    np.random.seed(1)
    values = np.zeros((SIDE * SIDE, 4))
    row, column, arrivals = SIDE - 1, 0, 0
    for _ in range(steps):
        here, action = row * SIDE + column, 0
        if np.random.random() < 0.1:
            action = np.random.randint(4)
        else:
            for other in range(1, 4):
                if values[here, other] > values[here, action]:
                    action = other
        if action == 0:
            row = max(row - 1, 0)
        elif action == 1:
            row = min(row + 1, SIDE - 1)
        elif action == 2:
            column = max(column - 1, 0)
        else:
            column = min(column + 1, SIDE - 1)
        there = row * SIDE + column
        best = max(values[there, 0], values[there, 1], values[there, 2], values[there, 3])
        values[here, action] += 0.1 * (0.99 * best - 1 - values[here, action])
        if there == SIDE - 1:
            row, column, arrivals = SIDE - 1, 0, arrivals + 1
    return arrivals


REACH = np.array([2.4, 3.0, 0.2095, 3.5])
PARTS_PER_UNIT = TILES * TILINGS / (2 * REACH)
SHIFTS = np.outer(np.arange(TILINGS), 2 * np.arange(4) + 1) % TILINGS
STRIDES = 2 * (TILES + 1) ** np.arange(5)


@njit(inline="always")
def locate(state: np.ndarray, active: np.ndarray) -> None:
    """Writes where the weights of each active tile begin."""
    for tiling in range(TILINGS):
        active[tiling] = tiling * STRIDES[4]
    for axis in range(4):
        part = int((state[axis] + REACH[axis]) * PARTS_PER_UNIT[axis])
        part = min(max(part, 0), TILES * TILINGS - 1)
        for tiling in range(TILINGS):
            active[tiling] += ((part + SHIFTS[tiling, axis]) >> 4) * STRIDES[axis]


@njit(inline="always")
def totals(weights: np.ndarray, active: np.ndarray) -> tuple[float, float]:
    first = second = 0.0
    for tiling in range(TILINGS):
        first += weights[active[tiling]]
        second += weights[active[tiling] + 1]
    return first, second


@njit(inline="always")
def push(state: np.ndarray, action: int) -> bool:
    """One Euler step of Cart Pole. True if the pole has fallen."""
    position, velocity, angle, spin = state[0], state[1], state[2], state[3]
    sine, cosine = math.sin(angle), math.cos(angle)
    drive = (20.0 * action - 10.0 + 0.05 * spin * spin * sine) / 1.1
    turn = (9.8 * sine - cosine * drive) / (2 / 3 - cosine * cosine / 22)
    state[0] = position + 0.02 * velocity
    state[1] = velocity + 0.02 * (drive - turn * cosine / 22)
    state[2] = angle + 0.02 * spin
    state[3] = spin + 0.02 * turn
    return bool(abs(state[0]) > REACH[0] or abs(state[2]) > REACH[2])


@njit(fastmath=True)
def cartpole(steps: int) -> int:
    """Watkins' Q(lambda) on 16 tilings, with a list of traces that drops those under 0.01."""
    np.random.seed(1)
    weights = np.zeros(TILINGS * STRIDES[4])
    places = np.full(len(weights), -1, np.int32)
    owners, traces, count = np.zeros(4096, np.uint32), np.zeros(4096), 0
    state, active = np.zeros(4), np.zeros(TILINGS, np.uint32)
    time, episodes = 0, 0
    for _ in range(steps):
        if time == 0:
            state[:] = np.random.uniform(-0.05, 0.05, 4)
            locate(state, active)
            episodes += 1
        first, second = totals(weights, active)
        action = greedy = int(second > first)
        if np.random.random() < 0.05:
            action = np.random.randint(2)
        if time == 0 or action != greedy:
            for place in range(count):
                places[owners[place]] = -1
            count = 0
        for tiling in range(TILINGS):
            owner = active[tiling] + action
            if places[owner] < 0:
                places[owner], owners[count] = count, owner
                count += 1
            traces[places[owner]] = 1.0

        fell, target = push(state, action), -1.0
        if not fell:
            locate(state, active)
            target = 0.99 * max(totals(weights, active))
        change = 0.1 / TILINGS * (target - (second if action else first))
        place = 0
        while place < count:
            weights[owners[place]] += change * traces[place]
            traces[place] *= 0.99 * 0.9
            if traces[place] >= 0.01:
                place += 1
                continue
            count -= 1
            spent, owners[place], traces[place] = owners[place], owners[count], traces[count]
            places[owners[place]], places[spent] = place, -1
        time = 0 if fell or time == 499 else time + 1
    return episodes
