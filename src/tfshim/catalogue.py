"""Every fix, and the order in which they get their turns. Nothing is discovered at run time."""

import functools
import os

from tfshim import cache, hints, prescan
from tfshim.configuration import plugins
from tfshim.errors import ShimError
from tfshim.faults import foresight, table
from tfshim.fixes import EVERY_RELEASE, KINDS, REFUSALS, STATE, Fix, on

# Each rewrite sees the command line as those before it left it.
REWRITES = (
    # First make words of the characters, so that flags can be recognised at all.
    *("pasted-text", "removed-flags", "dot-split", "kept-quotes", "swallowed-line"),
    # Then mend what is inside a word. 0.11's form of an address comes before today's.
    *("var-quotes", "legacy-taint", "address-quotes"),
    # Then the operands, which are whole by now.
    *("directory-operand", "plan-of-a-plan", "git-bash-path", "legacy-vars"),
    # What a command does by default depends on its operands.
    *("legacy-defaults", "replace-race"),
    # Last those that open the files that the command line names. Encodings come before contents.
    *("file-encoding", "saved-plan-state", "saved-plan-vars", "legacy-maps"),
    *("backend-settings", "force-copy"),
)
# From the outside in. The backup stands outside them all, and the guard inside them all.
WRAPPERS = (
    # Every other one runs Terraform on the right files, and sees those under their own names.
    *("stray-copies", "directory-operand"),
    # These prepare a run, or look at how it ended in the end, after any second try.
    *("provider-mode", "plan-lock-file", "new-state", "dropped-update", "unstored-import"),
    *("file-encoding", "saved-plan-state", "errored-state", "cancelled-apply"),
    *("plan-ignores-errors", "legacy-output", "legacy-show", "legacy-state-list"),
    *("legacy-wording", "legacy-plan-status", "legacy-state-rm", "missing-output"),
    # These mend a failure, and may run the command again.
    *("import-stale-state", "target-stale-state", "leftover-module", "flat-plugin-dir"),
    *("init-retry", "push-force"),
    # A source that was corrected may then meet the fault in the target.
    *("state-mv-source", "state-mv-target"),
)
# These only refuse, explain or examine, so their order changes nothing but which speaks first.
OTHERS = (
    *("backend-record", "state-stamp", "child-module-match", "empty-state-apply"),
    *("first-plan-twice", "auto-file-encoding", "empty-state-list", "legacy-providers"),
    *("newer-state", "wrong-each", "stale-attributes", "plan-verdict", "moves-hint"),
    *("damaged-state", "plan-workspace", "saved-plan-flags", "idle-target", "held-lock"),
    *("stray-provider", "provider-block", "already-exists"),
)
FILES = tuple(dict.fromkeys(REWRITES + WRAPPERS + OTHERS))

# The pipeline runs these two itself. They are here to be listed, and to be named in `disable`.
BACKUP = Fix(
    id="state-backup",
    kind=STATE,
    summary="Keeps a backup before a command edits state or takes objects out of it.",
    fault="Remote backends keep no backup of what a command changes, and local ones only the last.",
    versions=EVERY_RELEASE,
    commands=on(*prescan.BACKED_UP),
)
GUARD = Fix(
    id="destroy-guard",
    kind=REFUSALS,
    summary="Refuses an unattended apply that would destroy, unasked, what cannot be brought back.",
    fault="An apply that nobody reviews destroys whatever its plan says, expected or not.",
    versions=EVERY_RELEASE,
    commands=on(*prescan.APPLYING),
)
_ALONE = {fix.id: fix for fix in (foresight.FIX, BACKUP, GUARD)}


def load(fix_id: str) -> Fix:
    if fix_id not in FILES:
        return _ALONE.get(fix_id) or _rows()[fix_id]
    module = __import__(f"tfshim.fixes.{fix_id.replace('-', '_')}", fromlist=["FIX"])
    fix: Fix = module.FIX._replace(fault=module.__doc__)
    if bool(fix.rewrite) != (fix_id in REWRITES) or bool(fix.wrap) != (fix_id in WRAPPERS):
        raise ShimError(f"the stages of {fix_id} do not match its places in {__file__}.")
    return fix


@functools.cache
def _rows() -> dict[str, Fix]:
    return hints.FIXES | table.FIXES


def ids() -> list[str]:
    return [*FILES, *_rows(), *_ALONE]


def everything() -> list[Fix]:
    """Sorted for reading: by kind, and then by id."""
    return sorted(map(load, ids()), key=lambda fix: (KINDS.index(fix.kind), fix.id))


def dormant(data_directory: str, inputs: cache.Inputs) -> tuple[str, ...]:
    """The fixes with nothing to do here. To look on each call would take it off the cached path."""
    return () if plugins.unrunnable(data_directory, inputs) else ("provider-mode",)


def watch_sources(inputs: cache.Inputs) -> None:
    """Make a stored decision depend on the files that declare the fixes."""
    folder = os.path.dirname(__file__)
    if not os.path.isdir(folder):  # tfshim runs from a zip file
        while not inputs.exists(folder):
            folder = os.path.dirname(folder)
        return
    if os.path.dirname(folder).endswith(("site-packages", "dist-packages")):
        inputs.exists(__file__)  # an installation is replaced whole, and each file costs every call
        return
    own = [f"fixes/{name.replace('-', '_')}.py" for name in FILES]
    rows = [
        f"faults/{name}.py" for name in ("table", "foresight", "losses", "wrong_results", "crashes")
    ]
    for name in ("catalogue.py", "hints.py", "capabilities.py", *rows, *own):
        inputs.exists(os.path.join(folder, name))
