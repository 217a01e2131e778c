from tfshim.cli import WritingCommand
from tfshim.errors import ShimError
from tfshim.state import compare, history, undo


class Undo(WritingCommand):
    """Take back the last change to this state, or the one with this id. It can be undone too."""

    EXAMPLE = "terraform state rm aws_instance.web && tfshim undo"

    def main(self, entry_id: str = "") -> None:
        call = self.call("state", "push")
        here = (call.directory, call.workspace)
        entries = history.entries(call.settings)
        found = [e for e in entries if (e.id == entry_id if entry_id else e.place[:2] == here)]
        if not found:
            wanted = entry_id or f"for this directory and the workspace {call.workspace}"
            raise ShimError(f"there is no backup {wanted}. See `tfshim history --all`.")
        done = undo.undo(call, found[0])
        print(f"Undid {found[0].id} ({found[0].action}).")
        if done:
            old, new = compare.contents(done.before), compare.contents(done.after)
            for name in compare.differences(old, new):
                verb = "removed" if name not in new else "changed" if name in old else "restored"
                print(f"  {verb:<9}{name}")
            print(f"To take this back: tfshim undo {done.entry.id}")
