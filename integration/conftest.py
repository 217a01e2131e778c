import itertools
import os

import pytest

from integration import servers
from integration.http_backend import HttpBackend
from integration.project import Project

# On a busy machine Terraform now and then deadlocks: between two prompts, and as it unlocks a state
# in consul. Neither can happen on one thread.
os.environ.setdefault("GOMAXPROCS", "1")
# Making a certificate for each start of a provider would be most of a small plan's time.
os.environ.setdefault("TF_DISABLE_PLUGIN_TLS", "1")


@pytest.fixture
def on(tmp_path):
    """`on("0.12.31")` is a fresh project with that release."""
    numbers = itertools.count()
    return lambda version: Project(tmp_path / str(next(numbers)), version)


@pytest.fixture
def http():
    with HttpBackend() as server:
        yield server


@pytest.fixture(scope="session", params=["s3", "consul"])
def backend(request):
    with getattr(servers, request.param)() as settings_for:
        yield settings_for
