import itertools
import os
from collections import Counter

from plumbum import cli

from tfshim import files, notes
from tfshim.cli import WritingCommand
from tfshim.cli.output import print_json, working
from tfshim.guard import approval, state_edits
from tfshim.moves import commit, movesfile, search
from tfshim.moves.search import Changes, Outcome
from tfshim.output.plan_text import PlannedChange
from tfshim.process.call import Call
from tfshim.state import move, stores
from tfshim.state.document import State
from tfshim.state.rehearsal import rehearse


class Moves(WritingCommand):
    """Find the moves that keep a refactoring from rebuilding, and prove them on a copy.

    What it prints can be saved, edited and passed back with --from. Arguments after -- go to
    each plan.
    """

    EXAMPLE = "tfshim moves --apply -- -var-file=prod.tfvars"
    source = cli.SwitchAttr("--from", str, argname="FILE", help="take the moves from FILE")
    apply = cli.Flag("--apply", help="make the moves in state")
    write = cli.Flag("--write", excludes=["--apply"], help="write them as moved blocks")
    json = cli.Flag("--json", help="print JSON")

    def main(self, *plan_args: str) -> None:
        given = self._given()
        call = self.plan_call(plan_args).repeatable()
        store, state = commit.movable(call, self.write)
        with working("Planning") as progress:

            def rehearsed(routes: move.Routes) -> Changes:
                progress(f"Planning on a copy with {notes.counted(len(routes), 'move')}")
                return rehearse(call, move.moved(state, routes))

            if given is None:
                outcome = search.discover(state, rehearsed)
            else:
                outcome = search.prove(state, given, rehearsed)
        if not self.json:
            _print(outcome)
            print(end="", flush=True)
        with working("Writing"):
            done = self._commit(call, store, state, outcome)
        if self.json:
            print_json(_as_json(outcome) | {"done": done})
        elif done:
            print(f"# {done}")
        elif outcome.pairs:
            print("# Nothing was written. To make these moves, add --apply or --write.")

    def _given(self) -> list[move.Move] | None:
        return movesfile.read(files.read_text(self.source), self.source) if self.source else None

    def _commit(self, call: Call, store: stores.Store, state: State, outcome: Outcome) -> str:
        if not (outcome.pairs and (self.apply or self.write)):
            return ""
        routes = outcome.routes.items()
        state_edits.keep_protected(
            call, (PlannedChange(str(new), "move", previous=str(old)) for old, new in routes)
        )
        if lost := [str(found.destination) for found in outcome.lost]:
            reason = f"even after these moves the next plan destroys {notes.listed(lost)}."
            approval.demand(call, "moves", reason, [state.lineage, *lost])
        count = notes.counted(len(outcome.pairs), "move")
        if self.write:
            path = commit.write_blocks(call, state, outcome)
            started = os.path.dirname(path) if self.workplace else os.curdir
            return f"Wrote {count} to {os.path.relpath(path, started)}. The next apply makes them."
        entry_id = commit.apply(store, state, outcome.routes)
        return f"Made {count}." + (
            f" To take that back: tfshim undo {entry_id}" if entry_id else ""
        )


def _totals(changes: Changes) -> dict[str, int]:
    actions = Counter(action for found in changes for action in found.change.actions)
    return {"add": actions["create"], "change": actions["update"], "destroy": actions["delete"]}


def _print(outcome: Outcome) -> None:
    shown = [found for found in outcome.pairs if found.source.key != move.EMPTY]
    width = min(60, max((len(str(found.source)) for found in shown), default=0))
    for source, destination, evidence in shown:
        because = f"  # same {', '.join(evidence)}" if evidence else ""
        print(f"{source!s:<{width}}  {destination}{because}")
    if not shown:
        print("# No moves.")
    for sources, destinations, reason in outcome.ambiguous:
        print(f"\n# Ambiguous ({reason}). Pair these, remove the #, and pass it with --from:")
        for old, new in itertools.zip_longest(sources, destinations, fillvalue="?"):
            print(f"# {old}  {new}")
    print()
    for name, changes in (("before", outcome.before), ("after", outcome.after)):
        totals = ", ".join(f"{number} to {verb}" for verb, number in _totals(changes).items())
        print(f"# Plan {name + ':':<7} {totals}")
    for found in outcome.lost:
        print(f"# Still destroyed after its move: {found.destination}")


def _as_json(outcome: Outcome) -> dict[str, object]:
    return {
        "moves": [
            {"from": str(source), "to": str(destination), "evidence": evidence}
            for source, destination, evidence in outcome.pairs
            if source.key != move.EMPTY
        ],
        "ambiguous": [
            {"from": list(map(str, olds)), "to": list(map(str, news)), "reason": reason}
            for olds, news, reason in outcome.ambiguous
        ],
        "before": _totals(outcome.before),
        "after": _totals(outcome.after),
    }
