from plumbum import cli

from tfshim.cli import WritingCommand, split_at_flags
from tfshim.cli.output import working
from tfshim.configuration import config
from tfshim.errors import ShimError
from tfshim.invocation import address
from tfshim.state import restore, stores, transaction, undo


class Restore(WritingCommand):
    """Put objects back into today's state, from the newest backup that has them.

    An address can be an instance, a resource or a module. Arguments after -- go to the plan that
    checks whether the objects still exist. The exit status is 1 if any is not put back.
    """

    EXAMPLE = "tfshim restore aws_instance.web -- -var-file=prod.tfvars"
    source = cli.SwitchAttr("--from", str, argname="ID", help="take them from this backup")

    def main(self, *args: str) -> int:
        scopes, plan_args = split_at_flags(args)
        if not scopes:
            raise ShimError("name the objects to put back. See `tfshim restore --help`.")
        call = self.with_its_configuration(self.plan_call(plan_args).repeatable())
        store = stores.source(call)
        only = undo.chosen(call, self.source).id if self.source else ""
        today = store.read().state
        with working("Checking that the objects exist"):
            found = restore.verified(call, today, restore.search(call, today, scopes, only))
        wanted = [item for item in found if not item.obstacle]
        done = transaction.change(store, "restore", lambda s: restore.put_back(s, wanted))
        if done:
            print(f"In {done.where}:")
        for name, _, _, record, _, remark in wanted:
            place = address.parse(name)
            if not remark and place and config.declares(call, place) is False:
                remark = "it is not in the configuration, so the next apply would destroy it"
            print(f"  restored {name} from {record.id}" + (f": {remark}" if remark else ""))
        if done and done.id:
            print(f"To take this back: tfshim undo {done.id}", flush=True)
        if left := [
            f"did not restore {item.name}: {item.obstacle}." for item in found if item.obstacle
        ]:
            raise ShimError("\ntfshim: ".join(left))
        return 0
