import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import gymnasium
import pytest
from distributed import Client, LocalCluster

import demoshape
from corridor import walk

pytestmark = pytest.mark.filterwarnings("ignore:the reward threshold")


@pytest.fixture(scope="module", params=["processes", "dask"])
def executor(request):
    if request.param == "processes":
        with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
            yield pool
        return
    options = {"host": "127.0.0.1", "dashboard_address": None, "n_workers": 2}
    with LocalCluster(**options) as cluster, Client(cluster.scheduler_address) as client:
        yield client.get_executor()


def test_results_equal_a_local_run(executor, balances):
    gymnasium.registry.pop("Mine-v0", None)
    gymnasium.register(
        "Mine-v0", "gymnasium.envs.classic_control:CartPoleEnv", max_episode_steps=50
    )
    options = {"methods": ["guided", "d-shape", "plain"], "seeds": 2, "steps": 500}
    for task, demos in [
        ("Mine-v0", balances),
        (lambda: gymnasium.make("CartPole-v1", max_episode_steps=40), balances),
        ("gridworld", None),
    ]:
        local = demoshape.compare(task, demos, **options)
        spread = demoshape.compare(task, demos, **options, executor=executor)
        assert (spread.summary, spread.runs) == (local.summary, local.runs)


def test_an_exception_in_a_worker_arrives(executor):
    def make():
        env = gymnasium.make("FrozenLake-v1")
        return gymnasium.wrappers.TransformReward(env, lambda _: {}["mine"])

    with pytest.raises(KeyError, match="mine"):
        demoshape.compare(make, walk(), executor=executor, seeds=1)
