"""A stack that an old release applied, on a machine that has the releases for its upgrade."""

import json
import os
import shutil

from integration import binaries
from integration.project import Project
from tests import builders
from tests.sandbox import ok

NEW = "1.15.5"
WORKSPACES = ("default", "stage", "prod")
VARIABLES = ("--", "-var-file=env/{workspace}.tfvars")
OLDEST = {
    "main.tf": """# The whole stack.
terraform {
  required_version = "~> 0.11.0"
}

provider "random" {
  version = "~> 2.2"
}

variable "size" {}

variable "tags" {
  type = "map"
}

resource "random_id" "name" {
  byte_length = 4 # short enough to read out

  keepers {
    owner = "${lookup(var.tags, "Owner")}"
  }
}

module "app" {
  source = "../modules/app"
  size   = "${var.size}"
  name   = "${random_id.name.hex}"
}

output "ids" {
  value = "${module.app.ids}"
}
""",
    "../modules/app/main.tf": """variable "size" {}
variable "name" {}

resource "null_resource" "server" {
  count    = "${var.size}"
  triggers = "${map("name", var.name, "zone", element(list("a", "b"), count.index))}"

  provisioner "local-exec" {
    command = "echo made >> $HOME/provisioned"
  }
}

output "ids" {
  value = "${null_resource.server.*.id}"
}
""",
} | {
    f"env/{name}.tfvars": f'size = {size}\n\ntags {{\n  "Owner" = "marker-{name}"\n}}\n'
    for size, name in enumerate(WORKSPACES, 1)
}


def typed(release):
    """The same stack, as it was written for 0.12 and 0.13."""
    series = release.rpartition(".")[0]
    return {
        name: text.replace("0.11", series)
        .replace("keepers {", "keepers = {")
        .replace("tags {", "tags = {")
        for name, text in OLDEST.items()
    }


class OldStack(Project):
    def use(self, version):
        """Every release finds its providers, whichever is on PATH."""
        super().use(NEW)
        settings = self.read("../home/cli.tfrc")
        super().use(version).write({"../home/cli.tfrc": settings})
        flat = self.home / ".terraform.d" / "plugins"
        flat.unlink(missing_ok=True)
        flat.symlink_to(binaries.plugins("0.11"))
        return self

    def installed(self, *releases):
        for release in releases or ("0.11.14", "0.12.31", "0.13.7", NEW, binaries.TOFU):
            name = "tofu" if "tofu" in release else "terraform"
            folder = self.home / "tfshim" / "versions" / name / release.removeprefix("tofu-")
            folder.mkdir(parents=True)
            (folder / name).symlink_to(binaries.terraform(release))
        return self

    def deployed(self, files, *init_args, workspaces=WORKSPACES):
        self.write(files).init(*init_args)
        for name in workspaces:
            if name != "default":
                ok(self.bare("workspace", "new", name))
            ok(self.bare("apply", "-auto-approve", "-input=false", f"-var-file=env/{name}.tfvars"))
        return self

    def copy(self, root):
        """Applying is slow, so tests share one stack and each changes a copy."""
        twin = OldStack(root, self.version).installed()
        for folder in {"project", "modules"}.intersection(os.listdir(self.root)):
            shutil.copytree(
                self.root / folder, twin.root / folder, symlinks=True, dirs_exist_ok=True
            )
        return twin

    def upgrade(self, *args, **options):
        return self.tfshim("upgrade", *args, **options)

    def verdict(self, *args, status=0):
        return json.loads(ok(self.upgrade("--json", *args), status).stdout)

    def files(self):
        """All that an upgrade could change, with the provisioners' log."""
        paths = [
            *self.dir.rglob("*"),
            *self.root.glob("modules/**/*"),
            *self.home.glob("provisioned"),
        ]
        return {str(p.relative_to(self.root)): p.read_bytes() for p in paths if p.is_file()}

    def all_ids(self, workspaces=WORKSPACES):
        found = {}
        for name in workspaces:
            state = json.loads(ok(self.bare("state", "pull", TF_WORKSPACE=name)).stdout)
            old = (r for module in state.get("modules", ()) for r in module["resources"].values())
            ids = [r["primary"]["id"] for r in old] or builders.ids(state).values()
            found[name] = sorted(ids)
        return found

    def assert_all_clean(self, workspaces=WORKSPACES):
        for name in workspaces:
            args = ("-detailed-exitcode", "-input=false", f"-var-file=env/{name}.tfvars")
            ok(self.bare("plan", *args, TF_WORKSPACE=name))
