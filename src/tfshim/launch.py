"""The entry points, and the cached path.

This decides nothing. It replays a stored decision that says no fix concerns the command, and
hands everything else to the pipeline. Each module that it uses is paid for on every call.
"""

import os
import sys

from tfshim import cache, cli, handover, prescan, program


def console() -> None:
    """The `tfshim` program. A copy of it named `terraform` or `tofu` is the shim."""
    if os.path.basename(sys.argv[0]).lower().startswith(("terraform", "tofu")):
        shim(os.path.abspath(sys.argv[0]), sys.argv[1:])
    elif sys.argv[1:2] == ["run"] and sys.argv[2:] != ["--help"]:
        shim("terraform", sys.argv[2:])
    else:
        handover.undo_python()
        handover.remove_tripwire()
        sys.exit(cli.main(sys.argv[1:]))


def shim(name: str, args: list[str], home: str = "") -> None:
    handover.undo_python()
    handover.remove_tripwire()
    try:  # noqa: SIM105 - contextlib is slow to import
        _replay(name, args, home)
    except OSError:
        pass  # the pipeline meets the same trouble, and explains it
    program.main(name, args, home)


def _replay(name: str, args: list[str], home: str) -> None:
    # These never pass here, whatever a stored decision says: the guard has to see them.
    command = prescan.command(args)
    if command in prescan.APPLYING or handover.TRAIL in os.environ:
        return
    folder = cache.location(home)
    decision = cache.recall(folder, cache.decision_key(name, prescan.chdir(args)))
    if not isinstance(decision, dict) or decision["problems"]:
        return
    if decision["overrides_path"] and command in prescan.WRITING:
        return
    added = " ".join(os.environ.get(variable, "") for variable in prescan.variables(command))
    seen = prescan.cues(args + added.split())
    if any(prescan.woken(decision[kind], command, seen) for kind in ("triggers", "explainers")):
        return
    if not cache.sweep_due(folder, decision["history"]):
        path, _, _, wrapper, *_ = decision["binary"]
        trail = handover.with_trail(handover.environment(), path, args) if wrapper else None
        handover.become(path, args, trail)
