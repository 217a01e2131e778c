"""0.11 wrote `taint -module=a.b TYPE.NAME.1` for `module.a.module.b.TYPE.NAME[1]`."""

import re

from tfshim.capabilities import HCL2
from tfshim.fixes import EVERY_RELEASE, OLD_SCRIPTS, Call, Fix, Rewrite, on, rewritten
from tfshim.invocation import address
from tfshim.invocation.address import Address, Step
from tfshim.state.evidence import KeyEvidence


def rewrite(call: Call) -> Rewrite | None:
    invocation = call.invocation
    old = re.fullmatch(
        rf"({address.NAME})\.({address.NAME})(?:\.([0-9]{{1,9}}))?", " ".join(invocation.operands)
    )
    if not old or not (old[3] or invocation.only("-module") or call.settings.scripts_predate(HCL2)):
        return None
    module = tuple(Step(name) for name in invocation.value("-module").split(".") if name)
    place = Address(module, "managed", old[1], old[2], int(old[3]) if old[3] else None)
    if place.key in (None, 0):  # 0.11 gave a resource with `count = 1` no index
        stored = KeyEvidence(call).stored(place.resource)
        place = place.twin if stored == {place.twin.key} else place
    new = invocation.without("-module").with_operands(str(place))
    return rewritten(call, new, f"{call.binary} calls this {place}")


FIX = Fix(
    id="legacy-taint",
    kind=OLD_SCRIPTS,
    summary="Translates 0.11's `-module` and `NAME.1` for `taint` and `untaint`.",
    versions=EVERY_RELEASE | {"terraform": ">=0.12"},
    commands=on("taint", "untaint"),
    rewrite=rewrite,
)
