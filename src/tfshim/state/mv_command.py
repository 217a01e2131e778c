"""Carry out a `state mv` that the real binary could not: its files, its backups, its words."""

import json
import time
import uuid

from tfshim import files, notes
from tfshim.errors import ShimError
from tfshim.invocation.address import Address
from tfshim.state import document, history, move, stores, transaction
from tfshim.state.document import State
from tfshim.state.move import Move
from tfshim.terraform import diagnostics
from tfshim.terraform.call import Call
from tfshim.terraform.streams import Result


def perform(call: Call, fix_id: str, wanted: Move, failed: Result) -> Result:
    """`failed` is the real binary's attempt, which may have printed the first line."""
    source = stores.readable(call)
    target = stores.destination(call) if call.invocation.value("-state-out") else source
    elsewhere = target.location != source.location
    origin = source.read().state
    if origin.version < 4:
        raise ShimError("the state is in 0.11's format. Run `terraform refresh` with it first.")
    routes = move.routes(origin, [wanted], elsewhere)
    dry = call.invocation.enabled("-dry-run")

    def within(state: State) -> State:
        return move.moved(state, move.routes(state, [wanted]))

    def arrive(state: State) -> State:
        if not state.lineage:
            blank = {"outputs": document.raw({})}
            state = State(4, call.binary.version, 0, str(uuid.uuid4()), (), blank)
        return move.put(state, origin, routes)

    if elsewhere and not dry:  # in this order a failure leaves the object twice, never nowhere
        _write(target, fix_id, arrive, call.invocation.value("-backup-out"))
    if not dry:
        edit = (lambda state: move.take(state, routes)) if elsewhere else within
        _write(source, fix_id, edit, call.invocation.value("-backup"))
    lines = _lines(call, wanted, origin, "Would move" if dry else "Move")
    lines += [] if dry else [f"Successfully moved {len(lines)} object(s)."]
    shown = diagnostics.plain(failed.stdout).splitlines()
    notes.write(notes.STDOUT, "".join(f"{n}\n" for n in lines if n not in shown).encode())
    return Result(0)


def _lines(call: Call, wanted: Move, origin: State, verb: str) -> list[str]:
    source, destination, _ = wanted
    pairs = [(str(source), call.invocation.operands[1])]
    if not source.mode:
        depth = len(source.module)
        modules = dict.fromkeys(resource.address.module for resource in origin.resources)
        pairs = [
            (str(Address(module)), str(Address(destination.module + module[depth:])))
            for module in modules
            if module[:depth] == source.module
        ]
    return [
        f"{verb} {json.dumps(old, ensure_ascii=False)} to {json.dumps(new, ensure_ascii=False)}"
        for old, new in pairs
    ]


def _write(store: stores.Store, fix_id: str, edit: transaction.Edit, backup: str) -> None:
    done = transaction.change(store, fix_id, edit)
    if done and done.before.lineage and isinstance(store, stores.FileStore):
        usual = f"{store.path}.{int(time.time())}.backup"
        with open(history.backup_path(store.call.settings, done.entry.id), "rb") as kept:
            data = kept.read()
        path = store.call.path(usual if backup in ("", "-") else backup)
        try:  # not by a rename: `-backup=/dev/null` is how scripts ask for none
            with open(path, "wb", opener=files.private_opener) as file:
                file.write(data)
        except OSError as error:
            notes.note(fix_id, f"cannot write {path}: {error.strerror}. See `tfshim history`.")
