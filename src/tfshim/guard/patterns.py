"""Patterns for `allow`, `protect` and the routine types. Only `*` is special."""

import fnmatch
import functools
import re
from collections.abc import Iterable

from tfshim.invocation.address import KEY

# Types that hold no data, so that a second apply brings back all that the first one took.
ROUTINE = (
    *("null_resource", "terraform_data", "local_file", "local_sensitive_file", "time_sleep"),
    *("aws_*_attachment", "aws_*_association", "aws_*_rule", "aws_route"),
    *("aws_*_permission", "aws_*_permissions", "aws_launch_configuration"),
    *("aws_ecs_task_definition", "aws_lambda_layer_version"),
    *("aws_api_gateway_deployment", "aws_apigatewayv2_deployment", "aws_appconfig_deployment"),
    *("azurerm_*_attachment", "azurerm_*_association", "azurerm_*_rule", "azurerm_route"),
    *("azurerm_role_assignment", "azurerm_*_role_assignment"),
    *("google_*_iam_binding", "google_*_iam_member"),
    *("kubernetes_deployment", "kubernetes_deployment_v1"),
    *("kubernetes_role_binding*", "kubernetes_cluster_role_binding*"),
)
# These match a pattern above, but take files, keys or an address range with them.
NOT_ROUTINE = (
    *("aws_fsx_data_repository_association", "aws_storagegateway_file_system_association"),
    *("aws_dx_macsec_key_association", "aws_vpc_ipv6_cidr_block_association", "aws_rbin_rule"),
    "azurerm_*_authorization_rule",
)


def is_routine(kind: str) -> bool:
    return bool(_first(ROUTINE, [kind])) and not _first(NOT_ROUTINE, [kind])


def matching(patterns: Iterable[str], place: str, kind: str) -> str:
    """The first pattern that names this object: by type, address, resource or module."""
    return _first(patterns, [kind, *_names(place)]) if patterns else ""


def _names(place: str) -> list[str]:
    steps = re.findall(rf"[^.\[]+(?:{KEY})?", place)
    depth = 0
    while steps[depth : depth + 1] == ["module"]:
        depth += 2
    wholes = [".".join(steps[:end]) for end in (*range(2, depth + 1, 2), len(steps))]
    # Also without the last key, without every key, and with the quotes that a shell would strip.
    edits = (rf"{KEY}$", KEY, r'(?<=\[)"|"(?=\])')
    return wholes + [re.sub(edit, "", whole) for whole in wholes for edit in edits]


def _first(patterns: Iterable[str], names: list[str]) -> str:
    return next((p for p in patterns if any(map(_compiled(p).match, names))), "")


@functools.cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(fnmatch.translate(re.sub(r"[\[?]", r"[\g<0>]", pattern)))
