"""Supervision on Windows, where the console itself gives Ctrl-C to every process on it."""

import os
import subprocess
import threading

from tfshim.terraform import interrupts
from tfshim.terraform.streams import Stream


def supervise(
    argv: list[str],
    environ: dict[str, str],
    stdin: int | None,
    streams: list[Stream],
    dialogue: object,
) -> int:
    assert not dialogue
    pipe = subprocess.PIPE
    with (
        interrupts.deferred(),
        subprocess.Popen(argv, env=environ, stdin=stdin, stdout=pipe, stderr=pipe) as process,
    ):
        assert process.stdout and process.stderr
        relays = [
            threading.Thread(target=_relay, args=(source.fileno(), stream))
            for source, stream in zip((process.stdout, process.stderr), streams, strict=True)
        ]
        for relay in relays:
            relay.start()
        for relay in relays:
            relay.join()
    return process.returncode


def _relay(reader: int, stream: Stream) -> None:
    while data := os.read(reader, 1 << 16):
        stream.feed(data)
