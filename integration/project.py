"""A sandbox with a real Terraform in it, cut off from every registry."""

import json
import re
import shlex

from integration import binaries
from tests import builders
from tests.sandbox import Sandbox, ok
from tfshim.binary import version_numbers

RANDOM_2 = 'provider "random" {\n  version = "2.2.1"\n}\n'
RANDOM_3 = 'provider "random" {\n  version = "3.1.0"\n}\n'


def approval(refusal):
    return re.search(r"TFSHIM_APPROVE=(\S+)", ok(refusal, 77).stderr)[1]


def follow(project, said, program, *added):
    """Run the commands that a line of advice has for this program. `added` go to the first."""
    commands = [shlex.split(text) for text in re.findall(rf"`({program} [^`]*)`", said)]
    assert commands, said
    for words in commands:
        at = 3 if words[1] in ("state", "providers") else 2
        ok(project.run(*words[:at], *added, *words[at:]))
        added = ()


class Project(Sandbox):
    def __init__(self, root, version):
        super().__init__(root)
        self.env["TF_CLI_CONFIG_FILE"] = str(self.home / "cli.tfrc")
        self.use(version)

    def use(self, version):
        self.version = version
        self.name = "tofu" if "tofu" in version else "terraform"
        for name in ("terraform", "tofu"):
            (self.bin / name).unlink(missing_ok=True)
        (self.bin / self.name).symlink_to(binaries.terraform(version))
        host = (binaries.CACHE / "plugins" / "host").read_text()
        lines = f'disable_checkpoint = true\nhost "{host}" {{\n  services = {{}}\n}}\n'
        flat = self.home / ".terraform.d" / "plugins"
        flat.parent.mkdir(exist_ok=True)
        flat.unlink(missing_ok=True)
        if self.before("0.13"):
            flat.symlink_to(binaries.plugins("0.11" if self.before("0.12") else "flat"))
        else:
            mirror = f'filesystem_mirror {{\n  path = "{binaries.plugins("mirror")}"\n}}'
            lines += f"provider_installation {{\n{mirror}\n}}\n"
        (self.home / "cli.tfrc").write_text(lines)
        return self

    def before(self, version):
        return self.name == "terraform" and version_numbers(self.version) < version_numbers(version)

    def init(self, *args):
        ok(self.bare("init", "-input=false", *args))
        return self

    def applied(self, files, *init_args):
        self.write(files).init(*init_args)
        ok(self.bare("apply", "-auto-approve", "-input=false"))
        return self

    def pull(self):
        return json.loads(ok(self.bare("state", "pull")).stdout)

    def ids(self):
        return builders.ids(self.pull())

    def assert_clean(self, *args):
        ok(self.bare("plan", "-detailed-exitcode", "-input=false", *args))

    def stale(self, extra=""):
        """Leave a resource in state that the upgraded random provider cannot decode."""
        config = 'resource "random_id" "old" {\n  byte_length = 4\n}\n'
        config += "locals {\n  hex = random_id.old.hex\n}\n" + extra
        self.applied({"main.tf": config, "provider.tf": RANDOM_2})
        new = 'resource "random_integer" "new" {\n  min = 1\n  max = 10\n}\n'
        (self.dir / ".terraform.lock.hcl").unlink(missing_ok=True)
        return self.write({"provider.tf": RANDOM_3, "new.tf": new}).init()
