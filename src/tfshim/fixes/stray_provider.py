"""A provider that only the state names fails to install, and the error does not say who wants it.

That is the usual end of a provider's move to another namespace, or of a visit to OpenTofu.
"""

import re

from tfshim import ask, prescan
from tfshim.binary import TERRAFORM
from tfshim.fixes import EVERY_RELEASE, HINTS, Call, Fix, Result, flat_plugin_dir, for_pasting, on
from tfshim.output import diagnostics

_MISSING = (
    r"Failed to (query available|install|instantiate|resolve) provider|Missing required provider"
    r"|Failed to load plugin schemas|Could not load plugin|Provider configuration not present"
    r"|Incompatible provider version|Inconsistent dependency lock file"
)
_NOT_IN_THE_MIRROR = r"provider (\S+) was not found in any of the search locations"


def _required(call: Call) -> tuple[set[str], set[str]]:
    """The providers that the configuration requires, and those that only the state does."""
    listing = diagnostics.uncoloured(ask.ask(call, "providers", *ask.early_variables(call)).stdout)
    configured, _, stored = (
        set(re.findall(r"provider\[(\S+/\S+/\S+)\]", part))
        for part in listing.partition("Providers required by state")
    )
    return configured, stored - configured


def _is_named(provider: str, result: Result) -> bool:
    return bool(result.search(rf"\b{re.escape(provider.partition('/')[2])}(?![\w-])"))


def _advice(call: Call, result: Result, stray: str, configured: set[str]) -> str:
    host, namespace, kind = stray.split("/")
    successors = [name for name in configured if name.endswith(f"/{kind}")]
    if call.binary.product == TERRAFORM and ".opentofu." in host:
        back = for_pasting(call, "state", "replace-provider", stray, f"{namespace}/{kind}")
        return f"OpenTofu wrote this state. Use `tofu`, or go back for good with `{back}`."
    if len(successors) != 1 or _is_named(successors[0], result):
        return f"only the state needs {stray}, for objects that it made."
    replace = for_pasting(call, "state", "replace-provider", stray, successors[0])
    return (
        f"only the state names {stray}; the configuration has {successors[0]}. If that is the "
        f"same provider, run `{replace}`, and then `{for_pasting(call, 'init')}`."
    )


def explain(call: Call, result: Result) -> str | None:
    if not result.search(_MISSING) or result.search(diagnostics.LEGACY_PROVIDER):
        return None
    configured, strays = _required(call)
    if named := sorted(stray for stray in strays if _is_named(stray, result)):
        needed_to_destroy = result.search("Provider configuration not present")
        lines = (_advice(call, result, stray, configured) for stray in named)
        return " ".join(line for line in lines if "`" in line or not needed_to_destroy)
    missing = result.search(_NOT_IN_THE_MIRROR)
    if missing and missing[1].rpartition("/")[2] not in flat_plugin_dir.flat_files(call):
        fill = for_pasting(call, "providers", "mirror", "DIR")
        return (
            "the plugin directory must have it under HOST/NAMESPACE/TYPE/VERSION/OS_ARCH/. To fill "
            f"one where the registry can be reached: `{fill}`."
        )
    return None


FIX = Fix(
    id="stray-provider",
    kind=HINTS,
    summary="Says when a missing provider is one that only the state names, and how to replace it.",
    report="https://github.com/hashicorp/terraform/issues/26368",
    versions=EVERY_RELEASE | {"terraform": ">=0.13"},
    commands=on("init", "plan", *prescan.WRITING),
    explain=explain,
    only_on_failure=True,
)
