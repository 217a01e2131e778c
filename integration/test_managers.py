"""A version manager on PATH chooses the release: the same one bare and through the shim."""

import json
import os

import pytest

from integration import binaries, wrappers
from tests.sandbox import ok

OLD, MIDDLE, NEW = RELEASES = ("1.3.9", "1.5.7", "1.15.5")
PIN, TOOLS = ".terraform-version", ".tool-versions"
UPWARDS = 'while [ -n "$d" ]; do [ -n "$v" ] || v=$(pin "$d"); d=${d%/*}; done\n'
UPWARDS += '[ -n "$v" ] || v=$(pin "$HOME")\n'
# How the real ones choose, in short. Only tfenv looks at -chdir.
CHOOSING = {
    "asdf": 'pin() { sed -n "s/^terraform //p" "$1/.tool-versions" 2> /dev/null; }\n'
    "v=$ASDF_TERRAFORM_VERSION d=$PWD\n" + UPWARDS,
    "tfenv": 'pin() { cat "$1/.terraform-version" 2> /dev/null; }\n'
    "v=$TFENV_TERRAFORM_VERSION d=$PWD\n"
    "case $1 in -chdir=*) d=$PWD/${1#*=} ;; esac\n"
    + UPWARDS
    + '[ -n "$v" ] || v=$(cat "$HOME/.tfenv/version")\n',
}


def toml(version):
    return f'[tools]\nterraform = "{version}"\n'


def needs(version):
    return f'terraform {{\n  required_version = "{version}"\n}}\n'


# Each has OLD where the manager looks first, and NEW where it looks later or not at all.
OF_MISE = [
    ({"mise.toml": toml(OLD), f"../home/{TOOLS}": f"terraform {NEW}"}, {}),
    ({"mise.toml": toml(OLD), TOOLS: f"terraform {NEW}"}, {}),
    ({"mise.local.toml": toml(OLD), "mise.toml": toml(NEW)}, {}),
    ({".mise.toml": toml(OLD), "mise.toml": toml(NEW)}, {}),
    ({"mise/config.toml": toml(OLD), ".config/mise.toml": toml(NEW)}, {}),
    ({"mise.prod.toml": toml(OLD), "mise.local.toml": toml(NEW)}, {"MISE_ENV": "prod"}),
    ({TOOLS: f"terraform {OLD}", "../mise.toml": toml(NEW)}, {}),
    ({"../home/.config/mise/config.toml": toml(OLD)}, {}),
    ({TOOLS: f"terraform {NEW}"}, {"MISE_TERRAFORM_VERSION": OLD}),
]
CASES = {
    "mise": [
        *OF_MISE,
        ({"../mise.toml": toml(OLD), PIN: NEW}, {"TFENV_TERRAFORM_VERSION": NEW}),
        ({"mise.toml": toml(OLD), PIN: "no version", "main.tf": needs(NEW)}, {}),
    ],
    "asdf": [
        ({TOOLS: f"terraform {NEW}"}, {"ASDF_TERRAFORM_VERSION": OLD}),
        ({f"../{TOOLS}": f"terraform {OLD}", PIN: NEW, "mise.toml": toml(NEW)}, {}),
        ({f"../home/{TOOLS}": f"terraform {OLD}"}, {"TFENV_TERRAFORM_VERSION": NEW}),
    ],
    "tfenv": [
        ({PIN: NEW}, {"TFENV_TERRAFORM_VERSION": OLD}),
        ({f"../{PIN}": OLD, TOOLS: f"terraform {NEW}"}, {"ASDF_TERRAFORM_VERSION": NEW}),
        ({f"../home/{PIN}": OLD, "mise.toml": toml(NEW)}, {}),
        ({"../home/.tfenv/version": OLD, TOOLS: f"terraform {NEW}", "main.tf": needs(NEW)}, {}),
    ],
}


def managed(project, kind):
    if kind == "mise":
        wrappers.stock(wrappers.mise(project), *RELEASES)
    else:
        wrappers.stock(wrappers.manager(project, kind, CHOOSING[kind]), *RELEASES)
    return project


def activated(project, version):
    """As after `mise activate`: the release itself is on PATH, and mise's shim is not."""
    release = wrappers.mise(project) / version
    wrappers.stock(release.parent, *RELEASES)
    folders = [project.shims, release, binaries.tool("mise").parent, os.defpath]
    project.env["PATH"] = os.pathsep.join(map(str, folders))
    return project


def release(done):
    return ok(done).stdout.split()[1].removeprefix("v")


@pytest.mark.parametrize(
    ("kind", "files", "env"), [(kind, *case) for kind, cases in CASES.items() for case in cases]
)
def test_each_file_and_variable(on, kind, files, env):
    project = managed(on(MIDDLE), kind).write(files)
    runs = (project.bare, project.shim, project.shim)  # the last one's decision is cached
    assert [release(run("version", **env)) for run in runs] == [OLD] * 3


@pytest.mark.parametrize(("files", "env"), [*OF_MISE, CASES["asdf"][0]])
def test_their_files_mean_the_same_where_no_manager_is_on_path(on, files, env):
    project = on(MIDDLE).write(files)
    wrappers.stock(project.home / ".local/share/mise/installs/terraform", OLD, NEW)
    assert release(project.shim("version", **env)) == OLD


def test_the_release_that_mise_chose_writes_the_state(on):
    project = managed(on(MIDDLE), "mise").write(OF_MISE[0][0])
    ok(project.write('output "o" {\n  value = 1\n}\n').shim("apply", "-auto-approve"))
    assert project.state()["terraform_version"] == OLD
    project.write({"mise.toml": toml(MIDDLE)})
    assert release(project.shim("version")) == MIDDLE
    assert "mise chooses the release here" in ok(project.tfshim("pin", NEW)).stderr


def test_a_release_that_mise_put_on_path_stands(on):
    project = activated(on(MIDDLE), OLD).write({PIN: NEW, f"../home/{TOOLS}": f"terraform {NEW}"})
    assert release(project.shim("version")) == OLD


@pytest.mark.parametrize("kind", [*CASES, "activated"])
def test_chdir_is_the_managers_matter_but_tfshims_commands_go_there(on, kind):
    project = activated(on(MIDDLE), NEW) if kind == "activated" else managed(on(MIDDLE), kind)
    for folder, version in ((".", NEW), ("sub", OLD)):
        project.write({f"{folder}/{PIN}": version, f"{folder}/{TOOLS}": f"terraform {version}"})
    project.write({"sub/main.tf": ""})
    runs = (project.bare, project.shim)
    assert {release(run("-chdir=sub", "version")) for run in runs} == {
        OLD if kind == "tfenv" else NEW
    }
    (report,) = json.loads(project.tfshim("doctor", "--json", "sub").stdout)["directories"]
    assert report["version"] == OLD


def test_doctor_asks_mise_in_each_stack_of_a_repository(on):
    project = managed(on(MIDDLE), "mise").write({"mise.toml": toml(NEW)})
    for version in RELEASES:
        project.write({f"{version}/mise.toml": toml(version), f"{version}/main.tf": ""})
    reports = json.loads(project.tfshim("doctor", "--json", *RELEASES).stdout)["directories"]
    assert [report["version"] for report in reports] == list(RELEASES)


def test_a_manager_that_falls_back_to_the_systems_binary(on):
    project = on(MIDDLE).write({PIN: NEW})
    system = project.bin
    said = ok(managed(project, "mise").shim("version"), 127).stderr
    assert "mise chooses the release of terraform, and has none" in said
    project.env["PATH"] += f"{os.pathsep}{system}"
    assert release(project.shim("version")) == MIDDLE
    ok(project.write('output "o" {\n  value = 1\n}\n').shim("apply", "-auto-approve"))
    assert project.state()["terraform_version"] == MIDDLE
