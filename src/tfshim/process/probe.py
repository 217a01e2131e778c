"""Asking a binary which release it is."""

import os
import re

from tfshim import cache, handover, spawn
from tfshim.binary import TERRAFORM, TOFU, Binary

SECONDS = 120  # a version manager may be downloading the release


def remembered(path: str, cache_directory: str) -> Binary:
    """A compiled binary with its version, which is asked for once."""
    key, inputs = f"version\0{path}", cache.Inputs()
    if isinstance(known := cache.recall(cache_directory, key), tuple):
        return Binary(*known)
    inputs.exists(path)
    found = asked(Binary(path))
    if not found.version:  # it may answer next time
        return found._replace(wrapper=True)
    cache.remember(cache_directory, key, inputs, tuple(found))
    return found


def asked(binary: Binary, chdir: str = "") -> Binary:
    """A wrapper may choose by directory, and old releases have no -chdir."""
    if not (binary.wrapper and os.path.isdir(chdir)):
        return _with_version(binary, ["version"])
    found = _with_version(binary, [f"-chdir={chdir}", "version"])
    return found if found.version else _with_version(binary, ["version"], chdir)


def asked_inside(wrapper: Binary, directory: str) -> Binary:
    return _with_version(wrapper, ["version"], directory)


def _with_version(binary: Binary, args: list[str], directory: str | None = None) -> Binary:
    # With no data directory, old releases do not start every provider to ask for its version.
    blank = {"TF_CLI_ARGS": "", "TF_CLI_ARGS_version": "", "TF_DATA_DIR": os.devnull + ".none"}
    changes = {**handover.QUIET, **blank, handover.PROBING: "1"}
    environ = binary.environment(handover.environment({**changes}), args)
    answer = spawn.output([binary.real or binary.path, *args], environ, SECONDS, directory)[1]
    # A wrapper may put a banner before the answer, or a prefix before each line.
    text = re.sub(r"\x1b\[[0-9;]*m", "", answer.decode(errors="replace"))
    if lines := re.findall(r"(?m)^(.*?)\b(Terraform|OpenTofu) v(\d+\.\d+\.\d+[\w.+-]*)\r?$", text):
        prefix, name, version = min(reversed(lines), key=lambda line: len(line[0]))
        product = TOFU if name == "OpenTofu" else TERRAFORM
        return binary._replace(product=product, version=version, margin=len(prefix))
    return binary
