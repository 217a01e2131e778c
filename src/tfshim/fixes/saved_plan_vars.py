"""Before 1.10, `apply PLAN` rejects variables, even the ones that the plan was made with."""

import json
import os

from tfshim import files
from tfshim.capabilities import HCL2
from tfshim.configuration import syntax
from tfshim.fixes import ARGUMENTS, Call, Fix, Rewrite, on, rewritten
from tfshim.invocation.parse import VARIABLE_FLAGS
from tfshim.plans import plan


def _as_text(document: str | bytes) -> object:
    def convert(value: object) -> object:
        if isinstance(value, dict):
            return {key: convert(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(convert, value))
        return json.dumps(value) if isinstance(value, bool) else value

    return convert(json.loads(document, parse_int=str, parse_float=str))


def _same_as_planned(call: Call) -> bool:
    shown = _as_text(plan.shown(call, call.saved_plan))
    assert isinstance(shown, dict)
    planned = {name: entry["value"] for name, entry in shown.get("variables", {}).items()}
    given: dict[str, object] = {}
    for flag in call.invocation.only(*VARIABLE_FLAGS):
        text = flag.value or ""
        if flag.name == "-var":
            name, _, value = text.partition("=")
            plain = isinstance(planned.get(name), str)
            given |= {name: value} if plain else syntax.constants(f"{name} = {value}")
        elif os.path.isfile(path := call.path(text)):
            read = _as_text if path.endswith(".json") else syntax.constants
            values = read(files.read_text(path))
            if not isinstance(values, dict):
                return False
            given |= {name: value for name, value in values.items() if name in planned}
        else:
            return False
    return all(name in planned and planned[name] == value for name, value in given.items())


def rewrite(call: Call) -> Rewrite | None:
    if not (call.saved_plan and call.invocation.only(*VARIABLE_FLAGS)):
        return None
    try:
        same = call.binary.has(HCL2) and _same_as_planned(call)
    except (ValueError, RecursionError):
        same = False
    if not same:
        return Rewrite(
            call,
            "cannot confirm that these variables are the plan's own. If they are, drop them; "
            "if not, plan again",
        )
    reason = "dropped -var and -var-file, as the saved plan has the same values"
    return rewritten(call, call.invocation.without(*VARIABLE_FLAGS), reason)


FIX = Fix(
    id="saved-plan-vars",
    kind=ARGUMENTS,
    summary="Drops `-var` and `-var-file` from `apply PLAN` when they equal the plan's values.",
    report="https://github.com/gruntwork-io/terragrunt/issues/508",
    versions={"terraform": "<1.10", "tofu": "<1.11"},
    commands=on("apply", only_with=VARIABLE_FLAGS),
    rewrite=rewrite,
)
