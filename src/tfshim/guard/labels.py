"""What is lost with an object. The files in types/ have a label for each resource type."""

import functools
from collections.abc import Callable
from typing import Any

from tfshim.libraries import pkgutil
from tfshim.output.plan_text import PlannedChange, Values
from tfshim.records import NamedTuple

HARMLESS = "described"  # the configuration describes it in full, so a second apply brings it back
# These are refused even when tainted: the object may have been in use since.
DATA = {
    "records": "It holds records, which a new one will not have",
    "files": "It holds files, which a new one will not have",
    "messages": "It holds messages that may not have been read",
    "logs": "It holds logs, which a new one will not have",
    "keys": "It holds a key or a secret that cannot be made again",
    "backups": "It holds backups",
    "users": "It holds accounts and their credentials",
    "history": "It holds a history that a new one will not have",
    "generated": "It is a generated name or password, and a new one will differ",
}
# These are refused unless they are tainted.
SHARED = {
    "machine": "It runs workloads, which stop and lose what they keep locally",
    "cluster": "It is a cluster, and what runs in it goes with it",
    "network": "It is part of a network that others live in",
    "address": "It has an address that others hold on to",
    "zone": "It is a DNS zone, and a new one gets other name servers",
    "identity": "It is an identity, and what was granted to it elsewhere breaks",
    "container": "It contains other things, which go with it",
    "purchase": "It is a purchase or a reservation that cannot simply be made again",
    "provisioner": "It has a provisioner that may run when it is destroyed",
    "unknown": "It is of a type that tfshim does not know, and may hold data",
}
_PROVIDERS = ("aws", "azurerm", "google", "kubernetes")


class Exemption(NamedTuple):
    """When an object of one of these types is harmless after all."""

    types: str
    holds: Callable[[Values], Any] = lambda _: True
    action: str = ""  # or any


def _has(*names: str) -> Callable[[Values], bool]:
    return lambda values: any(
        values.get(name) not in (None, "", [], False, "false") for name in names
    )


def _lacks(name: str) -> Callable[[Values], bool]:
    return lambda values: not _has(name)(values)


def _is(name: str, *wanted: str) -> Callable[[Values], bool]:
    return lambda values: values.get(name) in wanted


def _is_a_folder(values: Values) -> bool:
    return str(values.get("key")).endswith("/")


def _is_an_optional_addon(values: Values) -> bool:
    return values.get("addon_name") not in (None, "vpc-cni", "coredns", "kube-proxy")


_SECRET_VERSIONS = "aws_secretsmanager_secret_version google_secret_manager_secret_version"
EXEMPTIONS = (
    # The configuration uploaded the content.
    Exemption("aws_s3_object aws_s3_bucket_object", _has("source", "content", "content_base64")),
    Exemption("aws_s3_object aws_s3_bucket_object", _is_a_folder),
    Exemption("google_storage_bucket_object", _has("source", "content")),
    Exemption("azurerm_storage_share_file", _has("source")),
    Exemption(
        "azurerm_storage_blob",
        lambda values: values.get("type") == "Block" and _has("source", "source_content")(values),
    ),
    Exemption("aws_ssm_parameter", _is("type", "String", "StringList")),
    # A rotation puts the next value in its place.
    Exemption(
        f"{_SECRET_VERSIONS} google_secret_manager_regional_secret_version", action="replace"
    ),
    Exemption(
        "google_compute_ssl_certificate google_compute_region_ssl_certificate", action="replace"
    ),
    Exemption(
        "aws_acm_certificate",
        lambda values: (
            (values.get("type"), values.get("validation_method")) == ("AMAZON_ISSUED", "DNS")
        ),
        "replace",
    ),
    # The provider leaves the real object where it is.
    Exemption(
        "aws_cloudwatch_log_group aws_lambda_layer_version aws_lambda_function",
        _has("skip_destroy"),
    ),
    Exemption("aws_default_vpc aws_default_subnet", _lacks("force_destroy")),
    Exemption("aws_eks_addon", _has("preserve")),
    Exemption("google_project_service", _lacks("disable_on_destroy")),
    # It holds nothing of its own, unless a setting says so.
    Exemption("aws_lambda_function", _lacks("publish")),
    Exemption("aws_lambda_invocation", lambda values: values.get("lifecycle_scope") != "CRUD"),
    Exemption("aws_fms_policy", _lacks("delete_all_policy_resources")),
    Exemption("aws_auditmanager_account_registration", _lacks("deregister_on_destroy")),
    Exemption("aws_eks_addon", _is_an_optional_addon),
    Exemption("google_bigquery_table", _has("view")),
)


def of_type(kind: str) -> str:
    provider = kind.partition("_")[0]
    return _table(provider if provider in _PROVIDERS else "others").get(kind, "unknown")


def of_change(change: PlannedChange) -> str:
    """With its attributes unknown, an object has its type's label, which is the careful one."""
    label, values = of_type(change.type), change.values
    exempt = values is not None and any(
        change.type in rule.types.split()
        and rule.action in ("", change.action)
        and rule.holds(values)
        for rule in EXEMPTIONS
    )
    if label == HARMLESS or exempt:
        return "provisioner" if change.provisioned else HARMLESS
    return label


@functools.cache
def _table(name: str) -> dict[str, str]:
    lines = (pkgutil.get_data("tfshim.guard", f"types/{name}.txt") or b"").decode().splitlines()
    return dict(line.split() for line in lines if line.strip() and not line.startswith("#"))
