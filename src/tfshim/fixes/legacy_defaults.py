"""What some commands do when no flag says otherwise has changed.

Before 0.11 `apply` asked no question. Before 0.15.4 `init` offered to copy the state when the
backend had changed. Before 1.7 `graph` drew more than the resources.
"""

from tfshim.capabilities import ASKS_BEFORE_APPLY, MIGRATE_STATE_FLAG, SIMPLIFIED_GRAPH, Since
from tfshim.configuration import backend
from tfshim.fixes import (
    EVERY_RELEASE,
    OLD_SCRIPTS,
    WRITTEN_FOR,
    Call,
    Fix,
    Rewrite,
    changed_since_the_script,
    on,
    rewritten,
)
from tfshim.invocation.parse import flag
from tfshim.state import migration, places

# The change, the flag that takes it back, and the flags that leave the command as it is. A flag
# that the old release did not have shows that somebody is typing for today's.
_ROWS: dict[str, tuple[Since, str, tuple[str, ...]]] = {
    "apply": (
        ASKS_BEFORE_APPLY,
        "-auto-approve",
        ("-destroy", "-replace", "-refresh-only", "-json", "-exclude", "-invoke"),
    ),
    "init": (MIGRATE_STATE_FLAG, "-migrate-state", ("-reconfigure", "-force-copy", "-json")),
    "graph": (SIMPLIFIED_GRAPH, "-type=plan", ("-plan",)),
}


def _matters(call: Call) -> bool:
    if call.invocation.command != "init":
        return not call.saved_plan
    asks = call.invocation.enabled("-input", True) and call.invocation.enabled("-backend", True)
    if not (asks and (old := backend.recorded(call)) and (new := migration.intended(call))):
        return False
    # A setting that is not given again stays as an earlier `init` recorded it.
    new = new._replace(config=old.config | new.config)
    moved = places.digest(call, new) != places.digest(call, old)
    return moved and "cloud" not in (old.type, new.type)


def rewrite(call: Call) -> Rewrite | None:
    change, word, deciding = _ROWS[call.invocation.command]
    name, _, value = word.partition("=")
    if not changed_since_the_script(call, change):
        return None
    if call.invocation.only(name, *deciding) or not _matters(call):
        return None
    reason = f"added {word}, which was the default in Terraform {call.settings.written_for}"
    return rewritten(call, call.invocation.adding(flag(name, value or None)), reason)


FIX = Fix(
    id="legacy-defaults",
    kind=OLD_SCRIPTS,
    summary="With `written_for`: gives `apply`, `init` and `graph` the defaults of that release.",
    versions=EVERY_RELEASE | {"terraform": ">=0.11", WRITTEN_FOR: "<1.7"},
    commands=on(*_ROWS),
    rewrite=rewrite,
)
