"""`make demo`: real Terraform fails where the shim succeeds, and the guard stops a destroy."""

import shlex
import tempfile
import textwrap
from pathlib import Path

from integration.project import Project
from tests.sandbox import ok


def show(title, run, *args, status):
    done = ok(run(*args), status)
    print(f"\n$ terraform {shlex.join(args)}    # {title}")
    lines = [line for line in (done.stdout + done.stderr).splitlines() if line.strip()]
    print(textwrap.indent("\n".join(lines), "  "))
    print(f"  exit status {done.returncode}")


def stale_import(root):
    print("== Terraform 0.12.31, after an upgrade of the random provider ==")
    project = Project(root, "0.12.31").stale()
    args = ("import", "-no-color", "random_integer.new", "5,1,10")
    show("bare", project.bare, *args, status=1)
    show("through tfshim", project.shim, *args, status=0)
    project.assert_clean()
    print("\nThe next plan is clean.")


def surprise(root):
    print("\n== Terraform 1.15.5, after an edit that looks harmless ==")
    config = 'resource "random_pet" "database" {{\n  prefix = "{}"\n}}\n'.format
    project = Project(root, "1.15.5").applied(config("prod")).write(config("production"))
    show("through tfshim", project.shim, "apply", "-no-color", "-auto-approve", status=77)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        stale_import(Path(folder, "import"))
        surprise(Path(folder, "guard"))
