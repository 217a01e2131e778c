"""A guarded apply with a person at the terminal."""

import pytest

from integration import servers
from integration.terminal import at_terminal, finish
from integration.wrappers import wrapped
from tests.sandbox import ASK, executable

APPLY = ("apply", "-auto-approve")
PET = 'resource "random_pet" "db" {}\n'
NEW = 'resource "random_pet" "new" {}\n'
HARMLESS = "echo 'Plan: 1 to add, 0 to change, 0 to destroy.'"


@pytest.mark.parametrize("version", ["0.11.14", "0.13.7", "1.15.5"])
def test_a_terminal_does_not_lift_protect(on, version):
    project = on(version).applied(PET + NEW)
    before, protect = project.read(), {"TFSHIM_PROTECT": "random_pet.db"}
    child = at_terminal(project, project.shim_path, "destroy", **protect)
    child.sendline("yes")
    status, output = finish(child)
    assert status == 77 and b"Enter a value" not in output and project.read() == before

    project.write(PET)
    for answer, status in ((b"no\n", 1), (b"\x04", 1), (b"\x03", 1), (b"yes\n", 0)):
        child = at_terminal(project, project.shim_path, "apply", **protect)
        child.expect("Enter a value")
        child.send(answer)
        assert finish(child)[0] == status and (project.read() == before) is bool(status)
        assert not list(project.dir.glob(".*.lock.info"))


def test_a_sensitive_value_is_not_echoed_and_another_is(on):
    variables = 'variable "a" {\n  sensitive = true\n}\nvariable "b" {}\n'
    output = 'output "o" {\n  value = "${var.a} ${var.b}"\n  sensitive = true\n}\n'
    project = on("1.15.5").write(NEW + variables + output).init()
    child = at_terminal(project, project.shim_path, *APPLY)
    child.expect("Enter a value")
    assert child.waitnoecho(10)
    child.sendline("yes, hunter2")
    child.expect("Enter a value")
    assert b"hunter2" not in child.before
    child.sendline("shown")
    status, rest = finish(child)
    assert status == 0 and b"shown" in rest and b"hunter2" not in rest
    assert project.state()["outputs"]["o"]["value"] == "yes, hunter2 shown"


def test_behind_an_unknown_wrapper_a_variable_is_asked_for_twice(on):
    project = wrapped(on("1.15.5").write(NEW + 'variable "a" {}\n').init(), "banner")
    child = at_terminal(project, project.shim_path, *APPLY)
    for _ in ("for the shim's plan", "for the apply"):
        child.expect("Enter a value")
        child.sendline("x")
    assert b"1 added" in finish(child)[1]


@pytest.mark.parametrize("version", ["0.12.31", "1.15.5"])
def test_a_credential_helper_reads_what_is_typed(on, version):
    keys = '{"Version": 1, "AccessKeyId": "test", "SecretAccessKey": "test"}'
    project = on(version).write(NEW)
    asking = '[ -z "$ASK" ] || { printf "Code: " >/dev/tty; read -r code; echo "$code" >> codes; }'
    helper = executable(project.home / "helper", f"#!/bin/sh\n{asking}\necho '{keys}'\n")
    project.write({"../home/.aws/config": f"[default]\ncredential_process = {helper}\n"})
    project.env["AWS_SDK_LOAD_CONFIG"] = "1"
    with servers.s3() as backend:

        def keyless(project):
            kind, body, settings = backend(project)
            return (
                kind,
                body,
                {k: v for k, v in settings.items() if not k.endswith(("s_key", "t_key"))},
            )

        servers.connect(project, keyless)
        child = at_terminal(project, project.shim_path, *APPLY, ASK="1")
        while child.expect(["Code: ", "1 added"]) == 0:
            child.sendline("yes")
        assert finish(child)[0] == 0 and set(project.read("codes").split()) == {b"yes"}


@pytest.mark.parametrize("typed_early", [False, True])
def test_a_silent_helper_is_heard_before_and_after_the_question(on, typed_early):
    apply = f'echo waiting; read -r one; {HARMLESS}; {ASK}; read -r two; echo "got $one $two"'
    project = on("1.15.5").compiled("1.15.5", apply=apply)
    child = at_terminal(project, project.shim_path, *APPLY)
    if not typed_early:
        child.expect("waiting")
    child.send("yes\n123\n")
    assert b"got yes 123" in finish(child)[1]


def test_what_is_typed_ahead_is_no_answer_and_is_left_for_the_shell(on):
    project = on("1.15.5").applied(PET)
    for config, status in ((PET + NEW, 0), (NEW, 77)):
        line = '"$0" apply -auto-approve; echo "status $?"; read -r a; read -r b; echo "left $a$b."'
        child = at_terminal(project.write(config), "sh", "-c", line, project.shim_path)
        child.send("yes\n\n")
        output = finish(child)[1].decode()
        assert f"status {status}" in output and "left yes." in output
