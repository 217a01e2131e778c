"""What an upgrade from 0.11 gets wrong by hand. Each is handled, or stops with its place named."""

import codecs
import json
import subprocess

import pytest

from integration import binaries
from integration.old_stack import NEW, OldStack
from tests.sandbox import ok

ALL = ("--write", "--apply")
VALUES = {
    "main.tf": """variable "enabled" {
  default = true
}

variable "zones" {
  default = ["a", "b"]
}

locals {
  half = "${1 + 7 / 2}"
}

resource "null_resource" "values" {
  triggers {
    flag  = "${var.enabled}"
    label = "on-${var.enabled}"
    same  = "${8 / 2}"
  }
}

resource "null_resource" "follower" {
  triggers {
    id = "${null_resource.values.id}"
  }
}

resource "local_file" "config" {
  content  = "marker"
  filename = "${path.module}/out/config.txt"
}

module "m" {
  source = "./m"
  half   = "${local.half}"
}

output "zones" {
  value = ["${var.zones}"]
}

output "third" {
  value = "${10 / 4}"
}
""",
    "m/main.tf": """variable "half" {}

resource "null_resource" "inner" {
  triggers {
    name = "n-${var.half}"
  }
}

resource "null_resource" "script" {
  triggers {
    path = "${path.module}/run.sh"
  }
}
""",
}


@pytest.fixture
def stack(tmp_path):
    return OldStack(tmp_path, "0.11.14").installed()


def line_at(stack, item):
    return stack.read(item["file"]).decode().splitlines()[item["line"] - 1]


def edit(stack, name, old, new, line=None):
    lines = stack.read(name).decode().split("\n")
    at = line - 1 if line else next(at for at, text in enumerate(lines) if old in text)
    assert old in lines[at]
    lines[at] = lines[at].replace(old, new)
    stack.write({name: "\n".join(lines)})


def test_values_that_change_are_named_and_the_edits_keep_them(stack):
    state, ids = stack.applied(VALUES).read(), stack.all_ids(["default"])
    text = ok(stack.upgrade(NEW, *ALL), 1).stdout
    assert stack.read() == state and "marker" not in text.partition("From Terraform")[2]
    assert "To keep the old value, write `floor(7 / 2)` for `7 / 2`." in text

    differences = stack.verdict(NEW, status=1)["workspaces"][0]["differences"]
    found = {
        (d["address"], d["attribute"]): (d["cause"], line_at(stack, d).split()[0])
        for d in differences
    }
    assert found == {
        ("null_resource.values", "triggers.flag"): ("a boolean as text", "flag"),
        ("null_resource.values", "triggers.label"): ("a boolean as text", "label"),
        ("null_resource.follower", "triggers"): (None, "triggers"),
        ("local_file.config", "filename"): ("path.module, which was absolute", "filename"),
        ("module.m.null_resource.inner", "triggers.name"): ("integer division", "half"),
        ("module.m.null_resource.script", "triggers.path"): (
            "path.module, which was absolute",
            "path",
        ),
        ("output.third", "value"): ("integer division", "value"),
    }
    for each in (each for each in differences if each["edit"]):
        edit(stack, each["file"], *each["edit"].values(), line=each["line"])
    ignoring = '"script" {\n  lifecycle {\n    ignore_changes = [triggers]\n  }'
    edit(stack, "m/main.tf", '"script" {', ignoring)
    verdict = stack.verdict(NEW, *ALL)
    assert verdict["files"] == [] and verdict["remarks"] == []
    stack.use(NEW).assert_clean()
    assert stack.all_ids(["default"]) == ids
    assert json.loads(ok(stack.bare("output", "-json", "zones")).stdout) == ["a", "b"]


PENDING = """resource "null_resource" "kept" {{
  count = 1

  triggers {{
    v = "{}"
  }}
}}

resource "local_file" "lost" {{
  content  = "x"
  filename = "lost.txt"
}}

output "v" {{
  value = "${{null_resource.kept.triggers.v}}"
}}
""".format
NEW_ONE = 'resource "null_resource" "new" {\n  triggers {\n    v = "${7 / 2}"\n  }\n}\n'


def test_what_the_old_release_would_do_too_is_no_difference_and_is_not_done(stack):
    stack.applied({"main.tf": PENDING("old"), "gone.tf": 'resource "random_pet" "gone" {}\n'})
    ids = stack.all_ids(["default"])
    (stack.dir / "lost.txt").unlink()
    stack.write({"main.tf": PENDING("new") + NEW_ONE, "gone.tf": ""})
    (difference,) = stack.verdict(NEW, *ALL, status=1)["workspaces"][0]["differences"]
    assert (difference["address"], difference["cause"]) == ("null_resource.new", "integer division")

    edit(stack, "main.tf", "7 / 2", "floor(7 / 2)")
    edit(stack, "main.tf", 'v = "new"', 'v = "a slip of the hand"')
    (difference,) = stack.verdict(NEW, *ALL, status=1)["workspaces"][0]["differences"]
    assert difference["address"] == "null_resource.kept[0]"

    edit(stack, "main.tf", "a slip of the hand", "new")
    assert "4 changes, which the old release plans too" in ok(stack.upgrade(NEW, *ALL)).stdout
    assert stack.use(NEW).all_ids(["default"]) == ids and not (stack.dir / "lost.txt").exists()
    assert ok(stack.bare("output", "-raw", "v")).stdout == "old"


UNSEEN = """resource "null_resource" "new" {}

resource "null_resource" "later" {
  triggers {
    name = "${terraform.env}-${null_resource.new.id}-${7 / 2}"
  }
}

resource "local_file" "secret" {
  filename          = "secret.txt"
  sensitive_content = "${9 / 2}"
}
"""


def test_values_that_0_11_does_not_print_and_a_change_of_target(stack):
    module = 'module "m" {\n  source = "./m"\n}\n\noutput "p" {\n  value = "${module.m.p}"\n}\n'
    stack.applied({"m.tf": module, "m/main.tf": 'output "p" {\n  value = "${path.module}"\n}\n'})
    stack.write(UNSEEN).init()
    differences = stack.verdict("0.13.7", *ALL, status=1)["workspaces"][0]["differences"]
    assert [d["edit"]["new"] for d in differences] == ["floor(9 / 2)", "floor(7 / 2)"]
    for each in differences:
        edit(stack, each["file"], *each["edit"].values(), line=each["line"])

    # The old plan is still made with the files of 0.11, and those stay kept.
    verdict = stack.verdict(NEW, *ALL)
    assert verdict["remarks"] == ["output.p gets another value. Check what reads it."]
    kept = stack.dir.glob(".terraform/tfshim-originals/*/files/main.tf")
    assert [path.read_text() for path in kept] == [UNSEEN] * 2


def test_an_error_in_a_variable_file_quotes_nothing_of_it(tmp_path):
    stack = OldStack(tmp_path, "1.5.7").installed()
    stack.write(
        {
            "main.tf": 'variable "pw" {\n  type = string\n}\n',
            "terraform.tfvars": 'pw = "%{marker}"\n',
        }
    )
    said = ok(stack.upgrade(NEW), 1).stdout
    assert "terraform.tfvars:1" in said and "marker" not in said and "No state was found" in said


UNPORTABLE = """variable "enabled" {
  default = true
}

resource "null_resource" "a" {
  provisioner "local-exec" {
    when    = "destroy"
    command = "echo ${var.enabled} >> $HOME/provisioned"
  }
}

resource "null_resource" "b" {
  count = "${var.enabled}"
}
"""


def test_errors_are_named_with_their_places_until_none_is_left(stack):
    state = stack.applied(UNPORTABLE).read()
    for advice, old, new in [
        ("`self`", "${var.enabled}", "${self.id}"),
        ("? 1 : 0", "var.enabled", "var.enabled ? 1 : 0"),
    ]:
        (item,) = stack.verdict(NEW, *ALL, status=1)["workspaces"][0]["work"]
        assert advice in item["advice"] and stack.read() == state
        edit(stack, item["file"], old, new, line=item["line"])
    ok(stack.upgrade(NEW, *ALL))
    stack.use(NEW).assert_clean()  # with `b` at [0], or the status would be 2
    assert not (stack.home / "provisioned").exists()


def test_a_name_that_only_0_11_can_change_stops_before_any_file_is_written(stack):
    before = stack.applied('\nresource "null_resource" "1st" {}\n').files()
    text = ok(stack.upgrade(NEW, *ALL), 1).stdout
    assert "main.tf:2: the name of resource null_resource.1st starts with a digit" in text
    assert stack.files() == before


def test_the_source_of_a_third_partys_provider_is_asked_for(stack):
    (binary,) = binaries.plugins("0.11").glob("*random*")
    system = next(binaries.plugins("mirror").glob("*/hashicorp/null/*/*")).name
    for folder in (system, f"example.com/acme/dice/2.2.1/{system}"):
        (place := stack.dir / "terraform.d" / "plugins" / folder).mkdir(parents=True)
        (place / "terraform-provider-dice_v2.2.1").symlink_to(binary)
    config = 'provider "dice" {}\n\nresource "random_pet" "a" {\n  provider = "dice"\n}\n'
    stack.applied({"main.tf": 'module "m" {\n  source = "./m"\n}\n', "m/main.tf": config})
    (item,) = stack.verdict(NEW, *ALL, status=1)["work"]
    assert (item["file"], item["line"]) == ("m/main.tf", 1) and "provider dice" in item["problem"]
    assert b"hashicorp/dice" not in b"".join(stack.files().values()).replace(
        binary.read_bytes(), b""
    )

    entry = '\n  required_providers {\n    dice = { source = "example.com/acme/dice" }\n  }'
    edit(stack, "versions.tf", "terraform {", "terraform {" + entry)
    ok(stack.upgrade(NEW, *ALL, "--", "-plugin-dir=terraform.d/plugins"))
    assert b"example.com/acme/dice" in stack.read("m/versions.tf")
    stack.use(NEW).assert_clean()


def test_a_module_that_is_not_local_is_named(stack):
    stack.write({"../theirs/main.tf": 'variable "v" {\n  type    = "list"\n  default = []\n}\n'})
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.com")
    for words in (("init",), ("add", "."), (*identity, "commit", "-m", "First")):
        subprocess.run(["git", *words], cwd=stack.root / "theirs", check=True, capture_output=True)
    call = f'module "net" {{\n  source = "git::file://{stack.root}/theirs"\n}}\n'
    stack.applied('resource "null_resource" "a" {}\n\n' + call)
    text = ok(stack.upgrade(NEW), 1).stdout
    assert "main.tf:4: module.net is not local, and needs a newer version" in text


def test_files_as_people_save_them_and_in_every_syntax(stack):
    def crlf(text):
        return text.replace("\n", "\r\n").encode()

    triggered = 'resource "null_resource" "o" {\n  triggers {\n    v = "1"\n  }\n}\n'
    generated = {
        "terraform": {"required_version": "< 0.12"},
        "resource": {"null_resource": {"j": {"triggers": {"v": '${join("-", list("a", "b"))}'}}}},
    }
    files = {
        "main.tf": crlf('variable "tags" {\n  type = "map"\n}\nvariable "text" {}\n'),
        "script.tf": crlf(
            'resource "null_resource" "s" {\n  triggers {\n    v = <<E\na\nb\nE\n  }\n}\n'
        ),
        "o.tf": triggered,
        "o_override.tf": triggered.replace('"1"', '"${var.text}"'),
        "../common.tf": 'resource "null_resource" "c" {\n  triggers = "${var.tags}"\n}\n',
        "generated.tf.json": generated,
        "terraform.tfvars": crlf('tags {\n  "a.b" = "1"\n}\n'),
        "text.auto.tfvars": 'text = "${literally}"\n',
    }
    (stack.dir / "common.tf").symlink_to("../common.tf")
    ids = stack.applied(files).all_ids(["default"])
    resaved = {
        "main.tf": codecs.BOM_UTF8 + files["main.tf"],
        "terraform.tfvars": files["terraform.tfvars"].decode().encode("utf-16"),
    }
    before = stack.write(resaved).files()
    ok(stack.upgrade(NEW))
    assert stack.files() == before
    ok(stack.upgrade(NEW, *ALL))
    assert stack.read("main.tf").startswith(codecs.BOM_UTF8 + b'variable "tags" {\r\n')
    assert stack.read("terraform.tfvars") == crlf('tags = {\n  "a.b" = "1"\n}\n')
    assert (stack.dir / "common.tf").is_symlink() and b"= var.tags" in stack.read("../common.tf")
    stack.use(NEW).assert_clean()
    assert stack.all_ids(["default"]) == ids


def test_maps_that_0_11_merged(stack):
    config = 'variable "tags" {\n  default = {\n    a = "1"\n  }\n}\n\n'
    config += 'resource "null_resource" "r" {\n  triggers = "${var.tags}"\n}\n'
    stack.applied({"main.tf": config, "terraform.tfvars": 'tags = {\n  b = "2"\n}\n'})
    (difference,) = stack.verdict(NEW, status=1)["workspaces"][0]["differences"]
    assert difference["attribute"] == "triggers.a" and "merged" in difference["cause"]


def test_the_copys_own_path_and_a_provider_that_only_one_state_has_make_no_difference(tmp_path):
    config = 'resource "local_file" "f" {\n  filename = "${abspath(path.module)}/f"\n'
    config += "  content  = md5(path.cwd)\n}\n"
    stack = OldStack(tmp_path, "0.12.31").installed().applied(config)
    ok(stack.bare("workspace", "new", "other"))
    stack.applied({"gone.tf": 'resource "random_pet" "gone" {}\n'}).write({"gone.tf": ""})
    assert [each["changes"] for each in stack.verdict(NEW)["workspaces"]] == [0, 1]


@pytest.mark.parametrize(
    ("config", "said"),
    [
        ('provider "null" {\n  version = "~> 9.0"\n}\n', "cannot get the provider null"),
        ('variable "a" {}\n\nlocals {\n  b = "${1 +}"\n}\n', "main.tf:4: 0.12upgrade failed"),
    ],
)
def test_nothing_is_written_where_the_old_tool_fails(stack, config, said):
    before = stack.write(config).files()
    assert said in ok(stack.upgrade(NEW, *ALL), 1).stdout and stack.files() == before
