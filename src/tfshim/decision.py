"""What holds for every command in a directory: the settings, the binary, the fixes to wake."""

import os
from typing import NamedTuple

from tfshim import cache, fixes, settings
from tfshim.invocation import glance
from tfshim.invocation.parse import Invocation
from tfshim.settings import Settings
from tfshim.terraform.binary import Binary
from tfshim.terraform.call import Call


class Decision(NamedTuple):
    settings: Settings
    problems: list[str]  # unknown names in the settings
    binary: Binary
    reason: str  # why this binary
    surprising: bool  # a floating pin or required_version chose it, and not PATH
    watch: glance.Watch
    history: str  # its directory, which takes a slow import to work out

    def call(self, invocation: Invocation) -> Call:
        return Call(self.binary, self.settings, invocation)

    def fixes_for(self, invocation: Invocation) -> list[fixes.Fix]:
        if invocation.informational:
            return []
        concerned = glance.concerned(self.watch, invocation.command, invocation.argv)
        # No fault can be told without a version, but the guard needs none.
        return fixes.load([i for i in concerned if self.binary.version or i == "destroy-guard"])


def decide(program: str, args: list[str], home: str = "", may_download: bool = False) -> Decision:
    key = cache.decision_key(program, glance.chdir(args))
    if isinstance(known := cache.recall(cache.location(home), key), dict):
        known.update(settings=Settings(*known["settings"]), binary=Binary(*known["binary"]))
        decision = Decision(**known)
    else:
        decision = _work_out(program, glance.chdir(args), key, may_download)
    if decision.binary.version:
        return decision
    from tfshim.releases import wrappers

    return _narrowed(
        decision, wrappers.asked(decision.binary, glance.chdir(args), decision.settings)
    )


def _work_out(program: str, chdir: str, key: str, may_download: bool) -> Decision:
    from tfshim.releases.resolve import Resolver

    inputs = _catalogue_inputs()
    directory = os.path.realpath(chdir or ".")
    if directory != os.path.abspath(chdir or "."):
        inputs.exists(os.path.abspath(chdir))  # a link can be pointed elsewhere
    chosen, problems = settings.load(directory, inputs, fixes.ids())
    binary, reason, surprising = Resolver(program, chdir, chosen, inputs, may_download).resolve()
    decision = Decision(
        chosen,
        problems,
        binary,
        reason,
        surprising,
        _watch(chosen, binary),
        chosen.history_directory(),
    )
    plain = {"settings": tuple(chosen._replace(mirror="")), "binary": tuple(binary)}
    cache.remember(chosen.cache_directory(), key, inputs, decision._asdict() | plain)
    return decision


def _watch(chosen: Settings, binary: Binary) -> glance.Watch:
    """With no version yet, every fix may be needed."""
    watch: glance.Watch = {}
    for fix in fixes.catalogue():
        if fix.enabled(chosen) and (not binary.version or fix.covers(binary)):
            for command in fix.commands:
                watch.setdefault(command, {})[fix.id] = fix.marks
    return watch


def _narrowed(decision: Decision, binary: Binary) -> Decision:
    """The decision for the version that a wrapper has just given."""
    folder, key = (
        decision.settings.cache_directory(),
        repr((binary, decision.settings._replace(mirror=""))),
    )
    if not isinstance(watch := cache.recall(folder, key), dict):
        cache.remember(folder, key, _catalogue_inputs(), watch := _watch(decision.settings, binary))
    return decision._replace(binary=binary, watch=watch)


def _catalogue_inputs() -> cache.Inputs:
    inputs = cache.Inputs()
    inputs.exists(os.path.dirname(fixes.__file__))  # another build has another catalogue
    return inputs
