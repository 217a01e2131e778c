"""Carry out a `state mv` that the real binary could not: its files, its backups, its words."""

import json
import time

from tfshim import files, notes
from tfshim.errors import ShimError
from tfshim.invocation.address import Address
from tfshim.output import diagnostics
from tfshim.output.result import Result
from tfshim.process.call import Call
from tfshim.state import document, move, operation, stores, transaction
from tfshim.state.document import State
from tfshim.state.move import Move
from tfshim.state.transaction import Done, Step


def perform(call: Call, fix_id: str, wanted: Move, failed: Result) -> Result:
    """`failed` is the real binary's attempt, which may have printed the first line."""
    source = stores.readable(call)
    target = stores.destination(call) if call.invocation.value("-state-out") else source
    elsewhere = target.location != source.location
    origin = source.read().state
    if origin.version < 4:
        raise ShimError("the state is in 0.11's format. Run `terraform refresh` with it first.")
    move.routes(origin, [wanted], elsewhere)  # a dry run fails where a real one would
    dry = call.invocation.enabled("-dry-run")

    def steps() -> list[Step]:
        before = source.read()
        if not elsewhere:
            return [
                Step(source, before, move.moved(before.state, move.routes(before.state, [wanted])))
            ]
        routes, there = move.routes(before.state, [wanted], elsewhere), target.read()
        blank = document.blank(call.binary.version)
        arrived = move.put(there.state if there.state.lineage else blank, before.state, routes)
        return [Step(target, there, arrived), Step(source, before, move.take(before.state, routes))]

    if not dry:
        with operation.recording(call, fix_id) as recorded:
            *arrival, departure = transaction.change_all(recorded, steps)
        _leave_a_backup(source, fix_id, departure, call.invocation.value("-backup"))
        for done in arrival:
            _leave_a_backup(target, fix_id, done, call.invocation.value("-backup-out"))
    lines = _lines(call, wanted, origin, "Would move" if dry else "Move")
    lines += [] if dry else [f"Successfully moved {len(lines)} object(s)."]
    shown = diagnostics.plain(failed.stdout).splitlines()
    return Result(0).with_output("".join(f"{n}\n" for n in lines if n not in shown).encode())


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


def _leave_a_backup(store: stores.Store, fix_id: str, done: Done, backup: str) -> None:
    """The file that Terraform itself would have left."""
    if done.before.data and isinstance(store, stores.FileStore):
        usual = f"{store.path}.{int(time.time())}.backup"
        path = store.call.path(usual if backup in ("", "-") else backup)
        try:  # not by a rename: `-backup=/dev/null` is how scripts ask for none
            with open(path, "wb", opener=files.private_opener) as file:
                file.write(done.before.data)
        except OSError as error:
            notes.note(fix_id, f"cannot write {path}: {error.strerror}. See `tfshim history`.")
