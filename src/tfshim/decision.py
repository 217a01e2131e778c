"""What holds for every command in a directory: the settings, the binary, the fixes to wake."""

import os

from tfshim import cache, catalogue, housekeeping, prescan, settings
from tfshim.binary import Binary
from tfshim.fixes import Fix
from tfshim.invocation.parse import Invocation
from tfshim.process.call import Call
from tfshim.records import NamedTuple
from tfshim.releases import managers, resolve, wrappers
from tfshim.settings import Settings


class Decision(NamedTuple):
    settings: Settings
    problems: list[str]  # unknown names in the settings
    binary: Binary
    reason: str  # why this binary
    overrides_path: bool  # a floating pin or required_version chose it, and not PATH
    triggers: prescan.Triggers
    explainers: prescan.Triggers  # the fixes that are loaded only after a failure
    dormant: tuple[str, ...]  # the fixes that have nothing to do in this directory
    history: str  # its directory, which takes a slow import to work out

    def call(self, invocation: Invocation) -> Call:
        return Call(self.binary, self.settings, invocation)

    def awake(self, invocation: Invocation) -> list[Fix]:
        """The fixes for this release and this command line, in the catalogue's order."""
        woken = self._woken(self.triggers, invocation)
        place = {fix_id: at for at, fix_id in enumerate(catalogue.FILES)}
        return list(
            map(catalogue.load, sorted(woken, key=lambda name: place.get(name, len(place))))
        )

    def waiting(self, invocation: Invocation) -> list[str]:
        """The ids of the fixes that would explain its failure."""
        return self._woken(self.explainers, invocation)

    def _woken(self, triggers: prescan.Triggers, invocation: Invocation) -> list[str]:
        if invocation.informational or not self.binary.version:
            return []
        return prescan.woken(triggers, invocation.command, prescan.cues(invocation.argv))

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


def decide_inside(program: str, args: list[str]) -> Decision:
    """For tfshim's own commands, whose -chdir stands for going there. Managers may ignore it."""
    decision, chdir = decide(program, args), prescan.chdir(args)
    if not (os.path.isdir(chdir) and decision.reason in managers.NAMES):
        return decision
    binary = wrappers.asked_inside(program, chdir, decision.binary, decision.settings)
    return _narrowed(decision, binary)


def _narrowed(decision: Decision, binary: Binary) -> Decision:
    """The decision for the release that a wrapper or a manager has just named."""
    triggers, explainers = _waking(decision.settings, binary, decision.dormant)
    return decision._replace(binary=binary, triggers=triggers, explainers=explainers)


def _work_out(program: str, chdir: str, key: str, may_download: bool) -> Decision:
    catalogue.watch_sources(inputs := cache.Inputs())
    if os.path.realpath(chdir or ".") != os.path.abspath(chdir or "."):
        inputs.exists(os.path.abspath(chdir))  # a link can be pointed elsewhere
    chosen, problems = settings.load(chdir or ".", inputs, catalogue.ids)
    choice = resolve.Resolver(program, chdir, chosen, inputs, may_download).resolve()
    data = os.path.join(os.path.abspath(chdir), inputs.getenv("TF_DATA_DIR") or ".terraform")
    dormant = catalogue.dormant(data, inputs)
    waking = _waking(chosen, choice.binary, dormant)
    decision = Decision(chosen, problems, *choice, *waking, dormant, chosen.history_directory())
    plain = {"settings": tuple(chosen._replace(mirror="")), "binary": tuple(choice.binary)}
    cache.remember(chosen.cache_directory(), key, inputs, decision._asdict() | plain)
    return decision


def _waking(
    chosen: Settings, binary: Binary, dormant: tuple[str, ...]
) -> tuple[prescan.Triggers, prescan.Triggers]:
    """The triggers and the explainers. Every directory with this release can share them."""
    deciding = chosen.disable, chosen.written_for, bool(chosen.protect)
    folder = chosen.cache_directory()
    key = repr((binary.product, binary.version, deciding, dormant))
    if isinstance(known := cache.recall(folder, key), tuple):
        return known
    catalogue.watch_sources(inputs := cache.Inputs())
    triggers: prescan.Triggers = {}
    explainers: prescan.Triggers = {}
    for fix in catalogue.everything():
        # With no version yet, every fix may be needed.
        if (
            fix.id not in dormant
            and fix.enabled(chosen)
            and (not binary.version or fix.covers(binary))
        ):
            for command, flags in fix.commands.items():
                own = explainers if fix.only_on_failure else triggers
                own.setdefault(command, {})[fix.id] = flags
    for command in prescan.RENAMING if chosen.protect else ():  # whatever is disabled
        triggers.setdefault(command, {})[catalogue.GUARD.id] = ()
    cache.remember(folder, key, inputs, (triggers, explainers))
    return triggers, explainers
