"""Going back to a backup, only when nothing but that one write lies in between."""

from tfshim.errors import ShimError
from tfshim.state import compare, document, history, localfile, stores, transaction
from tfshim.state.document import State
from tfshim.state.history import Entry
from tfshim.terraform.call import Call


def undo(call: Call, entry: Entry) -> transaction.Change | None:
    backup = history.backup_path(call.settings, entry.id)

    def refuse(reason: str) -> ShimError:
        return ShimError(
            f"cannot undo {entry.id}: {reason}. Nothing was changed. "
            f"The state from before it is in {backup}."
        )

    if entry.obstacle or not entry.result:
        raise refuse(entry.obstacle or "tfshim did not see how that write ended")
    if entry.directory != call.directory:
        raise refuse(f"it belongs to {entry.directory}")
    if entry.workspace != call.workspace:
        raise refuse(f"it belongs to the workspace {entry.workspace}")
    store = stores.source(call)
    if store.location != entry.location:
        if not entry.is_file:
            raise refuse(f"it belongs to a {entry.location} backend")
        store = stores.FileStore(call, entry.location)
    with open(backup, "rb"):  # a backup that is gone must not read as an absent state
        old = document.decode(localfile.read(backup), backup)

    def restore(state: State) -> State:
        if state.lineage != entry.lineage:
            raise refuse("this state is of another lineage")
        if compare.fingerprint(compare.contents(state)) != entry.result:
            raise refuse("the state has changed since")
        wanted = old if old.fields else _emptied(state)
        return wanted._replace(writer=state.writer, serial=state.serial, lineage=state.lineage)

    return transaction.change(store, f"undo {entry.id}", restore)


def _emptied(state: State) -> State:
    root = {"path": ["root"], "outputs": {}, "resources": {}, "depends_on": []}
    fields = (
        {"outputs": document.raw({})} if state.version >= 4 else {"modules": document.raw([root])}
    )
    return state._replace(resources=(), fields=fields)
