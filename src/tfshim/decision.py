"""What holds for every command in a directory: the settings, the binary, the fixes to wake."""

import os
from typing import NamedTuple

from tfshim import cache, fixes, launch, settings
from tfshim.invocation import glance
from tfshim.invocation.parse import Invocation
from tfshim.settings import Settings
from tfshim.terraform.binary import Binary, probe
from tfshim.terraform.call import Call


class Decision(NamedTuple):
    settings: Settings
    problems: list[str]  # unknown names in the settings
    binary: Binary
    reason: str  # why this binary
    surprising: bool  # a floating pin or required_version chose it, and not PATH
    watch: launch.Watch

    def call(self, invocation: Invocation) -> Call:
        return Call(self.binary, self.settings, invocation)

    def fixes_for(self, invocation: Invocation) -> list[fixes.Fix]:
        if invocation.informational or not self.binary.version:
            return []
        found = fixes.load(launch.concerned(self.watch, invocation.command, invocation.argv))
        return [fix for fix in found if not self.binary.wrapper or fix.covers(self.binary)]


def decide(program: str, args: list[str], home: str = "", may_download: bool = False) -> Decision:
    key = launch.decision_key(program, args)
    if isinstance(known := cache.recall(cache.location(home), key), dict):
        known.update(settings=Settings(*known["settings"]), binary=Binary(*known["binary"]))
        decision = Decision(**known)
    else:
        decision = _work_out(program, glance.chdir(args), key, may_download)
    if decision.binary.wrapper:
        return decision._replace(binary=probe(decision.binary, glance.chdir(args)))
    return decision


def _work_out(program: str, chdir: str, key: str, may_download: bool) -> Decision:
    from tfshim.releases.resolve import Resolver

    inputs = cache.Inputs()
    directory = os.path.realpath(chdir or ".")
    if directory != os.path.abspath(chdir or "."):
        inputs.exists(os.path.abspath(chdir))  # a link can be pointed elsewhere
    inputs.exists(os.path.dirname(fixes.__file__))  # another build has another catalogue
    chosen, problems = settings.load(directory, inputs, fixes.ids())
    binary, reason, surprising = Resolver(program, chdir, chosen, inputs, may_download).resolve()
    watch: launch.Watch = {}
    for fix in fixes.catalogue():
        if fix.enabled(chosen) and (binary.wrapper or fix.covers(binary)):
            for command in fix.commands:
                watch.setdefault(command, {})[fix.id] = fix.marks
    decision = Decision(chosen, problems, binary, reason, surprising, watch)
    plain = {"settings": tuple(chosen._replace(mirror="")), "binary": tuple(binary)}
    cache.remember(chosen.cache_directory(), key, inputs, decision._asdict() | plain)
    return decision
