"""Stand-ins for what people put between the shim and Terraform."""

import os
import sys

from integration import binaries
from tests.sandbox import executable

# As the wrapper of setup-terraform and setup-opentofu: no stdin, a status of 0 or 1, step outputs.
SETUP_ACTION = """#!{python} -IS
import os, subprocess, sys
real = os.path.join(os.path.dirname(__file__), "{name}-bin")
silent, _ = os.pipe()
done = subprocess.run([real, *sys.argv[1:]], stdin=silent, capture_output=True, timeout=30)
sys.stdout.buffer.write(done.stdout)
sys.stderr.buffer.write(done.stderr)
with open(os.environ["GITHUB_OUTPUT"], "ab") as outputs:
    said = (done.stdout, done.stderr, b"%d" % done.returncode)
    for name, value in zip((b"stdout", b"stderr", b"exitcode"), said):
        outputs.write(b"%b<<end\\n%b\\nend\\n" % (name, value))
sys.exit(done.returncode not in (0, 2))
"""
SCRIPTS = {
    "cat": '"$REAL" "$@" | cat',
    "merged": '"$REAL" "$@" 2>&1 | cat',
    "tee": '"$REAL" "$@" | tee -a "$HOME/log"',
    "banner": 'echo "== our Terraform v9 wrapper =="; exec "$REAL" "$@"',
    "prefix": 'set -o pipefail; "$REAL" "$@" | sed "s/^/[tf] /"',
    "no-version": '[ "$1" = version ] && exit 1; exec "$REAL" "$@"',
    "adds-var-file": 'case $1 in plan | apply | destroy) set -- "$1" -var-file="$HOME/ours.tfvars" '
    '"${@:2}" ;; esac; exec "$REAL" "$@"',
    # Like a container that mounts only the working directory, and passes all of stdin on.
    "container": 'for word; do case $word in *"$TMPDIR"*) exit 125 ;; esac; done\n'
    'cat | "$REAL" "$@"',
}
MANAGERS = ("tfenv", "tenv", "asdf")
KINDS = ("setup-action", *MANAGERS, *SCRIPTS)


def wrapped(project, kind):
    """Put a wrapper of this kind in the place of the project's binary."""
    path, name = project.bin / project.name, project.name
    real = os.readlink(path)
    path.unlink()
    if kind == "setup-action":
        (project.bin / f"{name}-bin").symlink_to(real)
        project.env["GITHUB_OUTPUT"] = str(project.root / "outputs")
        executable(path, SETUP_ACTION.format(python=sys.executable, name=name))
    elif kind in MANAGERS:
        logging = f'v={project.version}\necho "$1" >> "$HOME/managed"'
        stock(manager(project, kind, logging), project.version)
    else:
        (project.home / "ours.tfvars").write_text('v = "wrapped"\n')
        executable(path, f"#!/bin/bash\nREAL='{real}'\n{SCRIPTS[kind]}\n")
    return project


def manager(project, kind, choosing):
    """A manager in its own layout, whose shim runs the release `$v`. Returns where those are."""
    root = project.home / f".{kind}"
    shim, marker, releases = {
        "tfenv": ("bin/terraform", "libexec/tfenv-exec", "versions"),
        "tenv": ("bin/terraform", "bin/tenv", "Terraform"),
        "asdf": ("shims/terraform", "bin/asdf", "installs/terraform"),
    }[kind]
    executable(root / marker, "#!/bin/sh\n")
    body = f'{choosing}\n# as `{kind} exec` does\nexec "{root / releases}/$v/terraform" "$@"\n'
    executable(root / shim, "#!/bin/sh\n" + body)
    _put_on_path(project, (root / shim).parent)
    return root / releases


def mise(project):
    """The real mise, offline, with its shim on PATH. Returns where its releases are."""
    data = project.home / ".local/share/mise"
    (data / "shims").mkdir(parents=True)
    (data / "shims/terraform").symlink_to(binaries.tool("mise"))
    project.env |= {"MISE_OFFLINE": "1", "MISE_TRUSTED_CONFIG_PATHS": str(project.root)}
    _put_on_path(project, data / "shims")
    return data / "installs/terraform"


def _put_on_path(project, folder):
    project.bin = folder
    project.env["PATH"] = os.pathsep.join([str(project.shims), str(folder), os.defpath])


def stock(folder, *versions):
    for version in versions:
        (folder / version).mkdir(parents=True)
        (folder / version / "terraform").symlink_to(binaries.terraform(version))


def step_outputs(project):
    """The outputs that a later step would see."""
    outputs, lines = {}, iter((project.root / "outputs").read_text().split("\n"))
    for name, _, mark in (line.partition("<<") for line in lines if line):
        outputs[name] = "\n".join(iter(lines.__next__, mark))
    return outputs
