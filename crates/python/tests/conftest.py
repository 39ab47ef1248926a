import sys

import pytest

import gymnasium_tasks


@pytest.fixture(scope="session")
def drives():
    return gymnasium_tasks.demonstrate("MountainCar-v0")


@pytest.fixture(scope="session")
def balances():
    return gymnasium_tasks.demonstrate("CartPole-v1")


@pytest.fixture(scope="session")
def rides():
    return gymnasium_tasks.demonstrate("Taxi-v4")


@pytest.fixture
def never_switches():
    """A thread keeps the GIL until it gives it up."""
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    yield
    sys.setswitchinterval(interval)
