import compileall
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

import tfshim
from tests.builders import state_of
from tests.sandbox import Sandbox, executable


def medians(jobs, rounds, prepare=lambda: None):
    """The median seconds of each job. They take turns, so that noise hits them alike."""
    times = [[] for _ in jobs]
    for _ in range(rounds + 1):
        for job, own in zip(jobs, times, strict=True):
            prepare()
            start = time.perf_counter()
            job()
            own.append(time.perf_counter() - start)
    return [statistics.median(own[1:]) for own in times]  # the first round warms the caches


def command(box, *argv, statuses=(0,), **env):
    def job():
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        status = subprocess.call(list(map(str, argv)), cwd=box.dir, env=box.env | env, **quiet)
        assert status in statuses, (argv, status, box.run(*argv, **env).stderr)

    return job


def heading(*columns):
    print("| " + " | ".join(columns) + " |\n|" + "---|" * len(columns))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def against(seconds, baseline):
    return f"{seconds * 1000:,.0f} ms, {seconds / baseline:.2f}x"


class Idle(Sandbox):
    """A compiled binary that does nothing: a copy of sh, whose commands are scripts in its cwd."""

    def __init__(self, root, version, **scripts):
        super().__init__(root)
        self._use_an_installation(root.parent / "site-packages")
        self.dir = self.dir / "a" / "b" / "c"
        names = "fmt plan apply destroy init import state taint output validate show providers"
        self.compiled(version, **dict.fromkeys(names.split(), "") | scripts)
        body = f"import os, sys\nos.execv({self.bare_path!r}, ['terraform', 'fmt'])\n"
        self.floor = command(
            self, executable(self.root / "floor", f"#!{sys.executable} -IS\n{body}")
        )

    def _use_an_installation(self, folder):
        """From a checkout each call also looks whether a fix has been edited."""
        source, shim = Path(tfshim.__file__).parent, Path(self.shim_path)
        if not folder.exists():
            compileall.compile_dir(shutil.copytree(source, folder / "tfshim"), quiet=1, force=True)
        shim.write_text(shim.read_text().replace(repr(str(source.parent)), repr(str(folder))))

    def filled(self, count, writer):
        names = [f"r{n}" for n in range(count)]
        config = "".join(f'resource "t" "{n}" {{\n  for_each = var.l\n}}\n' for n in names)
        config += 'variable "l" {\n  type = list(string)\n}\n'
        state = state_of(*(f't.{name}["1"]' for name in names), writer=writer)
        return self.write({"main.tf": config, "terraform.tfstate": state})
