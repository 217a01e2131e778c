"""What the shim does with a row: mend, refuse on its trigger, explain its error, or list."""

import functools

from tfshim.binary import TERRAFORM, TOFU
from tfshim.configuration import features
from tfshim.faults import Fault, crashes, losses, wrong_results
from tfshim.fixes import (
    CRASH,
    ISSUES,
    KNOWN_FAULTS,
    LOSES_STATE,
    WRONG_RESULT,
    Call,
    Fix,
    Result,
    Run,
    on,
)
from tfshim.guard import approval

# These stay at the speed of a plain start, or need the terminal for themselves.
_UNWATCHED = ("fmt", "version", "console", "login", "output", "state list", "workspace show")


def _advice(row: Fault, call: Call) -> str:
    fixed = FIXES[row.id].gone_in(call.binary)
    way_out = f"It is gone in {fixed}." if fixed else "No release mends it yet."
    return " ".join(filter(None, (row.summary, row.instead, way_out)))


def _strikes(row: Fault, call: Call) -> str:
    if not (row.trigger and _features(call).meet(row.needs) and (found := row.trigger(call))):
        return ""
    return f"a known fault of {call.binary} would strike here ({found}). {_advice(row, call)}"


@functools.lru_cache(maxsize=1)  # the rows of one command read the same files in turn
def _features(call: Call) -> "features.Features":
    return features.Features(call, stored=features.OF_A_STATE)


def ahead(call: Call) -> str:
    """What an apply would be refused for. A row that a plan wakes has spoken for itself."""
    rows = (row for rows in ROWS.values() for row in rows if row.trigger)
    later = (r for r in rows if {"apply", "plan"} & FIXES[r.id].commands.keys() == {"apply"})
    own = (r for r in later if FIXES[r.id].covers(call.binary) and call.settings.enables(r.id))
    return next(filter(None, (_strikes(row, call) for row in own)), "")


def _refuse(row: Fault, call: Call) -> None:
    if reason := _strikes(row, call):
        approval.demand(call, row.id, reason, [reason])


def _wrap(row: Fault, call: Call, run: Run) -> Result:
    assert row.mend
    result, done = row.mend(call, run)
    return (
        result.with_note(row.id, f"a known fault of {call.binary}: {row.summary} {done}")
        if done
        else result
    )


def _explain(row: Fault, call: Call, result: Result) -> str | None:
    found = result.search(row.error) and _features(call).meet(row.needs)
    return f"this is a known fault of {call.binary}. {_advice(row, call)}" if found else None


def _commands(row: Fault) -> dict[str, tuple[str, ...]]:
    flags = [need[5:] for need in row.needs if need.startswith("flag:") and "|" not in need]
    commands = row.commands.split(", ") if row.error or row.trigger or row.mend else []
    if row.trigger and not flags:  # looking for it would slow every plan; see `foresight`
        commands = [command for command in commands if command not in ("plan", "validate")]
    elif not (row.trigger or row.mend):
        commands = [command for command in commands if command not in _UNWATCHED]
    return on(*commands, only_with=tuple(flags[:1]))


def _fix(harm: str, row: Fault) -> Fix:
    spans = {TERRAFORM: row.terraform, TOFU: row.tofu}
    return Fix(
        id=row.id,
        kind=KNOWN_FAULTS,
        summary=row.summary,
        fault=row.instead,
        report=ISSUES + row.report if row.report.isdigit() else row.report,
        versions={product: span for product, span in spans.items() if span is not None},
        commands=_commands(row),
        refuse=functools.partial(_refuse, row) if row.trigger else None,
        wrap=functools.partial(_wrap, row) if row.mend else None,
        explain=functools.partial(_explain, row) if row.error and not row.mend else None,
        only_on_failure=not (row.trigger or row.mend),
        harm=harm,
        needs=row.needs,
        tested="live" if row.live else "source",
    )


ROWS = {LOSES_STATE: losses.ROWS, WRONG_RESULT: wrong_results.ROWS, CRASH: crashes.ROWS}
FIXES = {row.id: _fix(harm, row) for harm, rows in ROWS.items() for row in rows}
