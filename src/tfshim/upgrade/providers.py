"""Giving the providers of a state from 0.12 or older their sources, only from evidence."""

import re

from tfshim.configuration import config
from tfshim.errors import ShimError
from tfshim.process.ask import ask, early_variables, failure
from tfshim.process.call import Call
from tfshim.state.document import State

# As 0.12 stores it, and as a later release's `state pull` prints it.
_LEGACY = r'provider(?:\.([\w-]+)|\["[^"]*/-/([\w-]+)"\])(?=(\.[\w-]+)?$)'
# Terraform assumes `hashicorp/` for any provider that has no source. For these that is true.
_HASHICORPS_OWN = """ad archive aws azuread azurerm azurestack boundary cloudinit consul dns
external google google-beta helm http kubernetes local nomad null opc oraclepaas random template tfe
time tls vault vsphere""".split()  # noqa: SIM905


def legacy(state: State) -> list[str]:
    """The providers that the state names without a source."""
    matches = (re.search(_LEGACY, resource.provider) for resource in state.resources)
    return sorted({found[1] or found[2] for found in matches if found} - {"terraform"})


def sources(call: Call, kinds: list[str]) -> dict[str, str]:
    listed = ask(call, "providers", "-no-color", *early_variables(call))
    if listed.status:
        raise failure("providers", listed)
    said = listed.stdout.decode().partition("required by state")[0]
    named = set(re.findall(r"provider\[([^\]/]+/(?!-/)[^\]/]+/[^\]/]+)\]", said))
    found = {}
    for kind in kinds:
        own = [source for source in named if source.endswith(f"/{kind}")]
        assumed = own and own[0].endswith(f"/hashicorp/{kind}") and kind not in _HASHICORPS_OWN
        if len(own) != 1 or (assumed and not _is_written(call, f"hashicorp/{kind}")):
            raise ShimError(
                f"the configuration does not name one source for the provider {kind}. Add its "
                "`source` to `required_providers`, in each module that uses it, and run this again."
            )
        found[kind] = own[0]
    return found


def _is_written(call: Call, source: str) -> bool:
    outer = config.root(call, "required_providers").all("terraform")
    lists = (block for settings in outer for block in settings.blocks)
    return any(
        f'{source}"' in value.source for block in lists for value in block.attributes.values()
    )


def qualified(state: State, wanted: dict[str, str]) -> State:
    def with_source(found: re.Match[str]) -> str:
        source = wanted.get(found[1] or found[2])
        return f'provider["{source}"]' if source else found[0]

    return state.with_resources(
        r._replace(provider=re.sub(_LEGACY, with_source, r.provider)) for r in state.resources
    )
