"""Before 1.3, `import` fails on other resources whose provider has been upgraded."""

import os

from tfshim.fixes import STATE, Call, Fix, Result, Run, on
from tfshim.output.streams import hide
from tfshim.state import stale

ID = "import-stale-state"
# Each error names only the first layer of instances that something refers to.
_UNDECODABLE = r"Instance (.+?) data could not be decoded from the state"


def wrap(call: Call, run: Run) -> Result:
    first = run(call := call.repeatable())
    if not first.sole_cause(_UNDECODABLE):
        return first
    unseen = call._replace(show=hide, stdin=os.devnull)
    last = stale.run_again(unseen, run, ID, first, lambda r: stale.named_by(r, _UNDECODABLE))
    shown = set(first.stdout.splitlines())
    lines = last.stdout.splitlines(keepends=True) if last is not first else []
    return last.with_output(b"".join(n for n in lines if not n.strip() or n[:-1] not in shown))


FIX = Fix(
    id=ID,
    kind=STATE,
    summary="Upgrades the stale instances that make `import` fail, and imports again.",
    report="https://github.com/hashicorp/terraform/commit/e97ae28441",
    versions={"terraform": ">=0.12,<1.3"},
    commands=on("import"),
    wrap=wrap,
    mends_errors=True,
)
