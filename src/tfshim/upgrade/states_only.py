"""`repair`'s share of an upgrade: the states, for the release and the files that are there."""

from tfshim import notes
from tfshim.errors import ShimError
from tfshim.guard import approval, labels
from tfshim.output.plan_text import PlannedChange
from tfshim.process.call import Call
from tfshim.state import compare
from tfshim.state.transaction import Step
from tfshim.upgrade import old_state, port, proof, tree, upgrade_command, walk
from tfshim.upgrade.old_state import Workspace
from tfshim.upgrade.work import Stuck

ID = "legacy-providers"


def proved(call: Call, workspaces: list[Workspace]) -> list[Step]:
    """With no files from before there is no old plan to compare, so a loss needs an approval."""
    walk.check_arguments(call)
    tree.clear_up_after_a_kill()
    copy = tree.Tree()
    stack = port.read(call, port.variable_files([each.call for each in workspaces]), copy)
    stage, found, lost = proof.staged(call, copy, stack), [], []
    for workspace in workspaces:
        try:
            _, wanted, planned, *_ = proof.planned(stage, stack, workspace)
        except Stuck as stuck:
            raise ShimError(
                f"{call.binary} cannot plan the workspace {workspace.name} with its state "
                f"upgraded, so nothing was changed. {stuck} To have the configuration ported, "
                f"run `{upgrade_command(call.binary)}`."
            ) from None
        assert wanted and planned
        found.append((workspace, wanted))
        for change in (PlannedChange(c.address, c.action) for c in planned.changes):
            if change.destroys and labels.of_type(change.type) != labels.HARMLESS:
                lost.append(f"{change.address} (in {workspace.name})")
    steps, doubt = old_state.steps(found, old_state.OldPulls(None))
    doubts = [f"the plan after the upgrade destroys {notes.listed(lost)}."] * bool(lost)
    if doubts := list(filter(None, [*doubts, doubt])):
        facts = [*lost, *(compare.identity(step.before.state) for step in steps)]
        approval.demand(call, ID, " And ".join(doubts), facts)
    return steps
