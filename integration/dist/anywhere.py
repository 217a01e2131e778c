"""The archive works wherever it is unpacked, and leaves no trace in what it starts."""

import hashlib
import os
import shutil
import tarfile

import pytest

from integration import binaries
from integration.dist.roots import DIST, RELEASE, Root, archive
from integration.mirror import SMALL, Mirror
from integration.project import approval
from tests.sandbox import executable, ok

MACHINES, LIBRARIES = ("x86_64", "aarch64"), ("glibc", "musl")
PET = 'resource "random_pet" "db" {\n  prefix = "a"\n}\n'
APPLY = ("apply", "-auto-approve")
IMPORT_ALL = """import importlib, pkgutil, sys
import tfshim, tfshim.libraries
for found in pkgutil.walk_packages(tfshim.__path__, "tfshim."):
    if not found.name.endswith(("__main__", "_windows")):
        importlib.import_module(found.name)
for name in "bz2 ctypes filelock lzma msgspec psutil rich.table ssl tree_sitter_hcl uuid".split():
    importlib.import_module(name)
print(sys.version)
"""


@pytest.mark.parametrize("machine", MACHINES)
def test_what_is_in_it(machine):
    path = archive(machine)
    line = f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}"
    assert path.stat().st_size < 30e6 and line in (DIST / "SHA256SUMS").read_text().splitlines()
    with tarfile.open(path) as opened:
        entries = {entry.name: entry for entry in opened}
    assert all(name.partition("/")[0] == "tfshim" for name in entries)
    assert {(entry.uid, entry.mode) for entry in entries.values()} == {(0, 0o644), (0, 0o755)}
    assert [name for name in entries if name.startswith("tfshim/bin/")] == ["tfshim/bin/tfshim"]
    licences = [name for name in entries if name.startswith("tfshim/licenses/")]
    for part in ("python/LICENSE", "openssl/", "pysequoia/", "musl/", "COPYING.LIB", "EXCEPTION"):
        assert any(part in name for name in licences), part


@pytest.mark.parametrize("machine", MACHINES)
@pytest.mark.parametrize("libc", LIBRARIES)
def test_it_installs_guards_moves_and_undoes(tmp_path, libc, machine):
    root = Root(tmp_path, libc, machine).applied(PET).unpacked()
    ok(root.tfshim("install", "--replace", root.bare_path))
    assert RELEASE in ok(root.tfshim("doctor", "--ci")).stdout
    before = root.state()["resources"]

    root.write(PET.replace('"db"', '"renamed"'))
    ok(root.run("terraform", *APPLY), 77)
    ok(root.tfshim("moves", "--apply"))
    ok(root.run("terraform", "plan", "-detailed-exitcode"))
    ok(root.tfshim("undo"))
    assert root.state()["resources"] == before

    code = approval(root.run("terraform", *APPLY))
    assert "1 destroyed" in ok(root.run("terraform", *APPLY, TFSHIM_APPROVE=code)).stdout
    ok(root.tfshim("uninstall"))
    assert os.readlink(root.bare_path) == str(binaries.terraform(RELEASE))


@pytest.mark.parametrize("machine", MACHINES)
@pytest.mark.parametrize("libc", [*LIBRARIES, "compat"])
def test_every_module_loads(tmp_path, libc, machine):
    root = Root(tmp_path, libc, machine).unpacked()
    assert ok(root.run("/opt/tfshim/libexec/tfshim-python", "-IS", "-c", IMPORT_ALL)).stdout


@pytest.mark.parametrize("libc", LIBRARIES)
def test_terraform_gets_the_environment_as_it_was(tmp_path, libc):
    root = Root(tmp_path, libc)
    # Of the signals, only the first 28: glibc keeps two later ones for itself.
    signals = "grep -E '^Sig(Blk|Ign)' /proc/$$/status | cut -c 18-"
    shown = f"cat /proc/$$/environ; {signals}; ls /proc/$$/fd"
    root.write({"fmt": shown, "plan": shown, "version": f"echo Terraform v{RELEASE}"})
    root.options = ["--unshare-pid", "--proc", "/proc"]
    (root.bin / "terraform").unlink()
    executable(root.bin / "terraform", '#!/bin/sh\n. "./$1"\n')
    root.installed().write({"junk/libz.so.1": "junk", "junk/os.py": "junk", "encodings.py": "junk"})
    junk = dict.fromkeys(("PYTHONHOME", "PYTHONPATH", "LD_LIBRARY_PATH"), str(root.dir / "junk"))
    for env in ({"LANG": "C"}, junk | {"TF_VAR_a-b": "1", "SSL_CERT_FILE": "x", "LANG": "xx_XX"}):
        for command in ("fmt", "fmt", "plan"):
            bare, shim, run = (
                ok(done).stdout.split("\0")
                for done in (
                    root.bare(command, **env),
                    root.shim(command, **env),
                    root.tfshim("run", command, **env),
                )
            )
            for seen in (shim, run):  # this stand-in is a script, so it gets the wrappers' trail
                assert [item for item in seen if not item.startswith("TFSHIM_TRAIL=")] == bare


@pytest.mark.parametrize("libc", LIBRARIES)
@pytest.mark.parametrize("place", ["/opt/it's a $x; é", "/opt/" + "long/" * 80 + "x", "/opt/a:b"])
def test_any_place_also_read_only_and_through_links(tmp_path, libc, place):
    root = Root(tmp_path, libc).applied(PET).unpacked(place).write(PET.replace('"a"', '"b"'))
    root.options = ["--remount-ro", "/"]
    (root.root / "linked").symlink_to(f"{place}/tfshim")
    (root.bin / "tfshim").symlink_to("../linked/bin/tfshim")
    ok(root.run("tfshim", "install", "--dir", root.shims))
    ok(root.run("terraform", *APPLY), 77)
    ok(root.run("../bin/tfshim", "doctor", "--ci"))


def test_a_python_in_the_directory_above_is_not_taken_for_its_own(tmp_path):
    root = Root(tmp_path, "glibc").unpacked()
    for name in ("lib/python311.zip", "lib/python3.11/os.py", "pyvenv.cfg"):
        root.write({root.image / "opt" / name: "home = /opt\n"})
    ok(root.tfshim("versions"))


def test_moved(tmp_path):
    root = Root(tmp_path, "glibc").installed()
    ok(root.tfshim("install", "--dir", "/opt/tfshim/bin"))
    ok(root.run("mv", "/opt/tfshim", "/opt/moved"))
    assert RELEASE in ok(root.run("/opt/moved/bin/terraform", "version")).stdout
    # A shim elsewhere must fail, and never let the shell go on to the real binary.
    assert "run `tfshim install` again" in ok(root.run("sh", "-c", "terraform version"), 127).stderr
    root.program = "/opt/moved/bin/tfshim"
    ok(root.tfshim("doctor", "--ci"), 1)
    ok(root.tfshim("install", "--dir", root.shims))
    ok(root.tfshim("doctor", "--ci"))


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")
@pytest.mark.parametrize("libc", LIBRARIES)
@pytest.mark.parametrize("home", [{"HOME": "/"}, {}])
def test_another_user_with_no_home(tmp_path, libc, home):
    root = Root(tmp_path, libc).applied(PET).installed().write(PET.replace('"a"', '"b"'))
    del root.for_a_stranger().env["TFSHIM_HOME"], root.env["HOME"]
    root.env |= home
    before = set(root.dir.iterdir())
    assert ok(root.run("id", "-u")).stdout != "0\n"
    ok(root.tfshim("doctor", "--ci"))
    code = approval(root.shim(*APPLY))
    assert "1 destroyed" in ok(root.shim(*APPLY, TFSHIM_APPROVE=code)).stdout
    assert set(root.dir.iterdir()) - before == {root.dir / "terraform.tfstate.backup"}
    ok(root.shim("taint", "random_pet.db", TFSHIM_HOME=str(root.tmp / "tfshim")))
    ok(root.tfshim("undo", TFSHIM_HOME=str(root.tmp / "tfshim")))


@pytest.mark.parametrize(
    ("libc", "machine", "bundle"),
    [
        ("glibc", "x86_64", "etc/pki/tls/certs/ca-bundle.crt"),
        ("musl", "x86_64", "etc/ssl/certs/ca-certificates.crt"),
        ("musl", "aarch64", "etc/ssl/cert.pem"),
    ],
)
def test_a_download_by_name_with_the_systems_certificates(tmp_path, libc, machine, bundle):
    root = Root(tmp_path, libc, machine).unpacked()
    (root.image / "etc/hosts").write_text("127.0.0.1 mirror.test\n")
    with Mirror(root.root, "https") as mirror:
        system = {"x86_64": "linux_amd64", "aarch64": "linux_arm64"}[machine]
        mirror.publish("1.2.3", SMALL, platform=system)
        env = mirror.env | {"TFSHIM_MIRROR": f"https://mirror.test:{mirror.server_port}"}
        assert "CA certificates" in ok(root.tfshim("get", "1.2.3", **env), 1).stderr
        (root.image / bundle).parent.mkdir(parents=True)
        shutil.copy(mirror.authority, root.image / bundle)
        path = ok(root.tfshim("get", "1.2.3", **env)).stdout.strip()
    assert ok(root.run(path)).stdout == "Terraform v1.2.3\n"


def test_terragrunt_can_start_its_python(tmp_path):
    root = Root(tmp_path, "glibc").installed()
    (root.bin / "terragrunt").symlink_to(binaries.tool("terragrunt"))
    root.env["TG_TF_PATH"] = "terraform"
    root.write({"terragrunt.hcl": "", "main.tf": PET})
    ok(root.run("terragrunt", "run", "--", *APPLY))
    ok(root.run("terragrunt", "run", "--", "taint", "random_pet.db"))
    assert "going on without" not in ok(root.tfshim("undo")).stderr
