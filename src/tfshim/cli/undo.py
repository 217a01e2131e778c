from tfshim.cli import WritingCommand, split_at_flags
from tfshim.errors import ShimError
from tfshim.guard import approval
from tfshim.state import compare, history, undo
from tfshim.upgrade import originals


class Undo(WritingCommand):
    """Take back the last command that changed this state, or the one with this id.

    It can be undone too. Arguments after -- go to Terraform, for a backend that needs variables.
    """

    EXAMPLE = "terraform state rm aws_instance.web && tfshim undo"

    def main(self, *args: str) -> None:
        ids, terraform_args = split_at_flags(args)
        if len(ids) > 1:
            raise ShimError("undo takes one id at most. See `tfshim undo --help`.")
        call = self.with_its_configuration(self.plan_call(terraform_args))
        record = undo.chosen(call, "".join(ids))
        if undo.may_be_another_state(call, record):
            reason = (
                f"{record.id} does not say which backend it pushed to. Check that it is this one."
            )
            approval.demand(call, "undo", reason, [record.id, record.writes[0].place])
        steps = undo.undo(call, record, lambda directory: self.call_in(directory, terraform_args))
        idle = f"Nothing was changed: the state holds what it held before {record.id}."
        print(f"Undid {record.id} ({record.action})." if steps else idle)
        for done in steps:
            print(f"In {done.where}:")
            old, new = compare.contents(done.before.state), compare.contents(done.after)
            if compare.layout(done.before.state) != compare.layout(done.after):
                print(f"  the whole state, as Terraform {done.after.writer} wrote it")
                continue
            for name in compare.differences(old, new):
                verb = "removed" if name not in new else "changed" if name in old else "restored"
                print(f"  {verb:<9}{name}")
        if record.action == "init":
            print("The directory still uses the new backend. Switch with `init -reconfigure`.")
        if record.action == history.UPGRADE:
            print(
                "The files and the pin are still the new release's. Take them back from version "
                f"control, or from {originals.FOLDER} in Terraform's data directory, and run "
                "`init -reconfigure` with the old release."
            )
        if steps and steps[0].id:
            print(f"To take this back: tfshim undo {steps[0].id}")
