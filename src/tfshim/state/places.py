"""What tells one state from every other: where it is kept, and not who asks for it."""

import hashlib
import os
import re
from typing import Any

from tfshim.configuration import backend
from tfshim.configuration.backend import Backend
from tfshim.process.call import Call
from tfshim.state import stores
from tfshim.state.stores import Store

# Settings that say who asks, or how. Any other may say where, and so counts.
_NOT_A_PLACE = (
    r"secret(?!_suffix)|token|passw|passphrase|credential|access_key|private_key|security_"
    r"|profile|role|assume|external_id|session|client_|user|auth|impersonat|oidc|msi|tenant|^exec$"
    r"|cert|ca_file|key_file|shared_|encrypt|kms|sse_|^acl$|lock|dynamodb|retr|proxy|method|^skip_"
    r"|^iam|^sts|^sso"
)
# A backend takes these from the environment when its block does not set them.
_VARIABLES = {
    "http": {"address": "TF_HTTP_ADDRESS"},
    "consul": {"address": "CONSUL_HTTP_ADDR"},
    "s3": {"endpoint": "AWS_ENDPOINT_URL_S3 AWS_S3_ENDPOINT AWS_ENDPOINT_URL"},
    "pg": {
        "conn_str": "PG_CONN_STR",
        "schema_name": "PG_SCHEMA_NAME",
        "table_name": "PG_TABLE_NAME",
    }
    | {"host": "PGHOST", "port": "PGPORT", "database": "PGDATABASE"},
    "kubernetes": {
        "namespace": "KUBE_NAMESPACE",
        "host": "KUBE_HOST",
        "config_context": "KUBE_CTX",
    },
    "cloud": {"organization": "TF_CLOUD_ORGANIZATION", "hostname": "TF_CLOUD_HOSTNAME"},
}
_CREDENTIALS_INSIDE = r"(?<=//)[^/]*@|[?& ]?\b(?:\w*(?:token|password|sig\w*)|user)=[^& ]*"


def digest(call: Call, found: Backend) -> str:
    """The same for every clone and every colleague whose backend is in this place."""
    settings = dict(found.config)
    for name, variables in _VARIABLES.get(found.type, {}).items():
        given = filter(None, (settings.get(name), *map(call.getenv, variables.split())))
        settings[name] = next(given, None)
    located = ascii((found.type, sorted(_locating(settings))))
    return hashlib.sha256(located.encode()).hexdigest()[:32]


def _locating(value: Any, path: str = "") -> list[tuple[str, str]]:
    if isinstance(value, dict):
        wanted = (name for name in value if not re.search(_NOT_A_PLACE, name))
        return [pair for name in wanted for pair in _locating(value[name], f"{path}.{name}")]
    if isinstance(value, list):
        return [pair for item in value for pair in _locating(item, path)]
    if not isinstance(value, str) or value in ("", "true", "false"):
        return []
    return [(path, re.sub(_CREDENTIALS_INSIDE, "", value))]


def of(store: Store) -> str:
    """A file's path, or a backend's digest and the workspace."""
    if os.path.isabs(store.location):
        return store.location
    return f"{digest(store.call, backend.in_use(store.call))}/{store.call.workspace}"


def home(call: Call) -> str:
    """The place of the directory's own state, whichever files the command names."""
    return of(stores.source(stores.unflagged(call)))
