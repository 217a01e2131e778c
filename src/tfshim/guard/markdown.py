"""A verdict for a pull request or a job summary."""

import os
import re
from contextlib import suppress

from tfshim import notes, terragrunt
from tfshim.guard import report
from tfshim.guard.assessment import Assessment
from tfshim.process.call import Call

MOST_ROWS = 100  # a comment on GitHub takes 65,536 characters


def verdict(call: Call, judged: Assessment) -> str:
    rows = report.objections(judged)
    lines = [f"### tfshim: {report.outcome(judged)}", ""]
    if rows:
        lines += [f"Workspace {_escaped(call.workspace)}, in {_escaped(_place(call))}.", ""]
        lines += ["| Action | Object | Cause | Why it matters |", "|---|---|---|---|"]
    for change, matter in rows[:MOST_ROWS]:
        cells = (change.action, report.shown(change), report.cause(change), matter)
        lines.append(f"| {' | '.join(map(_escaped, cells))} |")
    if rows[MOST_ROWS:]:
        lines += ["", f"And {notes.counted(len(rows) - MOST_ROWS, 'more object')}."]
    if judged.verdict.protected:
        lines += ["", report.PROTECTED]
    elif judged.refused and judged.code and judged.code.wanted:
        lines += ["", "To approve exactly this, commit this line in `.tfshim.toml`:", ""]
        lines += ["```toml", f'approve = ["{judged.code.wanted}"]', "```"]
    return "\n".join(lines).rstrip() + "\n"


def add_to_the_job_summary(call: Call, judged: Assessment) -> None:
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        with suppress(OSError), open(path, "ab") as summary:
            summary.write(f"\n{verdict(call, judged)}\n".encode(errors="backslashreplace"))


def _place(call: Call) -> str:
    top = os.environ.get("GITHUB_WORKSPACE", "")
    directory = terragrunt.unit_of(call.directory) or call.directory
    inside = top and directory.startswith(os.path.join(top, ""))
    return os.path.relpath(directory, top) if inside else os.path.basename(directory)


def _escaped(text: str) -> str:
    """A key is anybody's text. It must not end a cell, make a link or notify a person."""
    text = re.sub(r"[\\`*\[\]|~$!]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"[@#](?=\w)|:(?=//)|(?<=www)\.", r"\g<0>&#8203;", " ".join(text.splitlines()))
