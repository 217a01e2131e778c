"""The approval code of a destruction. It stands for the very objects, and can be spent once.

Of its twelve digits, four stand for the state, three for the first object and five for the whole
set. So `doctor` can tell that a code's objects are gone, and a plan's JSON, which does not name
its state, still has a code.
"""

import itertools
import os
import re
from contextlib import suppress

from tfshim import files, settings
from tfshim.capabilities import PLANS_TELL_WHAT_FORCES
from tfshim.errors import ShimError
from tfshim.guard import plan_json
from tfshim.guard.reading import Reading
from tfshim.libraries import hashlib, json
from tfshim.output.plan_text import PlannedChange, Values
from tfshim.process.call import Call
from tfshim.records import NamedTuple
from tfshim.state import compare
from tfshim.state.document import State

FORMAT = 1  # of the record of a spent code
# An object can be made again with the same id, so each time it is destroyed takes another code.
GENERATIONS = 8
# The attributes that tell an object from its successor, and that a refresh leaves alone.
_IDENTIFYING = re.compile(
    r"(.*_)?(id|arn|uid|uuid|name|identifier|key|zone|location)|self_link|result|engine"
    r"|cidr_block|sku|creat(e|ed|ion)_(at|date|time|timestamp)"
)
_CHANGING = re.compile(r"(latest|last|current|pending)_.*|.*version_id|display_name")


class Code(NamedTuple):
    wanted: str = ""  # empty if nothing tells which objects these are
    given: str = ""  # the one among the approvals that fits
    record: str = ""  # the file that will say that it is spent
    serial: int = 0

    def spend(self) -> None:
        with suppress(OSError):  # a home that cannot be written must not cut an apply short
            files.private_directory(os.path.dirname(self.record))
            files.publish(
                self.record, json.dumps({"format": FORMAT, "serial": self.serial}).encode()
            )


def of(call: Call, found: Reading, changes: list[PlannedChange]) -> Code:
    known = all(change.values is not None or change.deposed for change in changes)
    if not (known or found.ids):
        return Code()
    changes = sorted(changes, key=lambda change: (change.address, change.deposed))
    facts = [(c.address, c.deposed, c.action, _identity(c.values or {})) for c in changes]
    head, first = _head(found.workspace, found.lineage), _witness(changes[0].values or {})

    def unspent(causes: list[object]) -> list[str]:
        subject = _digest(64, found.workspace, facts, causes, 0 if known else found.ids)
        every = (first + _digest(5, subject, generation) for generation in itertools.count())
        free = (tail for tail in every if not _is_spent(call, head + tail, found.serial))
        return list(itertools.islice(free, GENERATIONS))

    # A successor often has the same id, but no longer the values that forced the replacement.
    # Not every form of a plan names those, so the code without them has to fit as well.
    told = not call.binary.lacks(PLANS_TELL_WHAT_FORCES)
    causes = [_cause(change) for change in changes if told and change.forcing]
    # Nothing tells one taint from the next but the moment, and no review has to wait for it.
    causes += [found.serial] if found.lineage and any(c.tainted for c in changes) else []
    tails = unspent(causes) + unspent([])
    heads = (head, _head(found.workspace, ""))
    for code in call.settings.approvals():
        if code[4:] in tails and (code[:4] in heads or not found.lineage):
            return Code(head + tails[0], code, _record(call, head + code[4:]), found.serial)
    return Code(head + tails[0])


def spent(call: Call, state: State) -> list[str]:
    """The codes in the project's files that were for this state, and can approve nothing now."""
    head = _head(call.workspace, state.lineage)
    if not (state.lineage and call.settings.approve):
        return []
    # A code from a plan's JSON names no state, so only this directory's own file tells whose it is.
    own_file, stateless = settings.own_approvals(call.directory), _head(call.workspace, "")
    alive = {_witness(found.values) for found in compare.instances(state).values()}
    return [
        code
        for code in dict.fromkeys(call.settings.approve)
        if re.fullmatch("[0-9a-f]{12}", code)
        and (
            _is_spent(call, head + code[4:], state.serial)
            or (
                code[4:7] not in alive and code[:4] in (head, stateless if code in own_file else "")
            )
        )
    ]


def _is_spent(call: Call, code: str, serial: int) -> bool:
    """A state that has not been written since the approval still has the very same objects."""
    if not os.path.exists(path := _record(call, code)):
        return False
    try:
        return bool(serial > json.loads(files.read_text(path))["serial"])
    except (ShimError, ValueError, KeyError, TypeError):
        return True


def _record(call: Call, code: str) -> str:
    return call.settings.data_directory("spent", code)


def _identity(values: Values) -> list[tuple[str, str]]:
    metadata = values.get("metadata")  # Kubernetes keeps an object's uid there
    if isinstance(metadata, list) and metadata and isinstance(metadata[0], dict):
        values = values | {"uid": metadata[0].get("uid")}
    texts = sorted((name, text) for name, text in values.items() if text and isinstance(text, str))
    stable = (item for item in texts if not _CHANGING.fullmatch(item[0]))
    return [item for item in stable if _IDENTIFYING.fullmatch(item[0])] or texts


def _cause(change: PlannedChange) -> object:
    values = change.values or {}
    return [
        (name, sorted(plan_json.leaves(name, values.get(name)))) for name in sorted(change.forcing)
    ]


def _head(workspace: str, lineage: str) -> str:
    return _digest(4, workspace, lineage)


def _witness(values: Values) -> str:
    return _digest(3, _identity(values))


def _digest(digits: int, *subject: object) -> str:
    return hashlib.sha256(ascii(subject).encode()).hexdigest()[:digits]
