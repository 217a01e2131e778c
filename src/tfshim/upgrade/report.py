"""A rehearsal as text and as JSON. Neither holds a value from state, variables or a backend."""

import difflib
import os
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from tfshim import files, notes
from tfshim.configuration import config
from tfshim.state import localfile
from tfshim.upgrade import old_state
from tfshim.upgrade.masking import masked
from tfshim.upgrade.mending import MARK
from tfshim.upgrade.proof import Difference, Proof
from tfshim.upgrade.walk import Rehearsal
from tfshim.upgrade.work import Work

FORMAT = 1
_VERBS = {"create": "created", "update": "changed", "replace": "replaced", "delete": "destroyed"}


def diff(path: str, old: bytes, new: bytes | None, is_variables: bool) -> str:
    name = os.path.relpath(path)
    before, after = (masked(path, files.decode(data or b"")).splitlines() for data in (old, new))
    source, target = (name if there else os.devnull for there in (old, new is not None))
    context = 0 if is_variables else 2
    lines = list(difflib.unified_diff(before, after, source, target, n=context, lineterm=""))
    if not lines:
        return f"--- {name}\n+++ {name}\n@@ the encoding, or lines that are not shown @@"
    if is_variables:
        lines[2:] = (f"{line} (values are not shown)" for line in lines if line.startswith("@@"))
    return "\n".join(lines)


def _diffs(found: Rehearsal) -> dict[str, str]:
    return {
        path: diff(
            path,
            localfile.read(path),
            new,
            not (path.endswith(config.SUFFIXES) or path in found.pins),
        )
        for path, new in found.changes.items()
    }


def _remarks(found: Rehearsal) -> list[str]:
    remarks = [remark for each in found.proofs for remark in each.remarks]
    marks = [
        Work("", file=path, line=number).place
        for path, text in (found.stack.texts if found.stack else {}).items()
        for number, line in enumerate(text.split("\n"), 1)
        if MARK in line
    ]
    if marks:
        remarks.append(
            f"0.12upgrade left a {MARK} comment to read and remove at {notes.listed(marks, 10)}."
        )
    if found.proofs and all(each.workspace.is_empty for each in found.proofs):
        remarks.append(
            "No state was found, so nothing was planned. If this stack is deployed, run `terraform "
            "init` with its backend, or name its state after `--`, as in `-- -state=FILE`."
        )
    if found.others:
        names = notes.listed(map(os.path.relpath, found.others), 20)
        remarks.append(f"Changed files are used by {names} too, so --write needs an approval.")
    return list(dict.fromkeys(remarks))


def going_back(found: Rehearsal) -> str:
    if not (due := [each.workspace for each in found.due]):
        return ""
    if not found.call.settings.history_days:
        return "Going back: history_days is 0, so no backup of the states is kept. Make your own."
    if not any(old_state.is_one_way(workspace, found.pulls.usual) for workspace in due):
        return "Going back: `tfshim undo` gives the states back, until one of them changes."
    return (
        "Going back: the old release can neither read nor push over an upgraded remote state, so "
        "`tfshim undo` cannot take this back. Restore the backend's own earlier version, or put "
        f"the backup from `tfshim history` in its place with {due[0].store.location}'s own tools."
    )


def _standing(proof: Proof) -> str:
    if proof.workspace.is_empty:
        return "has no state to upgrade"
    if proof.differences:
        count = len({difference.address for difference in proof.differences})
        return f"not proved: {notes.counted(count, 'difference')}"
    if not proof.planned:
        return "not proved: " + ("the plan fails" if proof.work else "not planned")
    if count := len(proof.planned.changes):
        return f"proved: {notes.counted(count, 'change')}, which the old release plans too"
    return "proved: no changes"


def _edit(difference: Difference) -> str:
    cause = difference.cause
    if cause.new:
        return f"To keep the old value, write `{cause.new}` for `{cause.old}`."
    return cause.advice


def _as_work(difference: Difference) -> Work:
    address, action, attribute, cause, follows = difference
    problem = f"{address} would be {_VERBS.get(action, 'forgotten')}"
    if attribute:
        problem += f", as {attribute} " + ("follows from another change" if follows else "differs")
    if cause.name:
        problem += f". The cause is {cause.name}"
    return Work(problem, _edit(difference)).at(cause.spot)


def lines(found: Rehearsal) -> Iterator[str]:
    if diffs := _diffs(found):
        yield from (*diffs.values(), "")
    yield f"From {found.start or 'an unknown release'} to {found.call.binary}"
    width = max((len(each.workspace.name) for each in found.proofs), default=0)
    for each in found.proofs:
        yield f"  {each.workspace.name:<{width}}  {_standing(each)}"
    left = defaultdict[Work, list[str]](list, {item: [] for item in found.work})
    for each in found.proofs:
        first = sorted(each.differences, key=lambda difference: difference.follows)
        for item in (*each.work, *map(_as_work, first)):
            left[item].append(each.workspace.name)
    if left:
        yield "\nLeft for you" + " (the lines are those of the ported files)" * bool(diffs) + ":"
    for item, names in left.items():
        where = f" (in {notes.listed(names)})" if names and len(found.proofs) > 1 else ""
        yield f"  {item._replace(advice='', problem=item.problem + where)}"
        yield from [f"    {item.advice}"] * bool(item.advice)
    if closing := [*_remarks(found), *filter(None, [going_back(found)])]:
        yield from ("", *closing)


def as_json(found: Rehearsal) -> dict[str, Any]:
    def place(item: Work) -> dict[str, Any]:
        return {
            "file": os.path.relpath(item.file) if item.file else None,
            "line": item.line or None,
        }

    def work(items: Any) -> list[dict[str, Any]]:
        return [{"problem": i.problem, "advice": i.advice or None} | place(i) for i in items]

    def difference(each: Difference) -> dict[str, Any]:
        return {
            "address": each.address,
            "action": each.action,
            "attribute": each.attribute or None,
            **place(_as_work(each)),
            "cause": each.cause.name or None,
            "follows": each.follows,
            "edit": {"old": each.cause.old, "new": each.cause.new} if each.cause.new else None,
            "advice": _edit(each) or None,
        }

    start, target = found.start, found.call.binary
    return {
        "format": FORMAT,
        "from": start and {"product": start.product, "version": start.version},
        "to": {"product": target.product, "version": target.version},
        "proved": found.proved,
        "files": [{"path": os.path.relpath(p), "diff": text} for p, text in _diffs(found).items()],
        "work": work(found.work),
        "workspaces": [
            {
                "name": each.workspace.name,
                "proved": each.holds,
                "empty": each.workspace.is_empty,
                "changes": each.planned and len(each.planned.changes),
                "differences": list(map(difference, each.differences)),
                "work": work(each.work),
            }
            for each in found.proofs
        ],
        "remarks": _remarks(found),
        "going_back": going_back(found) or None,
    }
