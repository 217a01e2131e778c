import itertools
import os
import shlex

from plumbum import cli

from tfshim import files, notes
from tfshim.cli import WritingCommand
from tfshim.cli.output import print_json, working
from tfshim.errors import ShimError
from tfshim.guard import approval, patterns, state_edits
from tfshim.moves import blocks, commit, movesfile, report, scene, search, sides
from tfshim.moves.search import Outcome
from tfshim.moves.sides import Side
from tfshim.output.plan_text import PlannedChange
from tfshim.state import move


class Moves(WritingCommand):
    """Find the moves that keep a refactoring from rebuilding, and prove them on a copy.

    What it prints can be saved, edited and passed back with --from. Arguments after -- go to
    each plan.
    """

    EXAMPLE = "tfshim moves --apply -- -var-file=prod.tfvars"
    source = cli.SwitchAttr("--from", str, argname="FILE", help="take the moves from FILE")
    to = cli.SwitchAttr("--to", str, argname="DIR", help="move into the state of DIR")
    to_args = cli.SwitchAttr(
        "--to-args",
        str,
        argname="ARGS",
        requires=["--to"],
        help="for the plans in DIR, in place of those after --",
    )
    apply = cli.Flag("--apply", help="make the moves in state")
    write = cli.Flag("--write", excludes=["--apply"], help="write them as moved blocks")
    json = cli.Flag("--json", help="print JSON")

    def main(self, *plan_args: str) -> None:
        given = files.read_text(self.source) if self.source else None
        here, there = self._sides(plan_args)
        outcome = self._search(here, there, given)
        if not self.json:
            print("\n".join(report.lines(outcome)), flush=True)
        with working("Writing"):
            done = self._commit(here, there, outcome)
        if self.json:
            print_json(report.as_json(outcome) | {"done": done})
        elif done:
            print(f"# {done}")
        elif outcome.pairs:
            only_apply = there or blocks.obstacle(outcome.routes)
            ways = (
                "--apply, as `moved` blocks cannot say them" if only_apply else "--apply or --write"
            )
            print(f"# Nothing was written. To make these moves, add {ways}.")

    def _sides(self, plan_args: tuple[str, ...]) -> tuple[Side, Side | None]:
        if not self.to:
            call = self.with_its_configuration(self.plan_call(plan_args).repeatable())
            if call.borrowed and self.write:
                raise ShimError("after `init DIR`, tfshim cannot try `moved` blocks. Use --apply.")
            return Side(*commit.movable(call, self.write)), None
        if self.write:
            raise ShimError("`moved` blocks cannot say a move to another state. Use --apply.")
        if not os.path.isdir(self.to):
            raise ShimError(f"{self.to} is not a directory. Give --to the other configuration.")
        own = [arg for arg in plan_args if not arg.startswith("-chdir=")]
        directory = next((arg[7:] for arg in plan_args if arg not in own), ".")
        try:
            others = own if self.to_args is None else shlex.split(self.to_args)
        except ValueError as error:
            raise ShimError(f"--to-args: {error}. Correct its quotes.") from None
        here = Side(*commit.movable(self.call_in(directory, own).repeatable(), False))
        other = commit.movable(self.call_in(self.to, others).repeatable(), False, may_be_empty=True)
        return here, sides.destination(here, *other)

    def _search(self, here: Side, there: Side | None, given: str | None) -> Outcome:
        rounds = itertools.count(1)
        with working("Planning", logged=True) as progress:

            def rehearsed(routes: move.Routes) -> scene.Changes:
                progress(
                    f"Plan {next(rounds)}, on a copy with {notes.counted(len(routes), 'move')}"
                )
                return sides.rehearse(here, there, routes)

            if given is None:
                return search.discover(here.state, rehearsed, elsewhere=bool(there))
            moves = movesfile.read(given, self.source, here.state)
            routes = move.routes(here.state, moves, elsewhere=bool(there))
            routes = {old: scene.there(new) if there else new for old, new in routes.items()}
            return search.prove(here.state, routes, rehearsed, with_before=self.json)

    def _commit(self, here: Side, there: Side | None, outcome: Outcome) -> str:
        if not (outcome.pairs and (self.apply or self.write)):
            return ""
        routes = sides.own_addresses(outcome.routes)
        _keep_protected(here, there, routes)
        if lost := [str(scene.plain(found.destination)) for found in outcome.lost]:
            reason = (
                f"even after these moves the next plan destroys or creates {notes.listed(lost)}."
            )
            approval.demand(here.call, "moves", reason, [here.state.lineage, *lost])
        count = notes.counted(len(outcome.pairs), "move")
        if self.write:
            path = commit.write_blocks(here.call, here.state, outcome)
            started = os.path.dirname(path) if self.workplace else os.curdir
            return f"Wrote {count} to {os.path.relpath(path, started)}. The next apply makes them."
        entry_id = commit.carry(here, there, routes) if there else commit.apply(*here, routes)
        return f"Made {count}." + (entry_id and f" To take that back: tfshim undo {entry_id}")


def _keep_protected(here: Side, there: Side | None, routes: move.Routes) -> None:
    if not there:
        changes = [
            PlannedChange(str(new), "move", previous=str(old)) for old, new in routes.items()
        ]
    else:  # in the other state, it is the other directory's patterns that protect it
        kept = there.call.settings.protect
        bare = (
            old for old, new in routes.items() if not patterns.matching(kept, str(new), new.type)
        )
        changes = [PlannedChange(str(old), "forget") for old in bare]
    state_edits.keep_protected(here.call, changes)
