"""A real binary, and which release it is."""

import os
import re
import subprocess
from typing import NamedTuple

from tfshim import cache
from tfshim.terraform import handover

TERRAFORM, TOFU = "terraform", "tofu"
PRODUCT_NAMES = {TERRAFORM: "Terraform", TOFU: "OpenTofu"}
PROBE_SECONDS = 120  # a version manager may be downloading the release
# What would make the shim's own calls print something else, publish it, or use the network.
QUIET = dict.fromkeys(("TF_LOG", "TF_LOG_CORE", "TF_LOG_PROVIDER", "TF_LOG_PATH"), "") | {
    "CHECKPOINT_DISABLE": "1",
    "COMP_LINE": "",
    "GITHUB_OUTPUT": os.devnull,
}


class Binary(NamedTuple):
    path: str
    product: str = ""  # empty, like the version, when it did not say
    version: str = ""
    wrapper: bool = False  # a version manager's shim or a script, which may call the shim back
    real: str = ""  # the binary that a known wrapper runs
    publishes: bool = False  # the wrapper copies what is printed to a step's outputs or a log
    margin: int = 0  # the width of what the wrapper puts before each line

    def __str__(self) -> str:
        return f"{PRODUCT_NAMES[self.product]} {self.version}" if self.version else self.path

    def since(self, terraform: str | None, tofu: str | None = "0") -> bool:
        """Whether this is the given release or a later one. None means never."""
        first = tofu if self.product == TOFU else terraform
        return first is not None and release(self.version) >= release(first)

    def direct(self) -> "Binary":
        """What the shim's own calls run: the real binary, where it is known."""
        if not self.real:
            return self
        return Binary(self.real, self.product, self.version, is_wrapper(self.real))

    @property
    def visible(self) -> bool:
        """Whether arguments, input and output are known to pass unchanged."""
        return bool(self.version) and not self.direct().wrapper

    def environment(self, environ: dict[str, str], args: list[str]) -> dict[str, str]:
        return handover.with_trail(environ, self.path, args) if self.wrapper else environ


def release(version: str) -> tuple[int, ...]:
    """The three numbers of a version. A pre-release counts as its release."""
    numbers = re.findall(r"\d{1,9}", version.partition("-")[0])
    return (*map(int, numbers), 0, 0, 0)[:3]


def is_wrapper(path: str) -> bool:
    """Whether `path` may pick another program, and so another version, on each call."""
    target = os.path.realpath(path)
    if not os.path.basename(target).lower().lstrip(".").startswith((TERRAFORM, TOFU)):
        return True  # mise links to itself
    if any(os.path.exists(os.path.join(os.path.dirname(target), n)) for n in ("tenv", "tenv.exe")):
        return True  # tenv's proxies are compiled programs
    if os.path.basename(os.path.dirname(path)) == "shims" or target.endswith((".cmd", ".bat")):
        return True
    try:
        with open(target, "rb") as file:
            return file.read(2) == b"#!"
    except OSError:
        return False


def known(path: str, cache_directory: str) -> Binary:
    """A compiled binary with its version, which is asked for once."""
    key, inputs = f"version\0{path}", cache.Inputs()
    if isinstance(remembered := cache.recall(cache_directory, key), tuple):
        return Binary(*remembered)
    inputs.exists(path)
    found = probe(Binary(path))
    if not found.version:  # it may answer next time
        return found._replace(wrapper=True)
    cache.remember(cache_directory, key, inputs, tuple(found))
    return found


def probe(binary: Binary, chdir: str = "") -> Binary:
    """Ask for the version. A wrapper may choose by directory, and 0.13 has no -chdir."""
    if not (binary.wrapper and os.path.isdir(chdir)):
        return _asked(binary, ["version"])
    found = _asked(binary, [f"-chdir={chdir}", "version"])
    return found if found.version else _asked(binary, ["version"], chdir)


def _asked(binary: Binary, args: list[str], directory: str | None = None) -> Binary:
    """A wrapper's users wait for this on each call, so it skips plumbum."""
    # With no data directory, old releases do not start every provider to ask for its version.
    blank = {"TF_CLI_ARGS": "", "TF_CLI_ARGS_version": "", "TF_DATA_DIR": os.devnull + ".none"}
    blank[handover.PROBING] = "1"
    try:
        answer = subprocess.run(
            [binary.real or binary.path, *args],
            env=binary.environment(handover.environment({**QUIET, **blank}), args),
            cwd=directory,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=PROBE_SECONDS,
        ).stdout.decode(errors="replace")
    except subprocess.TimeoutExpired:
        return binary
    # A wrapper may put a banner before the answer, or a prefix before each line.
    banner = r"(?m)^(.*?)\b(Terraform|OpenTofu) v(\d+\.\d+\.\d+[\w.+-]*)\r?$"
    if lines := re.findall(banner, re.sub(r"\x1b\[[0-9;]*m", "", answer)):
        prefix, name, version = min(reversed(lines), key=lambda line: len(line[0]))
        product = TOFU if name == "OpenTofu" else TERRAFORM
        return binary._replace(product=product, version=version, margin=len(prefix))
    return binary
