"""A refusal as `-json` would have told it, for the programs that read only that stream."""

import time

from tfshim import notes
from tfshim.binary import PRODUCT_NAMES, Binary
from tfshim.capabilities import EVENT_FORMAT
from tfshim.errors import Refusal
from tfshim.libraries import json


def refusal(binary: Binary, error: Refusal) -> None:
    name, key = PRODUCT_NAMES[binary.product], binary.product
    first, _, detail = str(error).partition("\n")
    summary = f"tfshim: {first.rstrip(':')}"
    diagnostic = {"severity": "error", "summary": summary, "detail": detail.strip("\n")}
    common = {
        "@module": f"{key}.ui",
        "@timestamp": time.strftime("%Y-%m-%dT%H:%M:%S.000000Z", time.gmtime()),
    }
    for level, message, rest in (
        (
            "info",
            f"{name} {binary.version}",
            {key: binary.version, "type": "version", "ui": EVENT_FORMAT},
        ),
        ("error", f"Error: {summary}", {"diagnostic": diagnostic, "type": "diagnostic"}),
    ):
        event = {"@level": level, "@message": message, **common, **rest}
        notes.write(notes.STDOUT, json.dumps(event, separators=(",", ":")).encode() + b"\n")
