"""The environment of the shim's own calls."""

import pytest

from tfshim.ask import ask
from tfshim.binary import TERRAFORM, Binary
from tfshim.invocation.parse import parse
from tfshim.process.call import Call
from tfshim.settings import Settings


@pytest.mark.parametrize(
    ("record", "threads"),
    [
        ({"backend": {"type": "consul", "config": {"path": "a"}}}, "1"),
        ({"backend": {"type": "s3", "config": {"key": "consul"}}}, "8"),
        ("{ damaged", "8"),
        ("", "8"),
    ],
)
def test_only_on_consul_do_they_run_on_one_thread(here, monkeypatch, record, threads):
    monkeypatch.setenv("GOMAXPROCS", "8")
    here.standin("1.15.5").write({"stack/.terraform/terraform.tfstate": record})
    binary = Binary(here.bare_path, TERRAFORM, "1.15.5")
    ask(Call(binary, Settings(), parse(["-chdir=stack", "plan"])), "state", "pull")
    assert [call["env"]["GOMAXPROCS"] for call in here.calls()] == [threads]
