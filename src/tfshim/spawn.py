"""The one place that starts a process. Importing plumbum would double the time of a `plan`."""

import os
import sys

from tfshim.libraries import signal, subprocess, typing

Streams = tuple[int | None, int | None, int | None]  # stdin, stdout, stderr; None is the shim's own


def piped(
    argv: list[str], environ: dict[str, str], stdin: int | None, folder: str | None = None
) -> "subprocess.Popen[bytes]":
    """Start a program whose output is read. In its own session it hears only the shim's signals."""
    return subprocess.Popen(
        argv,
        env=environ,
        stdin=stdin,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        cwd=folder,
        close_fds=False,  # -var-file=<(…) arrives as an inherited descriptor
        start_new_session=True,
    )


def output(
    argv: list[str], environ: dict[str, str], seconds: float, folder: str | None = None
) -> tuple[int, bytes]:
    """The status and stdout of a program that needs no input. One that takes too long is ended."""
    options: dict[str, typing.Any] = {"stdin": subprocess.DEVNULL, "env": environ, "cwd": folder}
    try:
        done = subprocess.run(argv, capture_output=True, timeout=seconds, **options)
    except subprocess.TimeoutExpired:
        return 1, b""
    return done.returncode, done.stdout


def to_the_end(argv: list[str], environ: dict[str, str] | None) -> int:
    return subprocess.call(argv, env=environ)


if sys.platform != "win32":

    def connected(argv: list[str], environ: dict[str, str], ends: Streams, own_group: bool) -> int:
        """Start a program on these descriptors, and return its id. This spares `subprocess` too.

        glibc's posix_spawn would leave two of its own signals ignored in the program.
        """
        failures, report = os.pipe()
        if not (child := os.fork()):
            try:
                _become(argv, environ, ends, own_group)
            except OSError as error:
                os.write(report, bytes([error.errno or 1]))
            finally:
                os._exit(127)
        os.close(report)
        with open(failures, "rb", buffering=0) as pipe:
            if failure := pipe.read(1):
                os.waitpid(child, 0)
                raise OSError(failure[0], os.strerror(failure[0]), argv[0])
        return child

    def _become(argv: list[str], environ: dict[str, str], ends: Streams, own_group: bool) -> None:
        if own_group:
            os.setpgid(0, 0)
        for at, end in enumerate(ends):
            if end is not None:
                os.dup2(end, at)
        for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(ignored_by_python, signal.SIG_DFL)
        os.execve(argv[0], argv, environ)
