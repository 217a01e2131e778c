import os
from contextlib import suppress
from typing import Any

from plumbum import cli

from tfshim import cache, catalogue, notes, prescan, settings
from tfshim.binary import TOFU, Binary
from tfshim.capabilities import HCL2
from tfshim.cli import WritingCommand
from tfshim.cli.output import print_json, working
from tfshim.decision import decide
from tfshim.errors import NoBinary, ShimError
from tfshim.invocation.parse import parse
from tfshim.process.call import Call
from tfshim.releases import pins
from tfshim.releases.resolve import preferred_name
from tfshim.upgrade import binaries, commit, originals, report, tree, walk


def _release(version: str) -> pins.Pin:
    """A pin has more forms than name a release to go to."""
    with suppress(ShimError):
        if (pin := pins.parse(version, "the argument")).kind in ("exact", "latest"):
            return pin
    raise ShimError("name the release to go to by its version, or as in `tfshim upgrade latest`.")


class Upgrade(WritingCommand):
    """Port the configuration and every workspace's state to a newer release, proved on copies.

    With no flag it writes nothing. Arguments after -- go to each plan, with {workspace} standing
    for its name. With --tofu, VERSION is one of OpenTofu. The exit status is 1 if something is left
    for a person.
    """

    EXAMPLE = "tfshim upgrade 1.15.5 --write --apply -- -var-file={workspace}.tfvars"
    write = cli.Flag("--write", help="write the ported files and the pin")
    apply = cli.Flag("--apply", help="write the states, if every workspace is proved")
    json = cli.Flag("--json", help="print JSON")

    def program(self) -> str:
        """--tofu names the product to go to, and not the one that the directory has."""
        return self.workplace.product if self.workplace else preferred_name()

    def call(self, *args: str) -> Call:
        """The directory needs no release of its own: the states tell which one they had."""
        try:
            return super().call(*args)
        except NoBinary:
            directory = prescan.chdir(list(args)) or "."
            chosen, _ = settings.load(directory, cache.Inputs(), catalogue.ids)
            return Call(Binary(""), chosen, parse(list(args), os.environ))

    def main(self, version: str, *plan_args: str) -> int:
        pin = _release(version)
        tree.clear_up_after_a_kill()
        current = self.plan_call(plan_args).repeatable()
        if self.write and self.workplace:
            raise ShimError(
                "terragrunt runs a copy of the files, so run `tfshim upgrade --write` in the "
                "module's own directory. Here, run it with no flag, and then with --apply."
            )
        product = TOFU if self.tofu else current.binary.product or self.program()
        if (target := binaries.named(current, product, pin)).lacks(HCL2):
            raise ShimError(f"there is nothing to upgrade to in {target}. Name a later release.")
        with working("Starting", logged=True) as progress:
            # States alone are proved with the files as they are.
            found = walk.rehearse(current, target, self.write or not self.apply, progress)
        verdict: dict[str, Any] = report.as_json(found) if self.json else {}
        if not self.json:
            print("\n".join(report.lines(found)), flush=True)
        elif self.apply and found.proved and (warning := report.going_back(found)):
            notes.say(warning)
        verdict |= {"written": False, "applied": False, "id": None}
        try:
            self._commit(found, verdict)
        finally:
            if self.json:
                print_json(verdict)
        return 0 if found.proved else 1

    def _say(self, text: str) -> None:
        if not self.json:
            print(text, flush=True)

    def _commit(self, found: walk.Rehearsal, verdict: dict[str, Any]) -> None:
        applying, changes = self.apply and found.proved, found.changes
        steps = commit.steps(found) if applying else []
        if applying or self.write:
            commit.check_files(found)
        self._say("")
        if self.write and changes:
            commit.write_files(found)
            verdict["written"] = True
            kept = os.path.relpath(originals.folder(found.call))
            count = notes.counted(len(changes), "file")
            self._say(f"Wrote {count}. Those from before are in {kept}.")
        if not applying:
            self._say(self._next_step(found, verdict["written"]))
            return
        with working("Writing the states"):
            record = commit.write_states(found, steps)
            verdict |= {"applied": True, "id": record or None}
        done, backup = notes.counted(len(steps), "state"), f" (backup {record})" if record else ""
        self._say(f"Upgraded {done}{backup}." if steps else "No state needs an upgrade.")
        if not self.workplace:
            with working("Running init"):
                commit.initialise(found)
            self._check_the_pin(found.call)

    def _next_step(self, found: walk.Rehearsal, written: bool) -> str:
        nothing = "No state was written." if written else "Nothing was written."
        unwritten = found.changes and not written
        if found.proved and not (unwritten or found.due):
            return "Nothing is left to upgrade."
        if found.proved:
            step = (
                "To upgrade, add --write --apply." if unwritten else "For the states, add --apply."
            )
        elif unwritten:
            step = "Add --write to get the ported files, edit them, and run this again."
        elif self.apply and not self.write:
            step = "--apply alone takes the files as they are. To port them, add --write."
        else:
            step = "Do what is left, and run this again."
        return f"{nothing} {step}"

    def _check_the_pin(self, call: Call) -> None:
        try:
            chosen = decide(call.binary.product, list(call.invocation.options))
        except NoBinary:
            chosen = None
        if not (chosen and binaries.same(chosen.binary, call.binary)):
            cause = f"{chosen.reason} chooses {chosen.binary}" if chosen else "there is no pin"
            notes.say(f"warning: {cause} here. Pin {call.binary}, which the states now need.")
