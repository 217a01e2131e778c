"""Every feature that writes state, on real backends. A secret is planted in all that they touch."""

import json

import pytest

from integration.leaks import leaks
from integration.project import approval
from integration.servers import SECRET, connect
from tests.builders import state_of
from tests.sandbox import ok

APPLY = ("apply", "-auto-approve")
PETS = """
variable "secret" {{}}
resource "random_pet" "{}" {{
  {}
  keepers = {{ k = "${{var.secret}}-${{{}}}" }}
}}
""".format


@pytest.mark.parametrize("version", ["0.12.31", "1.15.5"])
def test_every_writing_feature(on, backend, version):
    project = connect(on(version), backend)
    project.env["TF_VAR_secret"] = SECRET
    project.stale(PETS("a", "count = 1", "count.index"))
    said = []

    def shim(*args, status=0, **env):
        done = ok(project.shim(*args, **env), status)
        said.append(done.stderr)
        return done

    def tfshim(*args, status=0):
        done = ok(project.tfshim(*args), status)
        said.append(done.stdout + done.stderr)
        return done

    stale = project.pull()
    shim("import", "random_integer.new", "5,1,10")
    tfshim("undo")
    assert "random_integer.new" not in project.ids()

    husk = state_of(empty=["module.gone.random_id.a"])["resources"] * project.before("0.13")
    husk = [entry | {"provider": "provider.random"} for entry in husk]
    project.write({"old": stale | {"resources": stale["resources"] + husk}})
    shim("state", "push", "-force", "old")
    assert "stale-attributes" in tfshim("doctor", status=1).stdout
    assert tfshim("repair").stdout.count("repaired") == 1 + len(husk)
    shim(*APPLY)

    ids = project.ids()
    shim("state", "mv", "random_pet.a", 'random_pet.a["x"]')
    config = project.read("main.tf").decode().partition('\nvariable "secret"')[0]
    project.write(config + PETS("b", 'for_each = toset(["0"])', "each.key"))
    shim(*APPLY, status=77)
    tfshim("moves", "--apply", "--json", "--", "-var", f"secret={SECRET}")
    assert project.ids()['random_pet.b["0"]'] == ids["random_pet.a[0]"]

    shim("state", "rm", "random_pet.b[0]")
    tfshim("undo")
    project.assert_clean()
    changed = (*APPLY, "-var", f"secret={SECRET}2")
    shim(*changed, TFSHIM_APPROVE=approval(shim(*changed, status=77)))
    tfshim("explain", "--", *changed)
    assert {entry["workspace"] for entry in json.loads(tfshim("history", "--json").stdout)} == {
        "prod"
    }

    assert SECRET.encode() in project.backups()[0].read_bytes()
    assert SECRET not in "".join(said) and leaks(project, SECRET) == []
    ok(project.bare("workspace", "select", "default"))
    assert project.bare("state", "list").stdout == ""


def test_no_secret_in_errors_or_in_files_that_others_can_read(on, http):
    url = http.url.replace("//", f"//me:{SECRET}@") + f"?token={SECRET}"
    watcher = 'find "$TMPDIR" -maxdepth 1 -name "tfshim-*" -perm 700 -o -name "tfshim-*" -ls > open'
    project = on("1.15.5").write(
        {
            "main.tf": 'variable "n" {\n  type = list(string)\n}\nresource "null_resource" "a" {\n'
            f'  provisioner "local-exec" {{\n    command = {json.dumps(watcher)}\n  }}\n}}\n',
            "backend.tf": http.block().replace(http.url, url),
            "v.tfvars": f'n = ["{SECRET}"]'.encode("utf-16"),
        }
    )
    project.env["TFSHIM_MIRROR"] = url
    said = ok(project.init().shim(*APPLY, "-var-file=v.tfvars", f"-var=n=[{SECRET}]")).stderr
    assert project.read("open") == b""
    ok(project.shim("taint", "null_resource.a"))
    http.shutdown()
    http.server_close()
    for args in (["doctor", "--json"], ["undo"], ["moves"], ["get", "1.2.3"]):
        done = ok(project.tfshim(*args), 1)
        said += done.stdout + done.stderr
    assert "failed" in said and SECRET not in said and leaks(project, SECRET) == []
