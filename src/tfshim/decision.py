"""What holds for every command in a directory: the settings, the binary, the fixes to wake."""

import os
from typing import NamedTuple

from tfshim import cache, catalogue, housekeeping, prescan, settings
from tfshim.binary import Binary
from tfshim.fixes import Fix
from tfshim.invocation.parse import Invocation
from tfshim.process.call import Call
from tfshim.releases import resolve, wrappers
from tfshim.settings import Settings


class Decision(NamedTuple):
    settings: Settings
    problems: list[str]  # unknown names in the settings
    binary: Binary
    reason: str  # why this binary
    overrides_path: bool  # a floating pin or required_version chose it, and not PATH
    triggers: prescan.Triggers
    history: str  # its directory, which takes a slow import to work out

    def call(self, invocation: Invocation) -> Call:
        return Call(self.binary, self.settings, invocation)

    def awake(self, invocation: Invocation) -> list[Fix]:
        """The fixes for this release and this command line, in the catalogue's order."""
        if invocation.informational or not self.binary.version:
            return []
        woken = prescan.woken(self.triggers, invocation.command, invocation.argv)
        place = {fix_id: at for at, fix_id in enumerate(catalogue.FILES)}
        return list(
            map(catalogue.load, sorted(woken, key=lambda name: place.get(name, len(place))))
        )

    def keep_house(self, call: Call) -> None:
        if cache.sweep_due(self.settings.cache_directory(), self.history):
            housekeeping.run(call)


def decide(program: str, args: list[str], home: str = "", may_download: bool = False) -> Decision:
    chdir = prescan.chdir(args)
    key = cache.decision_key(program, chdir)
    if isinstance(known := cache.recall(cache.location(home), key), dict):
        known.update(settings=Settings(*known["settings"]), binary=Binary(*known["binary"]))
        decision = Decision(**known)
    else:
        decision = _work_out(program, chdir, key, may_download)
    if decision.binary.version:
        return decision
    return _narrowed(decision, wrappers.asked(decision.binary, chdir, decision.settings))


def _work_out(program: str, chdir: str, key: str, may_download: bool) -> Decision:
    catalogue.watch_sources(inputs := cache.Inputs())
    if os.path.realpath(chdir or ".") != os.path.abspath(chdir or "."):
        inputs.exists(os.path.abspath(chdir))  # a link can be pointed elsewhere
    chosen, problems = settings.load(chdir or ".", inputs, catalogue.ids())
    choice = resolve.Resolver(program, chdir, chosen, inputs, may_download).resolve()
    triggers = _triggers(chosen, choice.binary)
    decision = Decision(chosen, problems, *choice, triggers, chosen.history_directory())
    plain = {"settings": tuple(chosen._replace(mirror="")), "binary": tuple(choice.binary)}
    cache.remember(chosen.cache_directory(), key, inputs, decision._asdict() | plain)
    return decision


def _triggers(chosen: Settings, binary: Binary) -> prescan.Triggers:
    """With no version yet, every fix may be needed."""
    triggers: prescan.Triggers = {}
    for fix in catalogue.everything():
        if fix.enabled(chosen) and (not binary.version or fix.covers(binary)):
            for command, flags in fix.commands.items():
                triggers.setdefault(command, {})[fix.id] = flags
    for command in prescan.RENAMING if chosen.protect else ():  # whatever is disabled
        triggers.setdefault(command, {})[catalogue.GUARD.id] = ()
    return triggers


def _narrowed(decision: Decision, binary: Binary) -> Decision:
    """The decision for the version that a wrapper has just given."""
    folder = decision.settings.cache_directory()
    key = repr((binary, decision.settings._replace(mirror="")))
    if not isinstance(triggers := cache.recall(folder, key), dict):
        catalogue.watch_sources(inputs := cache.Inputs())
        cache.remember(folder, key, inputs, triggers := _triggers(decision.settings, binary))
    return decision._replace(binary=binary, triggers=triggers)
