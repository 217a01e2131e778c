"""What the shim does with a row: refuse on its trigger, explain its error, or only list it."""

import functools

from tfshim.binary import TERRAFORM, TOFU
from tfshim.configuration import features
from tfshim.faults import Fault, crashes, losses, wrong_results
from tfshim.fixes import CRASH, KNOWN_FAULTS, LOSES_STATE, WRONG_RESULT, Call, Fix, Result, on
from tfshim.guard import approval

_ISSUES = "https://github.com/hashicorp/terraform/issues/"
# These stay at the speed of a plain start, or need the terminal for themselves.
_UNWATCHED = ("fmt", "version", "console", "login", "output", "state list", "workspace show")


def _advice(row: Fault, call: Call) -> str:
    fixed = FIXES[row.id].gone_in(call.binary)
    way_out = (
        f"It is gone in {fixed}: `tfshim pin {fixed}`." if fixed else "No release mends it yet."
    )
    return " ".join(filter(None, (row.summary, row.instead, way_out)))


def _refuse(row: Fault, call: Call) -> None:
    if features.Features(call).meet(row.needs):
        reason = f"this would meet a known fault of {call.binary}. {_advice(row, call)}"
        approval.demand(call, row.id, reason, [call.binary.version])


def _explain(row: Fault, call: Call, result: Result) -> str | None:
    found = result.search(row.error)
    return f"this is a known fault of {call.binary}. {_advice(row, call)}" if found else None


def _fix(harm: str, row: Fault) -> Fix:
    commands = row.commands.split(", ") if row.error or row.refuses else []
    flags = [need.removeprefix("flag:") for need in row.needs if need.startswith("flag:")]
    spans = {TERRAFORM: row.terraform, TOFU: row.tofu}
    return Fix(
        id=row.id,
        kind=KNOWN_FAULTS,
        summary=row.summary,
        fault=row.instead,
        report=_ISSUES + row.report if row.report.isdigit() else row.report,
        versions={product: span for product, span in spans.items() if span is not None},
        commands=on(
            *(command for command in commands if row.refuses or command not in _UNWATCHED),
            only_with=tuple(flag for flag in flags[:1] if "|" not in flag),
        ),
        refuse=functools.partial(_refuse, row) if row.refuses else None,
        explain=functools.partial(_explain, row) if row.error else None,
        only_on_failure=not row.refuses,
        harm=harm,
        needs=row.needs,
        tested="live" if row.live else "source",
    )


ROWS = {LOSES_STATE: losses.ROWS, WRONG_RESULT: wrong_results.ROWS, CRASH: crashes.ROWS}
FIXES = {row.id: _fix(harm, row) for harm, rows in ROWS.items() for row in rows}
