"""What a plan does: from its printed text, from a saved plan, or from that plan's JSON."""

import os

from tfshim import ask, cache, files
from tfshim.binary import terraform
from tfshim.capabilities import EXPLAINS_EVERY_DELETION, HCL2, PLANS_TELL_THEIR_MODE
from tfshim.errors import ShimError
from tfshim.guard import labels, plan_json
from tfshim.guard.declarations import Declarations
from tfshim.guard.verdict import MANY, Request
from tfshim.invocation import address
from tfshim.libraries import msgspec
from tfshim.output import plan_text
from tfshim.output.plan_text import PlannedChange, PlanText
from tfshim.plans import plan, planfile
from tfshim.process.call import Call
from tfshim.records import NamedTuple
from tfshim.state import compare, stores


class Unreadable(ShimError):
    pass


class Reading(NamedTuple):
    changes: list[PlannedChange]
    declarations: Declarations
    request: Request
    workspace: str
    ids: int = 0  # a checksum of the objects' ids, where the plan printed them
    # The rest is about the state, and takes a look at it or at the plan's JSON.
    size: int = 0
    lineage: str = ""
    serial: int = 0


def requested(call: Call) -> Request:
    def addresses(name: str) -> list[str]:
        return [str(address.parse(given) or given) for given in call.invocation.values(name)]

    targets = addresses("-target")
    for path in call.invocation.values("-target-file") if call.destroys else ():
        targets += map(str.strip, files.read_text(call.path(path)).splitlines())
    if not call.destroys:
        return Request(replacing=addresses("-replace"))
    return Request(everything=not targets, targets=list(filter(None, targets)))


def printed(call: Call, text: PlanText) -> Reading:
    if not text.complete:
        raise Unreadable("cannot tell what this plan destroys")
    changes, declarations = text.changes, Declarations(call)
    if not call.binary.has(HCL2):
        # 0.11 has one line for a live object and its deposed one. It is the latter if that stays.
        changes = [
            c._replace(deposed="")
            if c.deposed and not (c.action == "delete" and declarations.want(c))
            else c
            for c in changes
        ]
    return Reading(changes, declarations, requested(call), call.workspace, text.ids)


def from_json(call: Call, data: bytes) -> Reading:
    document = plan.document(data)
    if document.errored:
        raise ShimError("this plan failed, so it is not complete. Plan again.")
    try:
        changes, size = plan_json.read(document)
    except (RecursionError, ValueError, msgspec.DecodeError):
        raise ShimError("its values are damaged, or nested too deeply.") from None
    found = Reading(changes, Declarations(call), Request(), call.workspace, size=size)
    if terraform(document.terraform_version).has(EXPLAINS_EVERY_DELETION):
        return found._replace(request=Request(everything=plan_json.is_a_destroy(document)))
    return found._replace(request=Request(everything=_deletes_what_is_wanted(found)))


def saved(call: Call, path: str, thorough: bool = False) -> Reading:
    """Unless `thorough`, a plan that is plainly harmless costs no call."""
    summary = planfile.summary(file := call.path(path))
    if summary and not thorough and _is_plainly_harmless(call, file, summary):
        return Reading([], Declarations(call), Request(), call.workspace)
    found = _shown(call, path)
    if summary:
        header = planfile.header(file)
        found = found._replace(
            declarations=Declarations(call, planfile.configuration(file)),
            workspace=summary.workspace,
            lineage=header.lineage if found.size else "",
            serial=int(header.serial or 0),
        )
    if os.path.isfile(file) and (
        isinstance(known := cache.recall(call.settings.cache_directory(), _key(file)), tuple)
    ):
        return found._replace(request=Request(*known))
    if summary and call.binary.has(PLANS_TELL_THEIR_MODE):
        destroys = summary.destroys
    else:
        destroys = (found.request.everything and not summary) or _deletes_what_is_wanted(found)
    targets = summary.targets if summary and destroys else []
    return found._replace(request=Request(destroys and not targets, targets))


def _is_plainly_harmless(call: Call, file: str, summary: "planfile.Summary") -> bool:
    if call.settings.protect and (summary.taken or summary.moves):
        return False
    destroyed = [change for change in summary.taken if change.destroys]
    return not destroyed or (
        len(destroyed) < MANY
        and all(labels.of_type(change.type) == labels.HARMLESS for change in destroyed)
        and not planfile.mentions(file, b"provisioner")
    )


def remember_the_request(call: Call, file: str) -> None:
    """A saved plan can lose it: -destroy on old releases, and -replace of what is tainted."""
    cache.remember(
        call.settings.cache_directory(), _key(file), cache.Inputs(), tuple(requested(call))
    )


def _key(file: str) -> str:
    return f"the request of {planfile.digest(file)}"


def _deletes_what_is_wanted(found: Reading) -> bool:
    """Only a destroy does that."""
    return all(c.action == "delete" and not c.reason for c in found.changes) and any(
        found.declarations.want(change) for change in found.changes if not change.deposed
    )


def _shown(call: Call, path: str) -> Reading:
    if call.binary.has(HCL2):
        try:
            return from_json(call, plan.shown(call, path))
        except ShimError:  # as on a targeted plan over stale state
            pass
    shown = ask.ask(call, "show", "-no-color", *ask.early_variables(call), path)
    if shown.status and shown.headline:
        raise Unreadable(f"cannot tell what this plan destroys (`show` says: {shown.headline})")
    text = plan_text.read(shown.stdout, call.binary)
    if call.binary.lacks(HCL2) and shown.stdout and not shown.status:
        text.to_destroy = text.to_destroy or 0  # 0.11's `show` prints no totals
    return printed(call, text)


def with_state(call: Call, found: Reading, locked: bool) -> Reading:
    """Add what only the state tells. `locked` says that the command's Terraform holds its lock."""
    try:
        state = stores.readable(stores.past_own_lock(call) if locked else call).read().state
    except ShimError:  # a token may be allowed to apply and not to read, or a wrapper in the way
        return found
    objects = compare.instances(state)
    changes = [_described(change, objects) for change in found.changes]
    return found._replace(
        changes=changes, size=len(objects), lineage=state.lineage, serial=state.serial
    )


def _described(change: PlannedChange, stored: "compare.Instances") -> PlannedChange:
    """The change with its object's attributes and taint, which a printed plan may not show."""
    if not change.destroys or change.values is not None:
        return change
    name = change.previous or change.address
    names = (name, compare.twin(name))
    if found := next(filter(None, (stored.get((n, change.deposed)) for n in names)), None):
        return change._replace(values=found.values, tainted=change.tainted or found.tainted)
    return change
