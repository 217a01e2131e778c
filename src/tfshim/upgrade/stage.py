"""Planning in a private copy, whose backend is a private local one. Nothing is ever applied."""

import json
import os
import re
from contextlib import suppress

from tfshim import cache, files, scratch
from tfshim.ask import ask, early_variables
from tfshim.capabilities import HCL2
from tfshim.configuration import backend, config
from tfshim.errors import ShimError
from tfshim.invocation.parse import Flag
from tfshim.output import plan_text
from tfshim.output.result import Result
from tfshim.plans import plan
from tfshim.prescan import LOCK_FILE
from tfshim.process.call import Call
from tfshim.records import NamedTuple
from tfshim.state import document, localfile, migration, rehearsal
from tfshim.upgrade import changes, plugins, port, work
from tfshim.upgrade.changes import Change
from tfshim.upgrade.tree import Tree
from tfshim.upgrade.work import Stuck, Work

_OVERRIDE = "~tfshim_override.tf"  # overrides count in the order of their names


class Planned(NamedTuple):
    file: str
    changes: list[Change]


class Stage:
    def __init__(self, call: Call, tree: Tree) -> None:
        self.call, self.tree = call, tree
        self.states = files.private_directory(scratch.path("states"))
        self._providers: set[str] | None = None  # of the states that `init` has seen
        # With a link to a real state here, `init` would offer to migrate it.
        for name in cache.listing(call.directory, ("",)):
            if name == ".terraform" or name.startswith(backend.STATE):
                tree.remove(call.path(name))
        if locked := localfile.read(call.path(LOCK_FILE)):  # `init` must not write through a link
            tree.put(call.path(LOCK_FILE), locked)
        path, folder = json.dumps(self._place("default")), json.dumps(self.states)
        settings = f"    path = {path}\n    workspace_dir = {folder}\n"
        block = f'terraform {{\n  backend "local" {{\n{settings}  }}\n}}\n'
        tree.put(call.path(_OVERRIDE), block.encode())
        plugins.lend(call, tree.path(call.path(".terraform")))

    def _place(self, workspace: str) -> str:
        folder = self.states if workspace == "default" else os.path.join(self.states, workspace)
        return os.path.join(files.private_directory(folder), backend.STATE)

    def _private(self, call: Call) -> Call:
        def copied(flag: Flag, value: str) -> str:
            return self.tree.path(port.located(call, value)) if flag.name == "-var-file" else value

        flags = (
            call.invocation.without(*rehearsal.OWN_FLAGS, "-plugin-dir").with_values(copied).flags
        )
        there = migration.in_private(self.call, self.tree.path(call.directory), "plan", flags)
        return there.in_workspace(call.workspace)

    def _initialise(self, there: Call, providers: set[str]) -> None:
        """Again only for a state that has providers which the earlier ones lack."""
        if self._providers is None or not providers <= self._providers:
            self._run(
                there, "init", "-input=false", *plugins.flags(self.call), *early_variables(there)
            )
            self._providers = providers | (self._providers or set())
        if backend.in_use(there).config.get("workspace_dir") != self.states:
            raise ShimError("the private copy did not get its own backend, so nothing was planned.")

    def validate(self) -> None:
        """For a configuration with no state to plan."""
        self._initialise(there := self._private(self.call.in_workspace("default")), set())
        self._run(there, "validate")

    def plan(self, call: Call, state: bytes) -> Planned:
        """What this stage's release would do to that state, with the call's arguments."""
        there, saved = self._private(call), scratch.path("upgrade.tfplan")
        files.publish(self._place(call.workspace), state, durable=False)
        self._initialise(
            there, {resource.provider for resource in document.decode(state).resources}
        )
        flags = ("-input=false", "-detailed-exitcode", f"-out={saved}")
        result = self._run(there, "plan", *flags, *there.invocation.arguments)
        if there.binary.lacks(HCL2):
            return Planned(saved, changes.of_legacy_text(result.stdout, self.tree.prefix))
        if not result.status or _touches_no_object(result.stdout, there):
            return Planned(saved, [])
        shown = plan.document(plan.shown(there, saved))
        return Planned(saved, changes.of_plan(shown, self.tree.prefix))

    def _run(self, there: Call, command: str, *words: str) -> Result:
        result = ask(there, command, "-no-color", *words)
        if result.errors or result.status not in (0, 2 * (command == "plan")):
            found = work.from_errors(result, self.call.directory, self.tree.prefix)
            details = self._details(there) if any(item.file for item in found) else {}
            raise Stuck([_detailed(item, details) for item in found])
        return result

    def _details(self, there: Call) -> dict[tuple[str, int, str], tuple[str, str]]:
        """`validate` gives no variable its value, so it quotes one only from a variable file."""
        found = {}
        with suppress(ValueError, KeyError, TypeError):
            for said in json.loads(ask(there, "validate", "-json").stdout)["diagnostics"]:
                if (place := said.get("range")) and place["filename"].endswith(config.SUFFIXES):
                    path = os.path.normpath(self.call.path(place["filename"]))
                    key = path, place["start"]["line"], work.headline(said["summary"])
                    found[key] = said["summary"], said["detail"]
        return found

    def lock_file(self) -> bytes:
        """The providers that the proof was made with."""
        return localfile.read(self.tree.path(self.call.path(LOCK_FILE)))


def _touches_no_object(printed: bytes, call: Call) -> bool:
    """The status is 2 for outputs and moves too, and `show` would start every provider again."""
    text = plan_text.read(printed, call.binary)
    totals = set(re.findall(rb"(?m)^Plan: (.*?)\r?$", printed))
    idle = totals <= {b"0 to add, 0 to change, 0 to destroy."}
    return idle and text.complete and all(change.action == "move" for change in text.changes)


def _detailed(item: Work, details: dict[tuple[str, int, str], tuple[str, str]]) -> Work:
    problem, detail = details.get((item.file, item.line, item.problem), (item.problem, ""))
    detail = _without_addresses(detail.partition("\n\n")[0])
    return item._replace(problem=_without_addresses(problem), advice=item.advice or detail)


def _without_addresses(text: str) -> str:
    """A module's source can hold a token."""
    return " ".join(re.sub(r"\S+://\S+", "…", text).split())
