import functools

from plumbum import cli

from tfshim import catalogue, notes
from tfshim.checkup import repairs
from tfshim.cli import WritingCommand
from tfshim.cli.output import confirm, working
from tfshim.process.call import Call
from tfshim.state import operation, stores, transaction
from tfshim.upgrade import old_state, states_only


class Repair(WritingCommand):
    """Make the state repairs that doctor found, with one backup.

    A state from 0.12 or older is upgraded in every workspace, after a plan on a copy and after
    asking; `tfshim upgrade` ports the files too. Arguments after -- go to each plan, with
    {workspace} standing for its name. The exit status is 1 if something is left to do by hand.
    """

    EXAMPLE = "tfshim repair --dry-run"
    dry_run = cli.Flag("--dry-run", help="only list the repairs")
    yes = cli.Flag("--yes", help="do not ask")

    def main(self, *plan_args: str) -> int:
        call = self.with_its_configuration(self.plan_call(plan_args).repeatable())
        with operation.recording(call, "repair") as recorded:
            # This comes first, as any other write by a newer release would upgrade unproved.
            upgraded = self._upgrade(call, recorded)
            call = old_state.named_for(call, call.workspace)
            state = stores.source(call).read().state
            found = [pair for pair in repairs.found(call, state) if not pair[1].upgrades]
            for fix_id, (problem, advice, edit, _) in found:
                if not edit:
                    print(f"[{fix_id}] cannot repair: {problem}. {advice}")
                elif self.dry_run:
                    print(f"[{fix_id}] would repair: {problem}")
                else:
                    done = transaction.change(stores.source(call), fix_id, edit)
                    print(
                        f"[{fix_id}] repaired: {problem}{done.backup if done else ''}", flush=True
                    )
        if not (found or upgraded):
            print("Nothing to repair.")
        return 0 if all(finding.edit for _, finding in found) else 1

    def _upgrade(self, call: Call, recorded: operation.Operation) -> bool:
        fix = catalogue.load(states_only.ID)
        if not (fix.enabled(call.settings) and fix.covers(call.binary)):
            return False
        workspaces = old_state.workspaces(call, call)
        if not (legacy := [workspace for workspace in workspaces if workspace.is_legacy]):
            return False
        names = notes.listed(workspace.name for workspace in legacy)
        problem = f"the state has legacy provider addresses (workspace {names})"
        if self.dry_run:
            print(f"[{fix.id}] would repair: {problem}")
            return True
        with working("Planning on a copy"):
            steps = states_only.proved(call, legacy)
        if not self.yes:
            confirm(f"{problem}. Upgrade it? Terraform 0.12 and older cannot read it afterwards.")
        check = functools.partial(old_state.check_unchanged, call, call, workspaces)
        check()
        done = old_state.write(recorded, steps, check)
        print(f"[{fix.id}] repaired: {problem}{done[0].backup}", flush=True)
        return True
