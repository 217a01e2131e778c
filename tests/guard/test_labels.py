import re
from pathlib import Path

import pytest

import tfshim.guard
from tfshim.guard import labels
from tfshim.output.plan_text import PlannedChange

FILES = sorted(Path(tfshim.guard.__file__).with_name("types").iterdir())
ROWS = [
    (path.stem, *line.split())
    for path in FILES
    for line in path.read_text().splitlines()
    if not line.startswith("#")
]
# The aws provider's names for the types that cfn-lint (aws-cloudformation/cfn-lint) calls stateful.
STATEFUL = """
backup_vault cloudformation_stack cloudwatch_log_group cognito_user_pool db_instance
docdb_cluster docdb_cluster_instance dynamodb_global_table dynamodb_table dynamodb_table_replica
ebs_volume ebs_volume_copy efs_file_system elasticache_cluster elasticache_replication_group
elasticsearch_domain emr_cluster fsx_lustre_file_system fsx_ontap_file_system
fsx_openzfs_file_system fsx_windows_file_system kinesis_stream kms_external_key kms_key
neptune_cluster neptune_cluster_instance opensearch_domain organizations_account qldb_ledger
rds_cluster rds_cluster_instance redshift_cluster s3_bucket secretsmanager_secret
serverlessapplicationrepository_cloudformation_stack simpledb_domain sqs_queue
"""


def test_each_row_is_found_once_and_has_a_known_label():
    assert len({kind for _, kind, _ in ROWS}) == len(ROWS) > 4000
    for _, kind, label in ROWS:
        assert labels.of_type(kind) == label
        assert label in (labels.HARMLESS, *labels.DATA, *labels.SHARED), kind


@pytest.mark.parametrize("name", STATEFUL.split())
def test_a_stateful_type_holds_data(name):
    assert labels.of_type(f"aws_{name}") in labels.DATA


def test_no_type_that_is_named_like_a_store_is_harmless():
    stores = (
        r".*_(bucket|database|volume|disk|snapshot|vault|file_system|log_group|storage_account)"
    )
    named = {kind: label for _, kind, label in ROWS if re.fullmatch(stores, kind)}
    pointers = "location|linked|policy|dataset|_job_|attached|backend|firebase|export"
    named = {kind: label for kind, label in named.items() if not re.search(pointers, kind)}
    assert len(named) > 80
    assert [kind for kind, label in named.items() if label == labels.HARMLESS] == []


def test_each_exemption_is_for_a_type_that_is_refused_without_it():
    for kind in {kind for rule in labels.EXEMPTIONS for kind in rule.types.split()}:
        assert labels.of_type(kind) not in (labels.HARMLESS, "unknown"), kind


@pytest.mark.parametrize(
    ("kind", "action", "values", "harmless"),
    [
        ("aws_s3_object", "delete", {"source": "a.js", "key": "a"}, True),
        ("aws_s3_object", "delete", {"source": None, "content": "", "key": "imported"}, False),
        ("aws_s3_object", "delete", None, False),
        ("aws_ssm_parameter", "delete", {"type": "String"}, True),
        ("aws_ssm_parameter", "delete", {"type": "SecureString"}, False),
        ("aws_secretsmanager_secret_version", "replace", {}, True),
        ("aws_secretsmanager_secret_version", "delete", {}, False),
        ("aws_lambda_layer_version", "replace", {"skip_destroy": True}, True),
        ("aws_lambda_layer_version", "replace", {"skip_destroy": "false"}, False),
        ("aws_lambda_function", "delete", {"publish": False}, True),
        ("aws_lambda_function", "delete", {"publish": True}, False),
        ("azurerm_storage_blob", "replace", {"type": "Block", "source": "a"}, True),
        ("azurerm_storage_blob", "replace", {"type": "Page", "source": "a"}, False),
        ("google_bigquery_table", "delete", {"view": [{"query": "q"}]}, True),
        ("google_bigquery_table", "delete", {"view": []}, False),
        ("aws_type_of_a_later_release_rule", "delete", {}, False),
    ],
)
def test_the_action_and_the_attributes_count(kind, action, values, harmless):
    found = labels.of_change(PlannedChange(f"{kind}.a", action, values=values))
    assert (found == labels.HARMLESS) is harmless
