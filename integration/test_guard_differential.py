"""An apply that destroys nothing ends the same through the shim as without it."""

import json
import re
from typing import NamedTuple

import pytest

from integration import wrappers
from integration.binaries import TOFU
from tfshim.output.diagnostics import plain

BEFORE = """
variable "v" {
  default = "usual"
}
resource "null_resource" "a" {}
output "v" {
  value = "${var.v}"
}
"""
MORE = 'resource "null_resource" "b" {}\n'
ASKED = MORE + 'variable "asked" {}\noutput "asked" {\n  value = "${var.asked}"\n}\n'
FAILING = """
resource "null_resource" "b" {
  provisioner "local-exec" {
    command = "echo ran >> runs; echo; echo Error: Saved plan is stale; exit 1"
  }
}
"""
HEREDOC = MORE + 'output "log" {\n  value = <<E\n{"@level":"error"}\nError: no\nE\n}\n'
EPHEMERAL = MORE + 'variable "e" {\n  ephemeral = true\n}\n'
CHECK = MORE + 'check "c" {\n assert {\n condition = var.v == ""\n error_message = "No."\n}\n}\n'


class Way(NamedTuple):
    line: str  # for bash, where T is the program
    added: str = MORE
    since: str = "0"


WAYS = {
    "approved": Way("T apply -auto-approve"),
    "no colour": Way("T apply -auto-approve -no-color"),
    "two dashes": Way("T apply --auto-approve=true"),
    "approved, then not": Way("T apply -auto-approve -auto-approve=false"),
    "no input": Way("T apply -auto-approve -input=false"),
    "in automation": Way("TF_IN_AUTOMATION=1 T apply -auto-approve"),
    "from the environment": Way("TF_CLI_ARGS_apply='-auto-approve -var v=env' T apply"),
    "from the general variable": Way("TF_CLI_ARGS=-auto-approve T apply -var v=typed"),
    "flags for plan only": Way("TF_CLI_ARGS_plan=-destroy T apply -auto-approve"),
    "no change": Way("T apply -auto-approve", ""),
    "no change, not approved": Way("T apply", ""),
    "only an output": Way("T apply -auto-approve -var v=other", ""),
    "yes": Way("echo yes | T apply"),
    "endless yes": Way("(yes yes || true) 2>/dev/null | T apply"),
    "yes with CRLF": Way(r"printf 'yes \r\n' | T apply"),
    "yes with no newline": Way("printf yes | T apply"),
    "yes from a file": Way("echo yes > answer; T apply < answer"),
    "yes with no input": Way("echo yes | T apply -input=false"),
    "no": Way("echo no | T apply"),
    "y": Way("echo y | T apply"),
    "es": Way("echo es | T apply"),
    "Yes": Way("echo Yes | T apply"),
    "a blank line": Way("echo | T apply"),
    "no answer": Way("T apply"),
    "no beside the flag": Way("echo no | T apply -auto-approve"),
    "a prompted variable": Way("echo x | T apply -auto-approve", ASKED),
    "yes as a value": Way("echo yes | T apply -auto-approve", ASKED),
    "yes as a value, and no answer": Way("echo yes | T apply", ASKED),
    "a variable with no input": Way("T apply -auto-approve -input=false", ASKED),
    "a variable with no answer": Way("T apply -auto-approve", ASKED),
    "a prompted ephemeral variable": Way("echo x | T apply -auto-approve", EPHEMERAL, "1.10"),
    "variables from stdin": Way("""echo 'v = "in"' | T apply -auto-approve -var-file=/dev/stdin"""),
    "variables from a pipe": Way("""T apply -auto-approve -var-file=<(echo 'v = "fd"')"""),
    "a missing var-file": Way("T apply -auto-approve -var-file=missing"),
    "a flag with no value": Way("T apply -auto-approve -backup"),
    "input for the next command": Way("echo left | { T apply -auto-approve; cat; }"),
    "no refresh": Way("T apply -auto-approve -refresh=false -parallelism 1 -lock=false"),
    "a target": Way("T apply -auto-approve -target=null_resource.b"),
    "other state files": Way("T apply -auto-approve -state-out=out -backup=- && cp out *.tfstate"),
    "a broken configuration": Way("T apply -auto-approve", "resource {"),
    "a failing provisioner": Way("T apply -auto-approve; s=$?; cat runs; exit $s", FAILING),
    "an error in a value": Way("T apply -auto-approve", HEREDOC),
    "a failing check": Way("T apply -auto-approve", CHECK, "1.5"),
    "a saved plan": Way("T plan -out=p >/dev/null; T apply p"),
    "destroy": Way("T destroy -auto-approve", ""),
    "destroy with yes": Way("echo yes | T destroy", ""),
    "destroy with no": Way("echo no | T destroy", ""),
    "destroy twice": Way("T destroy -auto-approve && T destroy -auto-approve", ""),
    "events": Way("T apply -auto-approve -json", since="1.0"),
    "events of a failure": Way("T apply -auto-approve -json", "resource {", "1.0"),
    "events, not approved": Way("T apply -json", since="1.0"),
    "a request": Way("T apply -auto-approve -replace=null_resource.a", "", "1.0"),
    "refresh only": Way("T apply -auto-approve -refresh-only -var v=other", since="1.0"),
    "another directory": Way("cd ..; T -chdir=project apply -auto-approve", since="1.0"),
}
EVERYWHERE = ["approved", "no change", "a failing provisioner", "a broken configuration", "destroy"]
WITH_INPUT = ["yes", "no", "no answer", "a prompted variable", "from the environment"]


def steady(text):
    """The lines without what differs between two runs."""
    text = re.sub(r'\d{6,}|after \ds|"@timestamp":"[^"]*"|"elapsed_seconds":\d+', "", text)
    return [line.rstrip() for line in plain(text.encode()).splitlines() if line.strip()]


def compare(project, names):
    start = project.read()
    project.env["TFSHIM_PROTECT"] = "other"  # so that a destroy and a saved plan are judged too

    def outcome(way, program):
        project.write({"terraform.tfstate": start, "more.tf": way.added, "runs": ""})
        done = project.run("bash", "-c", re.sub(r"\bT\b", '"$0"', way.line), program)
        state = json.loads(re.sub(rb'"\d{6,}"', b"0", project.read()))
        del state["serial"]
        return done.returncode, state, steady(done.stdout), steady(done.stderr)

    for name in names:
        if not project.before(WAYS[name].since):
            bare, shim = (outcome(WAYS[name], p) for p in (project.bare_path, project.shim_path))
            assert shim == bare, name


@pytest.mark.parametrize("version", ["0.11.14", "0.12.31", "1.15.5", TOFU])
@pytest.mark.parametrize("half", [0, 1])
def test_plain(on, version, half):
    compare(on(version).applied(BEFORE), list(WAYS)[half::2])


@pytest.mark.parametrize("version", ["0.13.7", "1.3.9"])
def test_other_releases(on, version):
    more = ["only an output", "destroy twice", "yes with no newline"]
    compare(on(version).applied(BEFORE), EVERYWHERE + WITH_INPUT + more)


@pytest.mark.parametrize("kind", wrappers.KINDS)
def test_behind_a_wrapper(on, kind):
    project = wrappers.wrapped(on("1.15.5").applied(BEFORE), kind)
    names = [*EVERYWHERE, "events", *(WITH_INPUT if kind != "setup-action" else [])]
    if kind in ("cat", "merged", "tee"):  # these exit 0 all the same, and the shim does not
        names.remove("a broken configuration")
    compare(project, names)
