"""The entry points, and the cached path.

This decides nothing. It replays a stored decision that says no fix concerns the command, and
hands everything else to the pipeline. Each import here is paid for on every call.
"""

import os
import sys

from tfshim import cache
from tfshim.invocation import glance
from tfshim.terraform import handover


def console() -> None:
    """The `tfshim` program. A copy of it named `terraform` or `tofu` is the shim."""
    if os.path.basename(sys.argv[0]).lower().startswith(("terraform", "tofu")):
        shim(os.path.abspath(sys.argv[0]), sys.argv[1:])
    elif sys.argv[1:2] == ["run"] and sys.argv[2:] != ["--help"]:
        shim("terraform", sys.argv[2:])
    else:
        handover.undo_python()
        from tfshim.cli import main

        sys.exit(main(sys.argv[1:]))


def shim(program: str, args: list[str], home: str = "") -> None:
    handover.undo_python()
    try:  # noqa: SIM105 - contextlib is slow to import
        _replay(program, args, home)
    except OSError:
        pass  # the pipeline meets the same trouble, and explains it
    from tfshim import pipeline

    pipeline.main(program, args, home)


def _replay(program: str, args: list[str], home: str) -> None:
    decision = cache.recall(cache.location(home), cache.decision_key(program, glance.chdir(args)))
    if not isinstance(decision, dict) or decision["problems"] or handover.TRAIL in os.environ:
        return
    if cache.sweep_due(cache.location(home), decision["history"]):
        return
    command = glance.command(args)
    if decision["surprising"] and command in glance.WRITING:
        return
    added = " ".join(os.environ.get(variable, "") for variable in glance.variables(command))
    if not glance.concerned(decision["watch"], command, args + added.split()):
        path, _, _, wrapper, *_ = decision["binary"]
        handover.become(
            path, args, handover.with_trail(handover.environment(), path, args) if wrapper else None
        )
