"""Shells strip, escape, keep or split the quotes in an address such as `r["key"]`.

Most of that Terraform rejects. `r[1]` for `r["1"]` it accepts, and the next apply destroys.
"""

from tfshim import notes, prescan, shells
from tfshim.fixes import ARGUMENTS, EVERY_RELEASE, Call, Fix, Result, Rewrite, on, rewritten
from tfshim.invocation import address, damage
from tfshim.invocation.damage import Evidence, Role
from tfshim.invocation.parse import ADDRESS_FLAGS, Invocation
from tfshim.state.evidence import KeyEvidence

MAX_PIECES = 32
# The role of each operand. The last role holds for the rest; None is not an address.
_OPERANDS: dict[str, tuple[Role | None, ...]] = {
    "import": (Role.NEW, None),
    "state mv": (Role.EXISTING, Role.NEW, None),
    "state rm": (Role.EXISTING,),
    "state show": (Role.SHOWN, None),
    "state list": (Role.SHOWN,),
    "taint": (Role.EXISTING, None),
    "untaint": (Role.EXISTING, None),
}


def _role(command: str, position: int) -> Role | None:
    roles = _OPERANDS.get(command, (None,))
    return roles[min(position, len(roles) - 1)]


def _take(words: list[str], role: Role, evidence: Evidence) -> tuple[str, int]:
    """The address that starts the words, and how many of them it takes."""
    count = 1
    while count < len(words) and damage.is_open(" ".join(words[:count])):
        count += 1
    mended = damage.mend(words[:count], role, evidence)
    return (mended, count) if mended else (words[0], 1)


def mended(invocation: Invocation, evidence: Evidence) -> Invocation:
    while invocation.tail and invocation.flags and invocation.flags[-1].name in ADDRESS_FLAGS:
        words = [invocation.flags[-1].value or "", *invocation.tail[:MAX_PIECES]]
        text, count = _take(words, Role.TARGET, evidence)
        if count == 1:
            break
        invocation = invocation.extend_last_flag(text, count - 1)
    invocation = invocation.with_values(
        lambda flag, value: (
            _take([value], Role.TARGET, evidence)[0] if flag.name in ADDRESS_FLAGS else value
        )
    )
    given, operands, at = invocation.operands, list[str](), 0
    while at < len(given):
        role = _role(invocation.command, len(operands))
        text, count = _take(given[at : at + MAX_PIECES], role, evidence) if role else (given[at], 1)
        operands.append(text)
        at += count
    return invocation if operands == given else invocation.with_operands(*operands)


def _addresses(invocation: Invocation) -> list[str]:
    operands = [w for at, w in enumerate(invocation.operands) if _role(invocation.command, at)]
    return [flag.value or "" for flag in invocation.only(*ADDRESS_FLAGS)] + operands


def rewrite(call: Call) -> Rewrite | None:
    new = mended(call.invocation, KeyEvidence(call))
    before = set(_addresses(call.invocation))
    meant = notes.listed([text for text in _addresses(new) if text not in before])
    return rewritten(call, new, f"the shell damaged the quotes; using {meant}")


def unreadable(call: Call) -> list[str]:
    return [text for text in _addresses(call.invocation) if address.parse(text) is None]


def explain(call: Call, result: Result) -> str | None:
    if not result.status:
        return None
    whole = "-target=" if call.invocation.only(*ADDRESS_FLAGS) else ""
    example = shells.pasteable(whole + 'aws_instance.web["blue"]')
    what = "an address is incomplete or unclear" if all(unreadable(call)) else "an address is empty"
    return (
        f"{what}, and tfshim does not guess. In {shells.in_use()}, write each one in full as an "
        f"argument of its own, like this: {example}"
    )


FIX = Fix(
    id="address-quotes",
    kind=ARGUMENTS,
    summary="Restores the quotes of an address's keys, from state or configuration if need be.",
    report="https://github.com/hashicorp/terraform/issues/25116",
    versions=EVERY_RELEASE | {"terraform": ">=0.12"},
    commands=on(*_OPERANDS, "plan", "apply", "destroy", "refresh", only_with=(prescan.DAMAGED,)),
    rewrite=rewrite,
    when=unreadable,
    explain=explain,
)
