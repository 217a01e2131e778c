"""With any `-backend-config`, Terraform skips the backend block's settings that it does not know.

So an s3 backend runs with no lock where its table is named by `lock_table`, which went in 0.13, and
with the caller's own credentials where it has a `role_arn`, which went in 1.10. In a flag or its
file these names are an error.
"""

from tfshim import notes
from tfshim.capabilities import NO_S3_LOCK_TABLE, S3_ROLE_IS_NESTED
from tfshim.configuration import backend, config, syntax
from tfshim.fixes import EVERY_RELEASE, OLD_SCRIPTS, Call, Fix, Result, Rewrite, on
from tfshim.invocation.parse import Flag
from tfshim.state import migration

FLAG = "-backend-config"
# Each old setting, and its name inside `assume_role`.
_ROLE = {
    "role_arn": "role_arn",
    "session_name": "session_name",
    "external_id": "external_id",
    "assume_role_duration_seconds": "duration",
    "assume_role_policy": "policy",
    "assume_role_policy_arns": "policy_arns",
    "assume_role_tags": "tags",
    "assume_role_transitive_tag_keys": "transitive_tag_keys",
}
_SUCCESSORS = {"lock_table": "dynamodb_table"} | dict.fromkeys(_ROLE, "assume_role")
_GONE = {"lock_table": NO_S3_LOCK_TABLE} | dict.fromkeys(_ROLE, S3_ROLE_IS_NESTED)


def _block(call: Call) -> "syntax.Block | None":
    return config.setting(call, "backend") if call.invocation.enabled("-backend", True) else None


def _successors(old: dict[str, object]) -> dict[str, object]:
    """An empty value counts as none, as it did."""
    role = {_ROLE[name]: value for name, value in old.items() if name in _ROLE and value}
    for name in ("policy_arns", "tags", "transitive_tag_keys"):
        if isinstance(text := role.get(name), str):  # a flag has these as HCL
            role |= syntax.constants(f"{name} = {text}")
    if "duration" in role:
        role["duration"] = f"{role['duration']}s"
    new = {"dynamodb_table": old.get("lock_table"), "assume_role": "role_arn" in role and role}
    return {name: value for name, value in new.items() if value}


def _without(call: Call, given: Flag, old: dict[str, object]) -> Flag | None:
    settings = migration.given(call, given.value or "") if given.name == FLAG else {}
    if old.keys().isdisjoint(settings):
        return given
    rest = {name: value for name, value in settings.items() if name not in old}
    return migration.in_a_file(rest) if rest else None


def rewrite(call: Call) -> Rewrite | None:
    if not ((block := _block(call)) and block.labels == ("s3",)):
        return None
    _, settings = migration.intended(call := call.repeatable()) or ("", {})
    old = {n: value for n, value in settings.items() if n in _GONE and call.binary.has(_GONE[n])}
    if not old:
        return None
    flags = tuple(filter(None, (_without(call, each, old) for each in call.invocation.flags)))
    if flags == call.invocation.flags:  # Terraform takes this, so a pipeline may rely on it
        old = {name: old[name] for name in old if call.settings.scripts_predate(_GONE[name])}
    try:
        new = {name: value for name, value in _successors(old).items() if not settings.get(name)}
    except ValueError:  # the old release would have failed too
        return None
    invocation = call.invocation._replace(
        flags=(*flags, migration.in_a_file(new)) if new else flags
    )
    if invocation == call.invocation:
        return None
    done = f"passed them as {notes.listed(new)}" if new else "left them out, as they do nothing"
    reason = f"{call.binary} lacks these settings of the s3 backend: {notes.listed(old)}; {done}"
    return Rewrite(call.with_invocation(invocation), reason)


def explain(call: Call, result: Result) -> str | None:
    """The record has every setting that the release knows, even one with no value."""
    if result.status or not ((block := _block(call)) and (found := backend.recorded(call))):
        return None
    if block.labels != (found.type,):  # `init` failed, behind a wrapper that exits 0 all the same
        return None
    unknown = (name for name in block.attributes if name not in (*found.config, "//"))
    if not (skipped := [n for n in unknown if not found.config.get(_SUCCESSORS.get(n, ""))]):
        return None
    return (
        f"{call.binary} does not know {notes.listed(skipped)} in the {found.type} backend's block, "
        f"and with {FLAG} it says nothing. Correct the block, and add -reconfigure to this command."
    )


FIX = Fix(
    id="backend-settings",
    kind=OLD_SCRIPTS,
    summary="Passes the s3 backend's old settings on by their new names, and names skipped ones.",
    report="https://github.com/hashicorp/terraform/blob/v1.15.5/internal/configs/module_merge_body.go",
    versions=EVERY_RELEASE | {"terraform": ">=0.12"},
    commands=on("init", only_with=(FLAG,)),
    rewrite=rewrite,
    explain=explain,
)
