"""Shells strip the quotes from `r["key"]`."""

import re

from tfshim.fixes import EVERY_RELEASE, Fix, Rewrite, rewritten
from tfshim.invocation import address, glance
from tfshim.terraform.call import Call

_OPERANDS = {"import": 1, "taint": 1, "untaint": 1, "state show": 1, "state mv": 2}
_OPERANDS |= {"state rm": 1 << 30, "state list": 1 << 30}


def _quoted(text: str) -> str:
    mended = re.sub(r"\[([A-Za-z_][\w .-]*)\]", r'["\1"]', text)
    return mended if address.parse(text) is None and address.parse(mended) else text


def rewrite(call: Call) -> Rewrite | None:
    old = call.invocation
    count = _OPERANDS.get(old.command, 0)
    flags = tuple(
        flag.with_value(_quoted(flag.value))
        if flag.value and flag.name in ("-target", "-replace", "-exclude")
        else flag
        for flag in old.flags
    )
    operands = [*map(_quoted, old.operands[:count]), *old.operands[count:]]
    new = old if operands == old.operands else old.with_operands(*operands)
    return rewritten(call, new._replace(flags=flags), "put back the quotes that the shell removed")


FIX = Fix(
    id="address-quotes",
    summary="Puts back the quotes that a shell took from a key in an address.",
    report="https://github.com/hashicorp/terraform/issues/25116",
    versions=EVERY_RELEASE | {"terraform": ">=0.12"},
    commands=(*_OPERANDS, "plan", "apply", "destroy", "refresh"),
    marks=(glance.DAMAGED,),
    rewrite=rewrite,
)
