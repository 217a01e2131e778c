"""The outcome of a search: as a moves file, and as JSON."""

import itertools
from collections import Counter
from collections.abc import Iterator

from tfshim.moves import leftovers
from tfshim.moves.pairing import Pair
from tfshim.moves.scene import Changes, plain
from tfshim.moves.search import Outcome
from tfshim.state.move import EMPTY


def _shown(outcome: Outcome) -> list[tuple[Pair, tuple[str, ...]]]:
    """Each pair with the attributes that the next plan updates in it."""
    updates = {fate.origin: fate.changed for fate in outcome.fates if fate.action == "update"}
    return [
        (pair, updates.get(pair.source, ())) for pair in outcome.pairs if pair.source.key != EMPTY
    ]


def _totals(changes: Changes) -> dict[str, int]:
    actions = Counter(action for found in changes for action in found.change.actions)
    return {"add": actions["create"], "change": actions["update"], "destroy": actions["delete"]}


def lines(outcome: Outcome) -> Iterator[str]:
    shown = _shown(outcome)
    width = min(60, max((len(str(pair.source)) for pair, _ in shown), default=0))
    for (source, destination, evidence, basis), updates in shown:
        remarks = [
            basis,
            evidence and f"same {', '.join(evidence)}",
            updates and f"updates {', '.join(updates)}",
        ]
        because = "; ".join(remark for remark in remarks if remark)
        yield f"{source!s:<{width}}  {plain(destination)}" + (because and f"  # {because}")
    if not shown:
        yield "# No moves."
    for sources, destinations, reason in outcome.ambiguous:
        yield f"\n# Ambiguous ({reason}). Pair these, remove the #, and pass it with --from:"
        for old, new in itertools.zip_longest(sources, map(plain, destinations), fillvalue="?"):
            yield f"# {old}  {new}"
    yield ""
    for name, changes in (("before", outcome.before), ("after", outcome.after)):
        if changes is not None:
            totals = ", ".join(f"{number} to {verb}" for verb, number in _totals(changes).items())
            yield f"# Plan {name + ':':<7} {totals}"
    for place, action, nearest, differs in leftovers.of(outcome):
        how = f"differs in {', '.join(differs)}" if differs else "has no known value that differs"
        about = (
            f"nearest is {plain(nearest)}, which {how}"
            if nearest
            else "nothing of its type is created"
        )
        yield f"# Still {'replaced' if action == 'replace' else 'destroyed'}: {place} ({about})"


def as_json(outcome: Outcome) -> dict[str, object]:
    return {
        "moves": [
            {
                "from": str(old),
                "to": str(plain(new)),
                "evidence": evidence,
                "basis": basis,
                "updates": updates,
            }
            for (old, new, evidence, basis), updates in _shown(outcome)
        ],
        "ambiguous": [
            {
                "from": list(map(str, olds)),
                "to": [str(plain(new)) for new in news],
                "reason": reason,
            }
            for olds, news, reason in outcome.ambiguous
        ],
        "destroyed": [
            {
                "address": str(place),
                "action": action,
                "nearest": nearest and str(plain(nearest)),
                "differs": differs,
            }
            for place, action, nearest, differs in leftovers.of(outcome)
        ],
        "before": _totals(outcome.before or []),
        "after": _totals(outcome.after),
    }
