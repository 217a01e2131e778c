"""The words of a refusal. They name attributes, never their values."""

import json
import re
import textwrap
from collections import defaultdict

from tfshim import notes
from tfshim.guard import approval, labels, patterns
from tfshim.guard.assessment import Assessment
from tfshim.guard.verdict import MOST, Judged, Verdict
from tfshim.invocation import address
from tfshim.output.plan_text import PlannedChange, possible_moves

ONE_A_LINE = 30
MOST_ALLOW_LINES = 20
APPLY = "this unattended apply"
PROTECTED = (
    "No approval code lifts `protect`. To go on, remove the pattern. "
    "For a rename, add one for the new address."
)
_MATTERS = (
    labels.DATA | labels.SHARED | {MOST: "It is part of a plan that destroys most of the state"}
)
_REASONS = {
    "delete_because_no_resource_config": "its block is gone",
    "delete_because_no_module": "its module is gone",
    "delete_because_count_index": "its index is beyond count",
    "delete_because_each_key": "its key is gone from for_each",
    "delete_because_wrong_repetition": "count or for_each came or went",
    "delete_because_no_move_target": "it was moved to a block that does not exist",
    "delete_because_enabled_false": "it is no longer enabled",
    "replace_by_triggers": "replace_triggered_by fired",
    "replace_by_request": "-replace names it",
}


def cause(change: PlannedChange) -> str:
    if change.action == "move":
        return f"no pattern would protect it at {shown(change._replace(previous=''))}"
    if change.action == "forget":
        return "it would leave the state"
    if change.forcing:
        waits = ", which another change makes unknown" if change.consequence else ""
        return f"forced by {notes.listed(change.forcing)}{waits}"
    if change.tainted or change.deposed:
        return "it is tainted" if change.tainted else "it is deposed"
    # A destroy gives no reason, and neither does an old release.
    gone = "this is a destroy, or its block or key is gone"
    return _REASONS.get(
        change.reason, gone if change.action == "delete" else "it cannot be updated"
    )


def _listing(items: Judged) -> str:
    """Each address with what happens to it and why. Causes come before their consequences."""
    items = sorted(items, key=lambda item: item[0].consequence)
    if len(items) <= ONE_A_LINE:
        width = min(60, max(len(shown(change)) for change, _ in items))
        return "\n".join(f"  {c.action:<8}{shown(c):<{width}}  {reason}" for c, reason in items)
    groups: dict[tuple[str, str], list[PlannedChange]] = defaultdict(list)
    for change, reason in items:
        groups[change.action, reason].append(change)
    return "\n".join(
        f"  {action} {len(changes)}: {reason}\n{_packed(changes)}"
        for (action, reason), changes in groups.items()
    )


def shown(change: PlannedChange) -> str:
    """On 0.11 an "address" can come from a map's key, control characters and all."""
    name = (change.action == "move" and change.previous) or change.address
    return name if name.isprintable() else ascii(name)


def _split_key(change: PlannedChange) -> tuple[str, str]:
    found = re.fullmatch(rf"(.*?)({address.KEY})?", shown(change))
    assert found
    return found[1], found[2] or ""


def _by_resource(changes: list[PlannedChange]) -> dict[str, list[str]]:
    keys = defaultdict(list)
    for resource, key in map(_split_key, changes):
        keys[resource].append(key)
    return keys


def _packed(changes: list[PlannedChange]) -> str:
    words = [resource + " ".join(keys) for resource, keys in _by_resource(changes).items()]
    indent = {"initial_indent": "    ", "subsequent_indent": "    "}
    return textwrap.fill(
        "  ".join(words),
        100,
        break_long_words=False,
        break_on_hyphens=False,
        **indent,  # type: ignore[arg-type]
    )


def protected(verdict: Verdict) -> Judged:
    return [(change, f"It is protected by {pattern}") for change, pattern in verdict.protected]


def surprises(verdict: Verdict) -> Judged:
    return [(change, _MATTERS[label]) for change, label in verdict.surprises]


def objections(judged: Assessment) -> Judged:
    """Each object with why it matters."""
    return protected(judged.verdict) + surprises(judged.verdict)


def outcome(judged: Assessment) -> str:
    count = notes.counted(len(objections(judged)), "object")
    if judged.refused:
        return f"an unattended apply of this plan would be refused, for {count}"
    if judged.code and judged.approved:
        return f"the code {judged.code.given} approves destroying {count}"
    if judged.verdict.surprises:
        return f'this plan destroys {count}, and guard is only "warn"'
    return "this plan passes the guard"


def _grouped(judged: Assessment) -> str:
    groups = defaultdict[str, Judged](list)
    for change, matter in objections(judged):
        groups[matter].append((change, cause(change)))
    return "".join(f"\n{matter}:\n{_listing(items)}\n" for matter, items in groups.items())


def findings(judged: Assessment, subject: str) -> str:
    if found := judged.verdict.protected:
        verb = "destroy" if all(change.destroys for change, _ in found) else "give up"
        count = notes.counted(len(found), "protected object")
        return f"this would {verb} {count}:\n{_grouped(judged)}"
    count = notes.counted(len(judged.verdict.surprises), "object")
    return f"{subject} would destroy {count}:\n{_grouped(judged)}"


def refusal(judged: Assessment) -> str:
    advice = _advice(judged, "To go on all the same, run it again with")
    hint = _rename(judged) or _shift(judged)
    return f"{findings(judged, APPLY)}{hint}\nNothing was changed. {advice}"


def foreseen(judged: Assessment, with_rename: bool = True) -> str:
    """The verdict before there is an apply."""
    said = outcome(judged) + (f":\n{_grouped(judged)}" if objections(judged) else ".")
    if not judged.refused:
        return said.rstrip()
    hint = _rename(judged) * with_rename or _shift(judged)
    return f"{said}{hint}\n{_advice(judged, 'To approve it, apply with')}"


def _rename(judged: Assessment) -> str:
    """Only where the values that the plan shows bear it out."""
    doomed = {change.address for change, _ in objections(judged)}
    pairs = possible_moves(judged.changes)
    if any(old.address in doomed and new.traits for old, new in pairs):
        return "\nThis looks like a rename. `tfshim moves` keeps the objects.\n"
    return ""


def _shift(judged: Assessment) -> str:
    doomed = {change.address for change, _ in objections(judged)}
    counted = [
        c
        for c in judged.changes
        if c.destroys and not c.deposed and re.search(r"\[\d+\]", c.address)
    ]
    replaced, deleted = (
        {
            patterns.without_keys(c.address)
            for c in counted
            if c.action == action and c.address in doomed
        }
        for action in ("replace", "delete")
    )
    if replaced & deleted:
        return "\nIf an item left a counted list, `tfshim moves` keeps the ones after it.\n"
    return ""


def _advice(judged: Assessment, lead: str) -> str:
    if judged.verdict.protected:
        return PROTECTED
    for_good = _allow_lines([change for change, _ in judged.verdict.surprises])
    if not (judged.code and (code := judged.code.wanted)):
        return f"There is no code for it, as the state cannot be read.\n{for_good}"
    reviewed = (
        f'Or commit this line to a .tfshim.toml, to have it reviewed:\n  approve = ["{code}"]'
    )
    return f"{approval.how_to_approve(code, lead)}\n{reviewed}\n{for_good}"


def _allow_lines(found: list[PlannedChange]) -> str:
    """A key that is deleted does not come again, so the line names its resource."""
    few = len(found) <= MOST_ALLOW_LINES
    exact = (
        shown(c) if few and c.action == "replace" else patterns.without_keys(shown(c))
        for c in found
    )
    unique = dict.fromkeys(exact)
    names = [n for n in unique if n == (whole := patterns.without_keys(n)) or whole not in unique]
    lines = [f"    {_toml(name)}," for name in names[:MOST_ALLOW_LINES]]
    if len(names) > MOST_ALLOW_LINES:
        lines.append(f"    # and {len(names) - MOST_ALLOW_LINES} more; * matches any text")
    return "\n".join(
        ["To allow it for good, commit this in .tfshim.toml:", "  allow = [", *lines, "  ]"]
    )


def _toml(text: str) -> str:
    return f"'{text}'" if '"' in text and "'" not in text else json.dumps(text, ensure_ascii=False)
