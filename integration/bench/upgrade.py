"""Three small workspaces from 0.11 to today, against the walk through each release by hand"""

import itertools
from contextlib import nullcontext

from integration import binaries, servers
from integration.bench.timing import against, command, heading, medians, row
from integration.old_stack import NEW, OLDEST, VARIABLES, WORKSPACES, OldStack
from tests.sandbox import TFSHIM

SOURCES = """terraform {
  required_providers {
    null   = { source = "hashicorp/null", version = "~> 2.1" }
    random = { source = "hashicorp/random" }
  }
}
"""


def by_hand(stack):
    """Each release plans and applies each workspace. A person's edits take no time here."""

    def run(release, *args, **env):
        command(stack, binaries.terraform(release), *args, **env)()

    def edit(name, old, new):
        stack.write({name: stack.read(name).decode().replace(old, new)})

    edit("main.tf", "~> 0.11.0", ">= 0.11")
    for release in ("0.12.31", "0.13.7", NEW):
        # From 0.13 on, `init` fails for as long as the state has the old providers' addresses.
        initialising = (binaries.terraform(release), "init", "-input=false", "-reconfigure")
        command(stack, *initialising, statuses=(0, 1))()
        if release == "0.12.31":
            for module in (".", "../modules/app"):
                run(release, "0.12upgrade", "-yes", module)
            for name in WORKSPACES:
                edit(f"env/{name}.tfvars", "tags {", "tags = {")
            command(stack, *initialising)()
        elif release == "0.13.7":
            stack.write({"sources.tf": SOURCES})
            for name, provider in itertools.product(WORKSPACES, ("null", "random")):
                moving = ("-auto-approve", "--", f"-/{provider}", f"hashicorp/{provider}")
                run(release, "state", "replace-provider", *moving, TF_WORKSPACE=name)
            command(stack, *initialising)()
        for name in WORKSPACES:
            run(release, "plan", "-out=p", f"-var-file=env/{name}.tfvars", TF_WORKSPACE=name)
            run(release, "apply", "p", TF_WORKSPACE=name)


def _times(root, settings_for):
    numbers, stacks = itertools.count(), []

    def prepare():
        stack, files = OldStack(root / str(next(numbers)), "0.11.14").installed(), dict(OLDEST)
        if settings_for:
            lines = "".join(f'{k} = "{v}"\n' for k, v in settings_for(stack)[2].items())
            files["backend.tf"] = f'terraform {{\nbackend "consul" {{\n{lines}}}\n}}\n'
        stacks.append(stack.deployed(files))

    def upgrade(*flags):
        return lambda: command(stacks[-1], TFSHIM, "upgrade", NEW, *flags, *VARIABLES)()

    jobs = [lambda: by_hand(stacks[-1]), upgrade(), upgrade("--write", "--apply")]
    times = medians(jobs, 3, prepare)
    for stack in (stacks[0], stacks[-1]):
        stack.use(NEW).assert_all_clean()
    return times


def main(root):
    heading("State", "By hand", "`tfshim upgrade`", "With `--write --apply`")
    for name, server in (("local", nullcontext()), ("consul", servers.consul())):
        with server as settings_for:
            times = _times(root / name, settings_for)
        row(name, *(against(seconds, times[0]) for seconds in times))
