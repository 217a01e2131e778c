from plumbum import cli

from tfshim import checkup
from tfshim.cli import WritingCommand
from tfshim.cli.output import confirm
from tfshim.state import stores, transaction


class Repair(WritingCommand):
    """Make the state repairs that doctor found, each with a backup.

    A repair that cannot be undone is asked about first. Arguments after -- go to the plan that
    upgrades stale instances. The exit status is 1 if something is left to do by hand.
    """

    EXAMPLE = "tfshim repair --dry-run"
    dry_run = cli.Flag("--dry-run", help="only list the repairs")
    yes = cli.Flag("--yes", help="do not ask")

    def main(self, *plan_args: str) -> int:
        call = self.plan_call(plan_args)
        found = sorted(checkup.findings(call), key=lambda item: bool(item[1].question))
        for fix_id, (problem, advice, edit, question) in found:
            if not edit:
                print(f"[{fix_id}] cannot repair: {problem}. {advice}")
            elif self.dry_run:
                print(f"[{fix_id}] would repair: {problem}")
            else:
                if question and not self.yes:
                    confirm(f"{problem}. {question}")
                # Only Terraform itself may upgrade a state's format and put its stamp on it.
                store = stores.through_terraform(call) if question else stores.source(call)
                done = transaction.change(store, fix_id, edit)
                backup = f" (backup {done.entry.id})" if done else ""
                print(f"[{fix_id}] repaired: {problem}{backup}", flush=True)
        if not found:
            print("Nothing to repair.")
        return 0 if all(finding.edit for _, finding in found) else 1
