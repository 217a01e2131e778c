"""Bare roots for the archives: busybox, one C library, and nothing else."""

import asyncio
import os
import platform
import shutil
import sys
from pathlib import Path

import tfshim
from integration import binaries
from integration.project import Project
from tests.sandbox import executable, ok

DIST = Path(__file__).parents[2] / "dist"
OLD_GLIBC = {"x86_64": "sysroot_linux-64==2.17", "aarch64": "sysroot_linux-aarch64==2.17"}
LOADERS = {"x86_64": "lib64/ld-linux-x86-64.so.2", "aarch64": "lib/ld-linux-aarch64.so.1"}
MUSL = Path("/lib/ld-musl-x86_64.so.1")
# In namespaces of its own, so that the machine's binfmt_misc stays as it is. Needs Linux 6.7.
EMULATING = """mount -t binfmt_misc none /proc/sys/fs/binfmt_misc
cat /usr/lib/binfmt.d/qemu-aarch64.conf > /proc/sys/fs/binfmt_misc/register
exec "$@"
"""
RELEASE = "1.9.8"  # like the official builds, and unlike later ones on conda-forge, it is static
STRANGER = "4321"  # a user who owns nothing of the archive, and is in no passwd file


def archive(machine="x86_64"):
    return DIST / f"tfshim-{tfshim.__version__}-linux-{machine}.tar.gz"


class Root(Project):
    """A project whose commands run in a root with no Python, no /proc and no /etc/passwd.

    `libc` is "glibc", "musl", or "compat", which is musl under the name of glibc's loader too.
    """

    def __init__(self, root, libc, machine="x86_64"):
        super().__init__(root, RELEASE)
        self.machine, self.image, self.options, self.as_user = machine, self.root / "image", [], []
        shutil.rmtree(self.shims)
        for name in ("bin", "etc", "lib", "lib64", "opt", "tmp"):
            (self.image / name).mkdir(parents=True)
        shutil.copy(shutil.which("busybox"), self.image / "bin")
        for name in ok(super().run("busybox", "--list")).stdout.split():
            if name != "busybox":
                (self.image / "bin" / name).symlink_to("busybox")
        if libc == "glibc":
            self._add_glibc()
        else:
            shutil.copy(MUSL, self.image / "lib")
        if libc == "compat":
            (self.image / LOADERS[machine]).symlink_to(MUSL)
        self.env["PATH"] = f"{self.shims}:{self.bin}:/bin"

    def _add_glibc(self):
        prefix = binaries.CACHE / OLD_GLIBC[self.machine].replace("==", "-")
        (libraries,) = prefix.glob(f"{self.machine}-conda-linux-gnu/sysroot/lib64")
        for name in ("c", "m", "dl", "rt", "util", "pthread", "resolv", "nss_files"):
            for path in libraries.glob(f"lib{name}.so.?"):
                shutil.copy(path, self.image / "lib64")
        shutil.copy(libraries / "ld-2.17.so", self.image / LOADERS[self.machine])
        (self.image / "etc/nsswitch.conf").write_text("hosts: files\n")

    def run(self, *argv, **options):
        mounts = ["--bind", self.image, "/", "--dev", "/dev"]
        for folder in (binaries.CACHE, DIST):
            mounts += ["--ro-bind", folder, folder]
        mounts += ["--bind", self.root, self.root, *self.options]
        command = [shutil.which("bwrap"), *mounts, *self.as_user, *argv]
        if self.machine != platform.machine():
            unshare = [shutil.which("unshare"), "--map-root-user", "--mount", shutil.which("env")]
            script = executable(self.root / "emulating", f"#!/bin/bash -e\n{EMULATING}")
            command = [*unshare, script, *command]
        return super().run(*command, **options)

    def unpacked(self, place="/opt"):
        ok(self.run("mkdir", "-p", place))
        ok(self.run("tar", "-xzf", archive(self.machine), "-C", place))
        self.program = f"{place}/tfshim/bin/tfshim"
        return self

    def installed(self, place="/opt"):
        ok(self.unpacked(place).tfshim("install", "--dir", self.shims))
        return self

    def tfshim(self, *args, **options):
        return self.run(self.program, *args, **options)

    def for_a_stranger(self):
        """From now on a user runs the commands who may write only to the project. Needs root."""
        for path in (self.dir, *self.dir.rglob("*"), self.tmp):
            os.lchown(path, int(STRANGER), int(STRANGER))
        for mounted in (self.root, binaries.CACHE):
            for parent in mounted.parents:
                (self.image / parent.relative_to("/")).chmod(0o755)
        self.root.chmod(0o755)
        self.options = ["--cap-add", "ALL"]
        self.as_user = ["nsenter", "-S", STRANGER, "-G", STRANGER, "--"]
        return self


if __name__ == "__main__":
    needed = [shutil.which(name) for name in ("bwrap", "busybox", "qemu-aarch64-static")]
    if not (all(needed) and MUSL.exists()):
        sys.exit("This needs: apt-get install bubblewrap busybox-static musl qemu-user-static")
    asyncio.run(binaries.install(OLD_GLIBC.values(), subdir="noarch"))
