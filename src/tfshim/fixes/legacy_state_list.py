"""0.11 listed the one instance of a `count = 1` with no index, and let an address match nothing."""

from tfshim.fixes import EVERY_RELEASE, OLD_SCRIPTS, WRITTEN_FOR, Call, Fix, Result, Run, on
from tfshim.invocation import address
from tfshim.legacy import flat
from tfshim.output import replacing

ID = "legacy-state-list"


def wrap(call: Call, run: Run) -> Result:
    printed, operands = replacing.Withheld(), call.invocation.operands
    result = run(call._replace(show=printed))
    if len(operands) == 1 and result.sole_cause("^Unknown (resource|module)"):
        return Result(0).with_note(ID, "nothing matches, which the script expects to succeed")
    lines = printed.kept.decode(errors="replace").splitlines()
    places = list(filter(None, map(address.parse, lines)))
    # A list that is narrowed to some instances does not tell how many a resource has.
    narrowed = call.invocation.only("-id") or any(operand.endswith("]") for operand in operands)
    old = [str(p) for p in sorted(flat.old_names(places).values(), key=_order)]
    if result.status or narrowed or len(old) != len(lines) or old == lines:
        return result.with_output(bytes(printed.kept))
    done = result.with_note(ID, "listed this in 0.11's order, with no index for a `count = 1`")
    return done.with_output("".join(f"{line}\n" for line in old).encode())


def _order(place: address.Address) -> tuple[str, int, str]:
    return str(place.resource), place.key if isinstance(place.key, int) else -1, str(place)


FIX = Fix(
    id=ID,
    kind=OLD_SCRIPTS,
    summary='With `written_for = "0.11"`: lists addresses as it did.',
    versions=EVERY_RELEASE | {"terraform": ">=0.12", WRITTEN_FOR: "<0.12"},
    commands=on("state list"),
    wrap=wrap,
    mends_errors=True,
)
