"""Running a program as a person at a terminal, or as a CI runner, does."""

import signal
import subprocess
import time

import pexpect


def at_terminal(box, program, *args, columns=100, **env):
    return pexpect.spawn(
        str(program),
        list(args),
        cwd=box.dir,
        env=box.env | env,
        dimensions=(40, columns),
        timeout=60,
    )


def finish(child):
    output = child.read()
    child.close()
    return child.exitstatus, output


def _hear_signals():
    """A test run that a shell put in the background ignores these, and so would its children."""
    for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


def in_background(box, *argv, **env):
    return subprocess.Popen(
        list(map(str, argv)),
        cwd=box.dir,
        env=box.env | env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
        preexec_fn=_hear_signals,
        text=True,
    )


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
