import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces, wrappers

import demoshape
from corridor import LENGTH, VIEWS, Corridor, walk
from demoshape import flatten


def seen_as(space, see):
    return lambda: wrappers.TransformObservation(Corridor(), see, space)


def picture(place):
    image = np.zeros((84, 84), np.uint8)
    image[0, place] = 255
    return image


def place_in(image):
    return image[0].argmax()


PIXELS = seen_as(spaces.Box(0, 255, (84, 84), np.uint8), picture)
TOLD = seen_as(
    spaces.Dict(mission=spaces.Text(9), place=spaces.Discrete(LENGTH)),
    lambda place: {"mission": "right", "place": place},
)


def test_text_is_left_out_with_a_note():
    with pytest.warns(UserWarning, match="mission is text"):
        demos = demoshape.record(TOLD, lambda _: 1, episodes=2)
    assert demos == walk()
    with pytest.warns(UserWarning, match="mission is text"):
        agent = demoshape.train(TOLD, demos, steps=500)
    assert agent.predict({"mission": "left", "place": 2}) == 1


def test_pixels_are_recorded_learned_and_shaped_through_features(tmp_path):
    demoshape.record(PIXELS, lambda _: 1, 2, features=place_in).save(path := tmp_path / "a.csv")
    assert demoshape.load(path, PIXELS, features=place_in) == walk()
    agent = demoshape.train(PIXELS, path, steps=500, features=lambda it: place_in(it))
    assert pickle.loads(pickle.dumps(agent)).evaluate(PIXELS, 1) == -5
    assert agent.predict(picture(2)) == 1
    result = demoshape.compare(PIXELS, path, methods=["imitation"], seeds=1, features=place_in)
    assert result.summary["methods"][0]["final_return"] == -5

    env = demoshape.ShapeReward(PIXELS(), path, 0.99, features=place_in)
    assert env.reset()[0].shape == (84, 84)
    assert env.step(1)[4]["shaping_reward"] > 0.5


@pytest.mark.filterwarnings("ignore:nothing is shaped")
@pytest.mark.parametrize("view", VIEWS)
def test_features_are_given_a_recorded_state_as_the_observation_that_it_was(view):
    given = []

    def features(observation):
        given.append(observation)
        return [flatten(observation).sum()] * 20

    demoshape.ShapeReward(Corridor(view), walk(view), 0.9, features=features)
    assert all(observation in VIEWS[view][0] for observation in given[1:])
    assert (flatten(given[-1]) == flatten(VIEWS[view][1](LENGTH - 1))).all()


@pytest.mark.parametrize(
    "features", [lambda it: it * [1, 10], lambda it: it[::-1], lambda it: np.append(it, 1)]
)
def test_features_are_taken_once_whichever_way_the_recording_comes(drives, features, tmp_path):
    def potential(demos):
        env = gymnasium.make("MountainCar-v0")
        return demoshape.ShapeReward(env, demos, 0.99, features=features).potential(probe)

    probe = features(np.float32([0.1, 0.03]))
    drives.save(raw := tmp_path / "raw.demo")
    loaded = demoshape.load(raw, "MountainCar-v0", features=features)
    loaded.save(mapped := tmp_path / "mapped.demo")
    assert potential(raw) == potential(loaded) == potential(mapped) == potential(drives)


def test_without_a_task_features_are_given_rows(drives, tmp_path):
    drives.save(tmp_path / "a.csv")
    speeds = demoshape.load(tmp_path / "a.csv", features=lambda row: row[1])
    assert (speeds.pairs()[0] == drives.pairs()[0][:, 1:]).all()


@pytest.mark.parametrize(
    ("features", "error", "cause"),
    [
        (3, TypeError, "must be a function"),
        (lambda place: [0] * (place + 2), ValueError, "2 values, and for another observation 3"),
        (lambda place: [place, np.nan], ValueError, "NaN|finite"),
    ],
)
def test_features_that_give_no_state_are_refused(features, error, cause):
    with pytest.raises(error, match=cause):
        demoshape.train(Corridor, walk(), steps=10, features=features)
