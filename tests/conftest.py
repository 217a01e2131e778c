import os

import pytest
from hypothesis import HealthCheck, settings

from tests.sandbox import Sandbox
from tfshim import scratch
from tfshim.configuration import config

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def box(tmp_path):
    return Sandbox(tmp_path)


@pytest.fixture
def here(box, monkeypatch):
    """A sandbox that this process itself works in."""
    for name in os.environ.keys() - box.env.keys() - {"PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    for name, value in box.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(box.dir)
    yield box
    config.load.cache_clear()
    scratch.remove()
