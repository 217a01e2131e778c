"""Giving the providers of a state from 0.12 or older their sources."""

import re

from tfshim.state.document import State

# Terraform assumes `hashicorp/` for any provider that has no source. For these that is true.
HASHICORPS_OWN = """ad archive aws azuread azurerm azurestack boundary cloudinit consul dns
external google google-beta helm http kubernetes local nomad null opc oraclepaas random template tfe
time tls vault vsphere""".split()  # noqa: SIM905
# As 0.12 stores it, and as a later release's `state pull` prints it, with its default host.
_LEGACY = r'provider(?:\.([\w-]+)|\["([^"]*)/-/([\w-]+)"\])(?=(\.[\w-]+)?$)'


def legacy(state: State) -> list[str]:
    """The providers that the state names without a source."""
    matches = (re.search(_LEGACY, resource.provider) for resource in state.resources)
    return sorted({found[1] or found[3] for found in matches if found} - {"terraform"})


def qualified(pulled: State, sources: dict[str, str]) -> State:
    def with_source(found: re.Match[str]) -> str:
        if not (found[2] and (source := sources.get(found[3], "").lower())):
            return found[0]
        *_, host, namespace, name = [
            found[2],
            *["hashicorp"] * ("/" not in source),
            *source.split("/"),
        ]
        return f'provider["{host}/{namespace}/{name}"]'

    return pulled.with_resources(
        r._replace(provider=re.sub(_LEGACY, with_source, r.provider)) for r in pulled.resources
    )
