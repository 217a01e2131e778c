"""Seventeen ordinary changes to `main.tf`, picked to favour deletions.

Each edits lines that no other one does, so they can follow each other in any order.
"""

import re
from typing import NamedTuple


class Change(NamedTuple):
    edits: dict[str, str]
    destroys: tuple[str, ...] = ()

    def made_to(self, text):
        for old, new in self.edits.items():
            assert old in text, old
            text = text.replace(old, new)
        return text


class Removal(NamedTuple):
    address: str

    @property
    def destroys(self):
        return (self.address,)

    def made_to(self, text):
        block = r'(?ms)^resource "{}" "{}" {{$.*?^}}$'.format(*self.address.split("."))
        text, count = re.subn(block, "", text)
        assert count == 1, self.address
        return text


TABLE = "aws_dynamodb_table.orders"

PASS = {
    "policy-text": Change({'"dynamodb:GetItem"': '"dynamodb:GetItem", "dynamodb:Query"'}),
    "rule-cidr": Change({"10.1.0.0/16": "10.2.0.0/16"}, ("aws_security_group_rule.https",)),
    "subnet-and-tags": Change(
        {'"us-east-1c"': '"us-east-1c", "us-east-1d"', '"shop" }': '"shop", tier = "1" }'}
    ),
    "dns-and-ssm-values": Change({"192.0.2.10": "192.0.2.11", '"info"': '"debug"'}),
    "site-deploy": Change(
        {'"app.3f9a1c.js" = "start(1)"': '"app.b72e04.js" = "start(2)"'},
        ('aws_s3_object.site["app.3f9a1c.js"]',),
    ),
    "lambda-code": Change({"api/1.0.0.zip": "api/1.1.0.zip"}, ("aws_s3_object.api",)),
    "record-removed": Removal("aws_route53_record.legacy"),
    "parameter-removed": Removal("aws_ssm_parameter.banner"),
    "alarm-renamed": Change({'-errors"': '-failures"'}, ("aws_cloudwatch_metric_alarm.errors",)),
    "secret-rotated": Change(
        {"first-token": "second-token"}, ("aws_secretsmanager_secret_version.token",)
    ),
    "cors-removed": Removal("aws_s3_bucket_cors_configuration.site"),
    # What a new major version of a module that packages a function does.
    "packager-bumped": Change(
        {"packager 7": "packager 8"},
        ("aws_s3_object.worker", "local_file.package", "null_resource.package"),
    ),
}
EITHER = {
    "policy-description": Change(
        {"Reads orders": "Reads the orders"},
        ("aws_iam_policy.worker", "aws_iam_role_policy_attachment.worker"),
    ),
    "group-description": Change(
        {"Web servers": "The web servers"},
        ("aws_security_group.web", "aws_security_group_rule.https"),
    ),
}
REFUSE = {
    "log-group-renamed": Change({'/app"': '/application"'}, ("aws_cloudwatch_log_group.app",)),
    "first-subnet-dropped": Change({'"us-east-1a", ': ""}, ("aws_subnet.private[0]",)),
    "hash-key": Change({'"order_id"': '"customer_id"'}, (TABLE,)),
}
