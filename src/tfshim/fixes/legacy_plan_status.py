"""Before 0.13, `plan -detailed-exitcode` gave 0 where only outputs would change. Now it gives 2."""

import re

from tfshim.fixes import EVERY_RELEASE, OLD_SCRIPTS, WRITTEN_FOR, Call, Fix, Result, Run, on
from tfshim.output import diagnostics, streams

ID = "legacy-plan-status"
# Totals that are not all zero, or an object that is moved, read or forgotten.
_MORE = r"(?m)^Plan: (?!0 to add, 0 to change, 0 to destroy\.$)|^ +# .* (will |has moved)"


def wrap(call: Call, run: Run) -> Result:
    result = run(call)
    whole = result.status == 2 and len(result.stdout) < streams.MAX_KEPT and not result.errors
    text = diagnostics.uncoloured(result.stdout) if whole else ""
    if "\nChanges to Outputs:\n" not in text or re.search(_MORE, text):
        return result
    reason = "only outputs would change, for which the script expects the exit status 0"
    return result._replace(status=0).with_note(ID, reason)


FIX = Fix(
    id=ID,
    kind=OLD_SCRIPTS,
    summary="With `written_for` before 0.13: a plan that changes only outputs exits 0.",
    report="https://github.com/hashicorp/terraform/blob/v0.13.0/CHANGELOG.md",
    versions=EVERY_RELEASE | {"terraform": ">=0.13", WRITTEN_FOR: "<0.13"},
    commands=on("plan", only_with=("-detailed-exitcode",)),
    when=lambda call: not (call.destroys or call.invocation.only("-json", "-refresh-only")),
    wrap=wrap,
)
