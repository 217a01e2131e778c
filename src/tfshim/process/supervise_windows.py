"""Supervision on Windows, where the console itself gives Ctrl-C to every process on it."""

import os
import threading

from tfshim import spawn
from tfshim.output.streams import Stream
from tfshim.process import interrupts


def supervise(
    argv: list[str],
    environ: dict[str, str],
    stdin: int | None,
    streams: list[Stream],
    dialogue: object,
    _alone: bool,
) -> int:
    assert not dialogue
    with (
        interrupts.deferred(),
        spawn.piped(argv, environ, stdin) as process,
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
