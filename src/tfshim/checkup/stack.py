"""The checks of one directory, in every workspace."""

from collections.abc import Iterator

from tfshim import cache, notes
from tfshim.checkup import release, workspace
from tfshim.configuration import config, features
from tfshim.errors import ShimError, describe
from tfshim.fixes import Finding
from tfshim.guard import patterns
from tfshim.output.plan_text import PlannedChange
from tfshim.process.call import Call
from tfshim.records import NamedTuple
from tfshim.releases import constraints, required
from tfshim.state import compare, stores
from tfshim.upgrade import old_state


class Remark(NamedTuple):
    """A finding, or a check that could not be made, with its reason as the problem."""

    check: str
    finding: Finding
    workspaces: tuple[str, ...] = ()  # none where it is about the directory


class Report(NamedTuple):
    findings: list[Remark]
    unchecked: list[Remark]
    workspaces: list[str] = []  # noqa: RUF012 - never changed
    faults: "list[release.Fault]" = []  # noqa: RUF012
    # For each pattern in `protect`, whether it matches here. None where that could not be told.
    protects: dict[str, bool | None] = {}  # noqa: RUF012


def check(call: Call, plans: bool) -> Report:
    findings, unchecked = list(_of_the_configuration(call)), list[Remark]()
    try:
        names = stores.workspaces(old_state.named_for(call, call.workspace)) or [call.workspace]
    except ShimError as error:
        names = [call.workspace]
        unchecked.append(Remark("other workspaces", Finding(str(error), "")))
    if call.workspace not in names:  # reading it would create it
        problem = f"the selected workspace, {call.workspace}, does not exist"
        findings.append(Remark("workspace", Finding(problem, "Check TF_WORKSPACE, or select one.")))
    objects: list[compare.Instances | None] = [None] * bool(unchecked)
    if missing := _modules_not_installed(call):
        reason = f"{notes.listed(missing)} is not installed, so it may trigger further faults"
        unchecked.append(Remark("modules", Finding(reason, "")))
    for name in names:
        checked = _workspace(old_state.named_for(call, name), plans)
        findings += (Remark(*item, (name,)) for item in checked.findings)
        unchecked += (Remark(what, Finding(why, ""), (name,)) for what, why in checked.unchecked)
        objects.append(checked.objects)
    held = {f"state:{r.check}" for r in findings if r.check in ("tainted", "deposed")}
    faults = release.faults(call.binary, features.Features(call, held))
    return Report(_merged(findings), _merged(unchecked), names, faults, _protects(call, objects))


def _workspace(call: Call, plans: bool) -> "workspace.Checked":
    try:
        return workspace.check(call, plans)
    except Exception as error:  # one workspace that fails must not hide the others
        return workspace.Checked([("state", Finding("it cannot be checked", describe(error)))], [])


def _of_the_configuration(call: Call) -> Iterator[Remark]:
    for path in dict.fromkeys(path for _, module in config.tree(call) for path in module.unread):
        advice = "Run `terraform validate`."
        yield Remark("configuration", Finding(f"tfshim cannot parse {path}", advice))
    product, version = call.binary.product, call.binary.version
    wanted = required.with_modules(call.config_directory, product, cache.Inputs(), version)
    if wanted and not constraints.allows(wanted, call.binary.version):
        problem = f"{call.binary} does not meet required_version ({wanted})"
        yield Remark("required_version", Finding(problem, "Run `tfshim pin` with one that does."))


def _modules_not_installed(call: Call) -> list[str]:
    found = dict(config.tree(call))
    calls = ((*names, *b.labels) for names, module in found.items() for b in module.all("module"))
    return [".".join(f"module.{name}" for name in path) for path in calls if path not in found]


def _merged(remarks: list[Remark]) -> list[Remark]:
    """One remark for what several workspaces have in common."""
    merged: dict[tuple[str, ...], Remark] = {}
    for remark in remarks:
        key = remark.check, remark.finding.problem, remark.finding.advice
        earlier = merged[key].workspaces if key in merged else ()
        merged[key] = remark._replace(workspaces=earlier + remark.workspaces)
    return list(merged.values())


def _protects(call: Call, objects: "list[compare.Instances | None]") -> dict[str, bool | None]:
    if not call.settings.protect:
        return {}
    names = {name for held in objects for name, _ in held or ()}
    # What is declared and not yet made is protected too, whatever its key will be.
    coming = set(map(str, config.addresses(call))) - set(map(patterns.without_keys, names))

    def matches(pattern: str) -> bool | None:
        ways = ((pattern, names), (patterns.without_keys(pattern), coming))
        found = (
            patterns.matching([p], n, PlannedChange(n, "").type) for p, own in ways for n in own
        )
        return any(found) or (None if None in objects else False)

    return {pattern: matches(pattern) for pattern in call.settings.protect}
