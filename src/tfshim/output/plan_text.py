"""A plan's changes, from what `plan`, `apply` or `show` printed.

Ids, map keys and messages are printed raw and can imitate any line. So every line that looks
like a change counts, as does the highest total: a false line can add an alarm, never hide one.
"""

import itertools
import re
import zlib
from collections import defaultdict
from typing import Any

from tfshim.binary import Binary
from tfshim.capabilities import HCL2
from tfshim.invocation.address import KEY, QUOTED
from tfshim.libraries import json
from tfshim.output import diagnostics
from tfshim.output.streams import WholeLines
from tfshim.records import NamedTuple

_ADDRESS = rf'(?:[^\s"]|{QUOTED})++'
_HEADING = (
    rf"  # (?P<address>{_ADDRESS})(?: \(deposed object (?P<deposed>\w+)\))?"
    r"(?P<tainted> is tainted, so(?: it)?)? (?:will|must) be "
    r"(?P<verb>created|destroyed|replaced|updated in-place)(?P<rest>, as requested| due to .*)?"
)
_MOVING = rf"  # ({_ADDRESS}) has moved to ({_ADDRESS})"
_TRAIT = r' +[-+] (?:("?[^\s=]+) += )?+(?!\(|[\[{]$|null$|<<)(.+?),?(?: -> null)?'
# As text, or as the message of an event.
_PROGRESS = r'(?m)(?:^|"@message":")([^\s{]\S*(?:\[.*\])?)(?: \(.*\))?: '

_FORGETTING = (
    rf" +# ({_ADDRESS})(?: \(deposed object \w+\))? "
    r"(?:will no longer be managed|will be removed from|must be replaced.* not be destroyed)"
)
_ATTRIBUTE = r" {4}[ /+-]{2}[ ~+-] ([\w-]+) "  # of the resource itself, and not a nested one
# With -no-color, 0.11 does not indent the first heading.
_LEGACY_HEADING = (
    r"(?:  )?(?P<verb>-|\+|-/\+) (?P<address>[^\s.]+\.\S+)(?P<tainted> \(tainted\))?"
    r"(?P<deposed> \(deposed\))?(?P<rest> \(new resource required\))?"
)
_LEGACY_FORCING = r" {6}(?!id:)([\w-]+)[^:]*: .* \(forces new resource\)"
_ACTIONS = {"created": "create", "destroyed": "delete", "replaced": "replace"}
_ACTIONS |= {"+": "create", "-": "delete", "-/+": "replace", "updated in-place": "move"}
# The words after a heading, for each reason as the plan's JSON names it.
_REASONS = (
    (", as requested", "replace_by_request"),
    ("replace_triggered_by", "replace_by_triggers"),
    (", which is not in configuration", "delete_because_no_move_target"),
    ("(because module.", "delete_because_no_module"),
    ("is not in configuration", "delete_because_no_resource_config"),
    ("is out of range for count", "delete_because_count_index"),
    ("is not in for_each map", "delete_because_each_key"),
    ("(because resource ", "delete_because_wrong_repetition"),
    ("enabled is false", "delete_because_enabled_false"),
)
_NOTHING_TO_DESTROY = ("No changes. ", "Changes to Outputs:", "This plan does nothing")
_TELLING = (b"#", b"Plan:", b"No changes", b"Changes to Outputs", b"Refreshing")
_MODULES = rf"(?:module\.[^.\[]+(?:{KEY})?\.)*+"


Values = dict[str, Any]


class PlannedChange(NamedTuple):
    address: str  # text: 0.11 allows names that later releases cannot parse
    action: str  # "create", "delete", "replace", "forget" or "move"
    reason: str = ""  # as in the plan's JSON
    forcing: tuple[str, ...] = ()  # attribute names
    tainted: bool = False
    deposed: str = ""  # the key of a deposed object
    consequence: bool = False  # forced only by values that other changes make unknown
    previous: str = ""  # its address before a `moved` block
    traits: frozenset[int] = frozenset()  # hashes of the values of what is created or deleted
    values: Values | None = None  # the attributes of what is destroyed, once they are known
    provisioned: bool = False  # a provisioner may run when it is destroyed
    removed: bool = False  # a `removed` block names it

    @property
    def destroys(self) -> bool:
        return self.action in ("delete", "replace")

    @property
    def type(self) -> str:
        """The resource type, or "data"."""
        return re.sub("^" + _MODULES, "", self.address).partition(".")[0]


class PlanText:
    """Reads a plan while it is printed, and keeps none of its text."""

    def __init__(self, binary: Binary) -> None:
        self.feed = WholeLines(self._read)
        self.to_destroy: int | None = None  # None until a line gives the totals
        self.ids = 0  # a checksum of the refreshed objects' ids, in any order
        self._changes: list[PlannedChange] = []
        self._traits: set[int] | None = None  # those of the change that is being printed
        self._attribute = ""  # the one of its attributes that is being printed
        self._margin = binary.margin
        self._modern = not binary.lacks(HCL2)
        self._legacy = not binary.has(HCL2)

    @property
    def changes(self) -> list[PlannedChange]:
        """An update counts only if it also moves the object."""
        managed = (change for change in self._changes if change.type != "data")
        return [change for change in managed if change.previous or change.action != "move"]

    @property
    def updates(self) -> list[PlannedChange]:
        """What is updated in place. A line that only imitates one cannot add what is taken away."""
        taken = {c.address for c in self._changes if c.action != "move" and not c.deposed}
        return [c for c in self._changes if c.action == "move" and c.address not in taken]

    @property
    def complete(self) -> bool:
        named = sum(change.destroys for change in self._changes)
        return self.to_destroy is not None and named >= self.to_destroy

    def _read(self, lines: bytes) -> None:
        if not (self._legacy or self._traits is not None or any(map(lines.__contains__, _TELLING))):
            return  # most of a long log is passed over at once
        for line in diagnostics.uncoloured(lines).split("\n"):
            line = line[self._margin :]
            if found := self._heading(line):
                marks = bool(found["tainted"]), found["deposed"] or ""
                action, reason = _ACTIONS[found["verb"]], _reason(found["rest"] or "")
                self._changes.append(PlannedChange(found["address"], action, reason, (), *marks))
                self._traits = set() if self._modern and action != "move" else None
            elif self._traits is not None and line.startswith(("     ", "    }")):
                self._read_the_body(self._traits, line)
            elif " has moved to " in line and (found := re.fullmatch(_MOVING, line)):
                self._changes.append(PlannedChange(found[2], "move", previous=found[1]))
            elif " not be destroyed" in line and (found := re.match(_FORGETTING, line)):
                self._changes.append(PlannedChange(found[1], "forget"))
            elif line.startswith("Plan: ") and (found := re.search(r"(\d{1,9}) to destroy", line)):
                self.to_destroy = max(self.to_destroy or 0, int(found[1]))
                self._traits = None
            elif line.startswith(_NOTHING_TO_DESTROY):
                self.to_destroy = self.to_destroy or 0
            elif ": Refreshing state... " in line:
                self.ids += zlib.crc32(line.encode())
            elif self._changes and ("forces " in line or line.startswith("  # (")):
                self._changes[-1] = _described(self._changes[-1], line)

    def _read_the_body(self, traits: set[int], line: str) -> None:
        change = self._changes[-1]
        if line == "    }":
            self._changes[-1], self._traits = change._replace(traits=frozenset(traits)), None
        elif change.action == "replace":
            if found := re.match(_ATTRIBUTE, line):
                self._attribute = found[1]
            if line.endswith("# forces replacement"):
                self._changes[-1] = _forced(change, self._attribute, line)
        elif found := re.fullmatch(_TRAIT, line):
            traits.add(hash(found.groups()))

    def read_events(self, stdout: bytes) -> None:
        """Take the plan from what `plan -json` announced."""
        for line in re.findall(rb'(?m)^\{.*"type":"(?:planned_change|change_summary)".*', stdout):
            try:
                event = json.loads(line)
                if "changes" in event:
                    self.to_destroy = int(event["changes"]["remove"])
                elif change := _announced(event["change"]):
                    self._changes.append(change)
            except (ValueError, RecursionError, KeyError, TypeError):
                continue

    def _heading(self, line: str) -> re.Match[str] | None:
        if line.startswith("  # "):
            return re.fullmatch(_HEADING, line) if self._modern else None
        return re.fullmatch(_LEGACY_HEADING, line) if self._legacy else None


def _reason(words: str) -> str:
    return next((reason for phrase, reason in _REASONS if phrase in words), "") if words else ""


def _described(change: PlannedChange, line: str) -> PlannedChange:
    """Add what a line below the heading says. Nothing that it says can excuse the change."""
    if found := re.match(rf"  # \((?:moved from|because(?= .* was moved to )) ({_ADDRESS})", line):
        change = change._replace(previous=change.previous or found[1].removesuffix(")"))
    if line.startswith("  # (because ") and change.action == "delete":
        return change._replace(reason=_reason(line))
    found = re.fullmatch(_LEGACY_FORCING, line)
    return _forced(change, found[1], line) if found else change


def _forced(change: PlannedChange, attribute: str, line: str) -> PlannedChange:
    unknown = bool(re.search(r"(\(known after apply\)|<computed>|\}\") (# |\()forces", line))
    return change._replace(
        forcing=tuple(dict.fromkeys((*change.forcing, attribute))),
        consequence=unknown and (change.consequence or not change.forcing),
    )


def _announced(change: Values) -> PlannedChange | None:
    action = {"remove": "forget", "update": "move"}.get(change["action"], str(change["action"]))
    reason = str(change.get("reason", ""))
    previous = str(change["previous_resource"]["addr"]) if "previous_resource" in change else ""
    if action not in ("create", "delete", "replace", "forget", "move"):
        return None
    return PlannedChange(
        str(change["resource"]["addr"]),
        action,
        {"requested": "replace_by_request"}.get(reason, reason),
        tainted=reason == "tainted",
        previous=previous,
    )


def read(stdout: bytes, binary: Binary, events: bool = False) -> PlanText:
    text = PlanText(binary)
    if events:
        text.read_events(stdout)
    else:
        text.feed(stdout + b"\n")
    return text


def destroyed(lines: bytes) -> list[str]:
    """The addresses whose destruction these lines of an apply's log report."""
    return _reported(lines, "Destruction complete after ")


def begun_updates(log: bytes) -> list[str]:
    return _reported(log, "Modifying...")


def unfinished_creations(log: bytes) -> list[str]:
    finished = set(_reported(log, "Creation complete after "))
    return [name for name in _reported(log, "Creating...") if name not in finished]


def _reported(lines: bytes, step: str) -> list[str]:
    if step.encode() not in lines:
        return []
    names = re.findall(_PROGRESS + re.escape(step), text := diagnostics.uncoloured(lines))
    return [name.replace('\\"', '"') for name in names] if '"@message"' in text else names


def possible_moves(changes: list[PlannedChange]) -> list[tuple[PlannedChange, PlannedChange]]:
    """Each object that goes, with one of its type that comes and has no value that it lacks."""
    coming = defaultdict[str, dict[frozenset[int], PlannedChange]](dict)
    for change in (change for change in changes if change.action == "create"):
        coming[change.type][change.traits] = change
    going = (change for change in changes if change.action == "delete" and not change.deposed)
    pairs = (
        (old, next((new for traits, new in coming[old.type].items() if traits <= old.traits), None))
        for old in itertools.islice(going, 500)  # the search is quadratic, and one pair will do
    )
    return [(old, new) for old, new in pairs if new]
