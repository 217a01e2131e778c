"""A plan's changes, from what `plan` or `show` printed.

Ids, map keys and messages are printed raw and can imitate any line. So every line that looks
like a change counts, as does the highest total: a false line can add an alarm, never hide one.
"""

import re
from typing import Any, NamedTuple

from tfshim.invocation.address import KEY
from tfshim.terraform import diagnostics
from tfshim.terraform.streams import Result

_TOTAL = r"(?m)^Plan: .*?\b(\d{1,9}) to destroy\b"
_HEADING = (
    r"  # (?P<address>\S.*?)(?P<deposed> \(deposed object \w+\))?(?P<tainted> is tainted, so)? "
    r"(?:will|must) be (?P<verb>created|destroyed|replaced)(?P<rest>, as requested| due to .*)?"
)
_FORCING = r" +[-+~] ([\w-]+) +(?:=.*|\{) # forces replacement"
_LEGACY_HEADING = (
    r"(?P<verb>  -|  \+|-/\+) (?P<address>[^\s.]+\.\S+)(?P<tainted> \(tainted\))?"
    r"(?P<deposed> \(deposed\))?(?P<rest> \(new resource required\))?"
)
_LEGACY_FORCING = r" {6}(?!id:)([\w-]+)[^:]*: .* \(forces new resource\)"
_ACTIONS = {"created": "create", "destroyed": "delete", "replaced": "replace"}
_ACTIONS |= {"  +": "create", "  -": "delete", "-/+": "replace"}
_MODULES = rf"(?:module\.[^.\[]+(?:{KEY})?\.)*+"


class Change(NamedTuple):
    address: str  # text: 0.11 allows names that later releases cannot parse
    action: str  # "create", "delete" or "replace"
    reason: str = ""  # as in the plan's JSON
    forcing: tuple[str, ...] = ()  # attribute names
    tainted: bool = False
    deposed: bool = False
    consequence: bool = False  # forced only by values that other changes make unknown
    previous: str = ""  # its address before a `moved` block

    @property
    def type(self) -> str:
        """The resource type, or "data"."""
        return re.sub("^" + _MODULES, "", self.address).partition(".")[0]


class Printed(NamedTuple):
    changes: list[Change]
    to_destroy: int | None  # None when no line gives the totals

    @property
    def destructions(self) -> list[Change]:
        return [change for change in self.changes if change.action != "create"]

    @property
    def complete(self) -> bool:
        return self.to_destroy is not None and len(self.destructions) >= self.to_destroy


def read(stdout: bytes, legacy: bool = False) -> Printed:
    text = diagnostics.plain(stdout)
    heading = re.compile(_LEGACY_HEADING if legacy else _HEADING)
    forcing = re.compile(_LEGACY_FORCING if legacy else _FORCING)
    changes: list[Change] = []
    for line in text.split("\n"):
        if found := heading.fullmatch(line):
            reason = "replace_by_request" if found["rest"] == ", as requested" else ""
            tainted, deposed = bool(found["tainted"]), bool(found["deposed"])
            action = _ACTIONS[found["verb"]]
            changes.append(Change(found["address"], action, reason, (), tainted, deposed))
        elif changes and "forces " in line and (found := forcing.fullmatch(line)):
            last = changes[-1]
            unknown = bool(
                re.search(r"(\(known after apply\)|<computed>|\}\") (# |\()forces", line)
            )
            changes[-1] = last._replace(
                forcing=tuple(dict.fromkeys((*last.forcing, found[1]))),
                consequence=unknown and (last.consequence or not last.forcing),
            )
    totals = list(map(int, re.findall(_TOTAL, text)))
    if re.search(r"(?m)^(No changes\. |Changes to Outputs:|This plan does nothing)", text):
        totals.append(0)
    return Printed([c for c in changes if c.type != "data"], max(totals, default=None))


def events(stdout: bytes) -> list[dict[str, Any]]:
    """The messages that a command printed under -json."""
    import json

    found = []
    for line in stdout.splitlines():
        try:
            found.append(json.loads(line))
        except (ValueError, RecursionError):
            continue
    return [event for event in found if isinstance(event, dict)]


def read_events(stdout: bytes) -> Printed:
    changes, total = [], None
    for event in events(stdout):
        match event:
            case {"type": "change_summary", "changes": {"remove": int(count)}}:
                total = count
            case {
                "type": "planned_change",
                "change": {
                    "action": "create" | "delete" | "replace" as action,
                    "resource": {"addr": str(place)},
                } as change,
            }:
                changes.append(Change(place, action, tainted=change.get("reason") == "tainted"))
    return Printed([c for c in changes if c.type != "data"], total)


def possible_moves(changes: list[Change]) -> list[str]:
    """The types of which one object goes and another comes."""
    gone = {c.type for c in changes if c.action == "delete" and not c.deposed}
    return sorted(gone.intersection(c.type for c in changes if c.action == "create"))


def errors(result: Result) -> list[str]:
    """The heading of each error that a command reported, whatever its exit status."""
    printed = diagnostics.errors(result.stderr) if b"Error" in result.stderr else []
    sent = events(result.stdout) if b'"@level":"error"' in result.stdout else []
    return [error.summary for error in printed] + [
        str(event.get("@message")) for event in sent if event.get("@level") == "error"
    ]
