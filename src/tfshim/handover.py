"""Give the process over to the real binary. The launcher imports this."""

import _signal  # type: ignore[import-not-found]  # `signal` costs half an interpreter
import os
import sys

from tfshim import libraries, spawn

TRAIL = "TFSHIM_TRAIL"
PROBING = "TFSHIM_PROBING"
# A job puts this into TF_CLI_ARGS_apply, so that a Terraform that is reached past the shim fails.
TRIPWIRE = "-tfshim-is-not-first-on-PATH"
# What would make the shim's own calls print something else, publish it, or use the network.
QUIET = dict.fromkeys(("TF_LOG", "TF_LOG_CORE", "TF_LOG_PROVIDER", "TF_LOG_PATH", "COMP_LINE"), "")
QUIET |= {"CHECKPOINT_DISABLE": "1", "GITHUB_OUTPUT": os.devnull}


def undo_python() -> None:
    """Until the shim catches Ctrl-C itself, it ends the process, with no traceback."""
    if _signal.getsignal(_signal.SIGINT) is _signal.default_int_handler:
        _signal.signal(_signal.SIGINT, _signal.SIG_DFL)
    _undo_locale_coercion()


def remove_tripwire() -> None:
    for name in ("TF_CLI_ARGS_apply", "TF_CLI_ARGS_destroy"):
        if TRIPWIRE in os.environ.get(name, ""):
            os.environ[name] = os.environ[name].replace(TRIPWIRE, "").strip()
            if not os.environ[name]:
                del os.environ[name]


def _undo_locale_coercion() -> None:
    """Python sets LC_CTYPE when it starts in the C locale. Terraform must not inherit that."""
    if not sys.flags.utf8_mode or "LC_CTYPE" not in os.environ:
        return
    try:
        with open("/proc/self/environ", "rb") as file:
            given = [item[9:] for item in file.read().split(b"\0") if item[:9] == b"LC_CTYPE="]
    except OSError:
        if os.environ["LC_CTYPE"] not in ("C.UTF-8", "UTF-8"):
            return
        given = []
    del os.environ["LC_CTYPE"]
    if given:
        os.environ["LC_CTYPE"] = os.fsdecode(given[0])


def environment(changes: dict[str, str | None] | None = None) -> dict[str, str]:
    """The variables for a child. None removes one."""
    if sys.platform != "win32":
        merged = dict(os.environ) | (changes or {})
    else:  # Python upper-cases the names there, and TF_VAR_name is not TF_VAR_NAME
        cased = {name.upper(): name for name in (*(changes or {}), *libraries.nt.environ)}
        pairs = (*os.environ.items(), *(changes or {}).items())
        merged = {cased.get(name.upper(), name): value for name, value in pairs}
    return {name: value for name, value in merged.items() if value is not None}


def with_trail(environ: dict[str, str], wrapper: str, args: list[str]) -> dict[str, str]:
    """Note that `wrapper` was given this command, in case it hands it back to the shim."""
    return environ | {TRAIL: f"{environ.get(TRAIL, '')}{_signature(args, environ)} {wrapper}\n"}


def visited(args: list[str]) -> list[str]:
    """The wrappers that this very command came through. A provisioner's is another command."""
    if TRAIL not in os.environ:
        return []
    trail = [line.partition(" ") for line in os.environ[TRAIL].splitlines()]
    own = _signature(args, environment())
    # A version probe starts nothing new, however a wrapper changes its arguments.
    return [wrapper for signature, _, wrapper in trail if signature == own or PROBING in os.environ]


def _signature(args: list[str], environ: dict[str, str]) -> str:
    context = [environ.get(name) for name in ("TF_WORKSPACE", "TF_DATA_DIR")]
    return f"{libraries.zlib.crc32(ascii((os.getcwd(), context, args)).encode()):08x}"


def become(path: str, args: list[str], environ: dict[str, str] | None = None) -> None:
    """Run the real binary in place of this process. Does not return."""
    if sys.platform == "win32":  # Windows has no exec: start it, and leave Ctrl-C to Terraform
        for number in (_signal.SIGINT, _signal.SIGBREAK):
            _signal.signal(number, lambda *_: None)
        os._exit(spawn.to_the_end([path, *args], environ))
    else:
        # Python ignores these two, and an ignored signal stays ignored across exec.
        _signal.signal(_signal.SIGPIPE, _signal.SIG_DFL)
        _signal.signal(_signal.SIGXFSZ, _signal.SIG_DFL)
        if environ is None:
            os.execv(path, [path, *args])
        os.execve(path, [path, *args], environ)
