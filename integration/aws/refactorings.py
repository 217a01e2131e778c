"""`tfshim moves` on the real aws provider, whose state is full of values that it filled in."""

import json
import re

import pytest

from integration.aws.stack import Stack, cloud
from integration.test_moves import moves
from tests.sandbox import ok

APP = """
resource "aws_dynamodb_table" "items" {
  name         = "${local.name}-items"
  billing_mode = "PAY_PER_REQUEST"
  hash_key     = "id"
  attribute {
    name = "id"
    type = "S"
  }
}
resource "aws_ecr_repository" "images" {
  name = local.name
}
resource "aws_sqs_queue" "jobs" {
  for_each = toset(["fast", "slow"])
  name     = "${local.name}-${each.key}"
  tags     = { Team = "a" }
}
resource "aws_ecs_task_definition" "web" {
  family                = local.name
  container_definitions = "[ {\\"name\\": \\"web\\", \\"image\\": \\"web:1\\", \\"memory\\": 128} ]"
}
resource "aws_security_group" "web" {
  name = local.name
}
resource "aws_security_group_rule" "out" {
  for_each          = toset(["10.1.0.0/16", "10.2.0.0/16"])
  type              = "egress"
  protocol          = "-1"
  from_port         = -1
  to_port           = -1
  cidr_blocks       = [each.key]
  security_group_id = aws_security_group.web.id
}
resource "aws_instance" "web" {
  count                  = 2
  ami                    = "ami-12345678"
  instance_type          = "t3.micro"
  vpc_security_group_ids = [aws_security_group.web.id]
  lifecycle {
    ignore_changes = [ami]
  }
}
resource "aws_iam_role" "web" {
  name = local.name
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { AWS = "*" } }]
  })
}
"""
NETWORK = """
locals {{
  ranges = {ranges}
}}
resource "aws_vpc" "main" {{
  cidr_block = "10.0.0.0/16"
}}
resource "aws_subnet" "private" {{
  {repeat}
  vpc_id     = aws_vpc.main.id
  cidr_block = {range}
}}
resource "aws_route_table" "private" {{
  {repeat}
  vpc_id = aws_vpc.main.id
}}
resource "aws_route_table_association" "private" {{
  {repeat}
  subnet_id      = aws_subnet.private[{key}].id
  route_table_id = aws_route_table.private[{key}].id
}}
"""
RANGES = [f"10.0.{n}.0/24" for n in (3, 1, 2)]


def counted(ranges):
    words = {"repeat": "count = length(local.ranges)", "range": "local.ranges[count.index]"}
    return NETWORK.format(ranges=json.dumps(ranges), key="count.index", **words)


def keyed(ranges):
    words = {"repeat": "for_each = toset(local.ranges)", "range": "each.key"}
    return NETWORK.format(ranges=json.dumps(ranges), key="each.key", **words)


def in_modules(*names, text=APP):
    call = 'module "{}" {{\n  source = "./app"\n  name = "${{local.name}}{}"\n}}\n'.format
    calls = "".join(call(name, f"-{n}" if n else "") for n, name in enumerate(names))
    inside = 'variable "name" {}\nlocals {\n  name = var.name\n}\n' + text
    return {"main.tf": calls, "app/main.tf": inside}


@pytest.fixture(scope="module")
def access():
    with cloud() as found:
        yield found


@pytest.fixture
def stack_of(access, tmp_path, request):
    name = request.node.name.replace("_", "-")[5:30].strip("-")
    return lambda files: Stack(tmp_path, name, *access, files)


def assert_moved(stack, files, renamed, destroyed=0):
    """`renamed` gives the right address for each object."""
    before = stack.ids()
    found = moves(stack.write(files).init(), "--apply")
    assert stack.ids() == {renamed(name): its_id for name, its_id in before.items()}
    assert found["after"]["destroy"] == len(found["destroyed"]) == destroyed
    assert found["after"]["add"] == 0


def test_into_a_module_with_a_drifted_tag_and_an_ignored_change(stack_of):
    changed = APP.replace('Team = "a"', 'Team = "b"').replace("ami-12345678", "ami-87654321")
    assert_moved(stack_of(APP), in_modules("app", text=changed), "module.app.{}".format)


def test_module_calls_renamed(stack_of):
    def renamed(name):
        return name.replace("module.a.", "module.z.").replace("module.b.", "module.y.")

    assert_moved(stack_of(in_modules("a", "b")), in_modules("z", "y"), renamed)


def test_a_release_of_a_module_that_renames_its_resources(stack_of):
    def renamed(text):
        return re.sub(
            r'(aws_(?:iam_role|dynamodb_table|security_group)(?:" "|\.))\w+', r"\1this", text
        )

    assert_moved(stack_of(in_modules("a")), in_modules("a", text=renamed(APP)), renamed)


def test_count_to_for_each_with_route_tables_that_are_alike(stack_of):
    def renamed(name):
        return re.sub(r"\[(\d)\]", lambda found: f'["{RANGES[int(found[1])]}"]', name)

    assert_moved(stack_of(counted(RANGES)), keyed(RANGES), renamed)


def test_the_first_item_of_a_counted_list_removed(stack_of):
    def renamed(name):
        return re.sub(r"\[(\d)\]", lambda found: f"[{(int(found[1]) - 1) % 3}]", name)

    assert_moved(stack_of(counted(RANGES)), counted(RANGES[1:]), renamed, destroyed=3)


def test_a_state_split_and_two_merged(stack_of):
    network = counted(RANGES)
    stack = stack_of(APP + network)
    before, other = stack.ids(), stack.dir / "network"
    stack.write(
        {
            "main.tf": APP,
            "network/main.tf": network,
            "network/provider.tf": stack.read("provider.tf"),
        }
    )
    ok(stack.bare("init", cwd=other))
    found = moves(stack, "--to", "network", "--apply")
    assert len(found["moves"]) == 10 and all(move["from"] == move["to"] for move in found["moves"])
    stack.write({"main.tf": APP + network, "network/main.tf": ""})
    ok(stack.tfshim("moves", "--to", "..", "--apply", cwd=other))
    assert stack.ids() == before
