"""A mistyped -target, -replace or -exclude names nothing, and the run goes on without a word."""

import re
from contextlib import suppress

from tfshim import notes, settings
from tfshim.configuration import config, syntax
from tfshim.fixes import EVERY_RELEASE, HINTS, Call, Fix, Result, on
from tfshim.guard import patterns
from tfshim.invocation import address
from tfshim.invocation.address import Address, Key
from tfshim.invocation.parse import ADDRESS_FLAGS
from tfshim.output import diagnostics, streams
from tfshim.state import stores

_MODULES = rf"(?:\.?module\.[\w-]+(?:{address.KEY})?)+"
MOST_COMPARED = 2000  # for a suggestion, which takes long among many names


def _keys(block: "syntax.Block") -> set[Key] | None:
    """The keys of a block's instances, unless they are computed."""
    count, each = (block.attributes.get(name) for name in ("count", "for_each"))
    if count:
        return set(range(int(count.source))) if re.fullmatch(r"\d{1,4}", count.source) else None
    if not each:
        return {0}  # which Terraform takes for the sole instance
    with suppress(ValueError, RecursionError):
        inner = re.sub(r"(?s)^toset\((.*)\)$", r"\1", each.source)
        if isinstance(value := syntax.constants(f"keys = {inner}")["keys"], list | dict):
            return set(map(str, value))
    return None


def _is_unconfigured(call: Call, target: Address) -> bool:
    if not (declared := config.declares(call, target)):
        return declared is False
    steps = [(Address(target.module[: at + 1]), step.key) for at, step in enumerate(target.module)]
    for place, key in [*steps, (target, target.key)]:
        block = config.block_of(call, place) if key is not None else None
        if block and (keys := _keys(block)) is not None and key not in keys:
            return True
    return False


def _selects_any(target: str, names: list[str]) -> bool:
    close = (name for name in names if name.startswith(target.removesuffix("[0]")))
    return any(patterns.is_within(name, [target]) for name in close)


def explain(call: Call, result: Result) -> str | None:
    whole = 0 < len(result.stdout) < streams.MAX_KEPT
    if result.status not in (0, 2) or result.errors or not whole:
        return None
    # What the run has printed exists, or did until now. That spares most runs any reading.
    printed = diagnostics.uncoloured(result.stdout).replace('\\"', '"')
    given = (address.parse(flag.value or "") for flag in call.invocation.only(*ADDRESS_FLAGS))
    unseen = (
        t for t in given if t and not re.search(rf'[\s"]{re.escape(str(t))}[\s:.\[]', " " + printed)
    )
    if not (doubtful := [str(target) for target in unseen if _is_unconfigured(call, target)]):
        return None
    stored = [str(place) for place, _ in stores.readable(call).read().state.objects()]
    idle = [t for t in doubtful if not _selects_any(t, stored)]
    if not idle:
        return None
    known = stored if len(stored) > MOST_COMPARED else [*stored, *map(str, config.addresses(call))]
    if re.fullmatch(_MODULES, idle[0]):
        known = sorted({found[0] for name in known if (found := re.match(_MODULES, name))})
    few = 0 < len(known) <= MOST_COMPARED
    meant = f" Did you mean {settings.nearest(idle[0], known)}?" if few else ""
    return f"{notes.listed(idle)} is in neither the configuration nor the state.{meant}"


FIX = Fix(
    id="idle-target",
    kind=HINTS,
    summary="Says when a -target, -replace or -exclude names nothing.",
    report="https://github.com/hashicorp/terraform/issues/16327",
    versions=EVERY_RELEASE,
    commands=on("plan", "apply", "destroy", "refresh", only_with=ADDRESS_FLAGS),
    when=lambda call: not (call.saved_plan or call.invocation.only("-generate-config-out")),
    explain=explain,
)
