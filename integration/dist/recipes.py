"""The Dockerfile, the Action and the manual's recipes, run in bare roots with the real archive."""

import re
import shutil
import textwrap

import pytest

from integration import binaries, runner
from integration.dist.anywhere import APPLY, LIBRARIES, PET
from integration.dist.roots import RELEASE, Root, archive
from integration.mirror import Mirror, zipped
from tests.sandbox import ok

MANUAL = (runner.ROOT / "docs/ci.md").read_text()


def example(text, containing):
    blocks = re.findall(r"(?s)```\w+\n(.*?)```", text)
    return next(block for block in blocks if containing in block)


def build(root, dockerfile, **env):
    """What `docker build` would do with these lines, all in one root."""
    for kind, text in re.findall(r"(?m)^(RUN|ENV|ADD) (.*)", dockerfile.replace("\\\n", "")):
        if kind == "ADD":
            root.unpacked(text.split()[-1])
        elif kind == "ENV":
            name, _, value = text.partition("=")
            root.env[name] = ok(root.run("sh", "-c", f'printf %s "{value}"', **env)).stdout
        elif not text.startswith("apt-get"):
            ok(root.run("sh", "-c", text, **env))


def with_a_destruction(root):
    root.env["PATH"] = root.env["PATH"].removeprefix(f"{root.shims}:")
    return root.applied(PET).write(PET.replace('"a"', '"b"'))


def test_the_dockerfile(tmp_path):
    root = with_a_destruction(Root(tmp_path, "glibc"))
    (root.image / "archives").mkdir()
    for machine in ("x86_64", "aarch64"):
        shutil.copy(archive(machine), root.image / "archives")
    root.env["PATH"] = "/bin"
    del root.env["TFSHIM_HOME"]
    with Mirror(root.root) as mirror:
        mirror.publish(RELEASE, zipped({"terraform": binaries.terraform(RELEASE).read_bytes()}))
        text = (runner.ROOT / "shims/Dockerfile").read_text()
        build(root, text, **mirror.env, TERRAFORM_VERSION=RELEASE)
    made = [path for path in (root.image / "opt").rglob("*") if not path.name.startswith("install")]
    assert all(path.stat().st_mode & 0o004 for path in made)
    root.options = ["--remount-ro", "/"]
    ok(root.run("tfshim", "doctor", "--ci", HOME="/"))
    ok(root.run("terraform", *APPLY, HOME="/"), 77)


def test_on_top_of_an_image_with_terraform(tmp_path):
    root = with_a_destruction(Root(tmp_path, "musl"))
    build(root, example(MANUAL, "FROM hashicorp/terraform"))
    ok(root.run(root.bare_path, *APPLY), 77)


@pytest.mark.parametrize("libc", LIBRARIES)
def test_the_action_with_no_python_and_no_bash(tmp_path, libc):
    root = with_a_destruction(Root(tmp_path, libc))
    checkout = runner.check_out(root)
    assert "found no archive" in ok(runner.action(root, checkout), 1).stdout
    (checkout / "dist").mkdir()
    shutil.copy(archive(), checkout / "dist")
    ok(runner.action(root, checkout))
    ok(root.run("sh", "-ec", "tfshim doctor --ci && terraform apply -auto-approve"), 77)
    runner.add_path(root, root.bin)  # as a later setup-terraform does
    assert "not guarded" in ok(root.run("tfshim", "doctor", "--ci"), 1).stderr
    ok(root.run("terraform", *APPLY), 1)


def test_azure(tmp_path):
    root = with_a_destruction(Root(tmp_path, "glibc"))
    root.env["AGENT_TEMPDIRECTORY"] = str(root.tmp)
    steps = example(MANUAL, "##vso").split("- bash:")[1:]
    install, job = (textwrap.dedent(step.removeprefix(" |\n")) for step in steps)
    for script in (install, job):  # there is no archive yet
        assert root.run("sh", "-c", script).returncode
    shutil.copy(archive(), root.dir)
    runner.add_path(root, ok(root.run("sh", "-c", install)).stdout.split("]")[-1].strip())
    ok(root.run("sh", "-c", job), 77)


def test_the_readmes_first_commands(tmp_path):
    root = with_a_destruction(Root(tmp_path, "musl"))
    shutil.copy(archive(), root.dir)
    script = example((runner.ROOT / "README.md").read_text(), "")
    ok(root.run("sh", "-ec", script + "terraform apply -auto-approve"), 77)
