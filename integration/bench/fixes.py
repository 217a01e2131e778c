"""Each fix at work, with a binary that only replays, against the same floor"""

import shutil

from integration.bench.timing import Idle, against, command, heading, medians, row
from tests.builders import state_of
from tests.fixes.helpers import plan_of
from tests.sandbox import ASK
from tfshim import catalogue, hints
from tfshim.faults import table


def fails(text):
    return f"printf '%s\\n' 'Error: {text}' >&2; exit 1"


GONE = "echo '  # t.a will be destroyed'; echo '  # t.b will be created'; echo 'Plan: 1 to destroy'"
NO_TARGET = fails("x\n\nCannot move to t.b[0]: t.b does not exist in the current state.")
WHOLE = '[ "$2" != t.r0 ] || { ' + fails("x\n\nthe target must also be a whole resource") + "; }"
LEFTOVER = fails("leftover module module.m in state that should have been removed; this is a bug")
OUTPUT = """echo '{"o": {"sensitive": false, "value": "x"}}'"""
EXISTS = fails('already exists\n\n  on main.tf line 1, in resource "t" "a"')
DROPPING = """echo '  # t.r0["1"] will be updated in-place'; """
DROPPING += """sed -i 's/"r0"/"x"/; s/t.r0/t.x/' terraform.tfstate; exit 1"""
ORPHAN = "To work with module.m.t.r0 its original provider configuration"
PLAN, OTHER_LOCKS = plan_of(state_of()), "different set of external dependency selections"
NO_PLUGIN = fails("x\n\nprovider h/hashicorp/null was not found in any of the search locations")
ONLY_OUTPUTS = "echo; echo 'Changes to Outputs:'; exit 2"
MAP = 'variable "m" {\n  default = { d = 0 }\n}\n'
S3 = 'terraform {\n  backend "s3" {}\n}\n'
OLD, OFF = {"TFSHIM_WRITTEN_FOR": "0.11"}, {"TFSHIM_GUARD": "off"}
# Fix -> release, arguments, what the binary does, and the environment.
SCENARIOS = {
    "address-quotes": ("1.15.5", "state show t.r0[1]", {}, {}),
    "auto-file-encoding": (
        "1.15.5",
        "plan",
        {"plan": fails("x"), "a.auto.tfvars": "a".encode("utf-16")},
        {},
    ),
    "backend-record": ("1.15.5", "taint -state=r t.a", {"r": '{"backend": {}}'}, {}),
    "backend-settings": ("1.15.5", "init -backend-config=lock_table=t", {"s3.tf": S3}, {}),
    "cancelled-apply": ("0.13.7", "destroy", {}, {}),
    "checkable-kind": ("1.3.9", "plan", {"plan": fails("unsupported checkable object kind")}, {}),
    "child-module-match": ("0.11.14", "state rm t.r0", {"state": "echo module.m.t.r0"}, {}),
    "destroy-guard": ("1.15.5", "apply -auto-approve", {"apply": f"{GONE}; {ASK}"}, {}),
    "directory-operand": ("1.15.5", "init .", {}, {}),
    "dot-split": ("1.15.5", "plan -out=tf .plan", {}, {}),
    "empty-state-apply": ("1.1.0", "destroy", {}, {}),
    "empty-state-list": ("0.11.14", "state list", {}, {}),
    "errored-state": ("1.15.5", "destroy", {"errored.tfstate": state_of("t.x")}, {}),
    "file-encoding": ("1.15.5", "plan -var-file=v", {"v": "a = 1".encode("utf-16")}, {}),
    "first-plan-twice": ("0.13.7", "apply p", {"p": "PK"}, {}),
    "flat-plugin-dir": (
        "1.15.5",
        "init -plugin-dir=.",
        {"terraform-provider-null_v1.0.0": "", "init": f'[ "$2" ] || {{ {NO_PLUGIN}; }}'},
        {},
    ),
    "force-copy": ("1.15.5", "init -force-copy", {}, {}),
    "git-bash-path": (
        "1.15.5",
        "import t.n C:/Git/id",
        {},
        {"MSYSTEM": "MINGW64", "EXEPATH": "C:/Git"},
    ),
    "init-retry": ("1.15.5", "init", {"init": fails("x")}, {}),
    "kept-quotes": ("1.15.5", "plan -out='p'", {}, {}),
    "held-lock": ("1.15.5", "plan", {"plan": fails("failed to lock: already locked")}, {}),
    "already-exists": ("1.15.5", "apply", {"apply": f"echo 't.a: Creating...'; {EXISTS}"}, OFF),
    "damaged-state": ("1.15.5", "plan", {"plan": fails("Unsupported state file format")}, {}),
    "dropped-update": ("1.13.5", "apply", {"apply": DROPPING}, OFF),
    "fault-ahead": ("1.15.5", "plan", {"plan": "echo 'Plan: 1 to add, 0 to destroy'"}, {}),
    "idle-target": ("1.15.5", "plan -target=t.x", {"plan": "echo 'No changes.'"}, {}),
    "missing-output": ("1.15.5", "output -raw o", {"output": "[ $1 = -raw ] || echo {}"}, {}),
    "new-state": ("1.15.5", "plan", {}, {"TF_WORKSPACE": "prdo"}),
    "plan-lock-file": ("1.15.5", "apply p", {"p": PLAN, "apply": fails(OTHER_LOCKS)}, {}),
    "plan-workspace": ("1.13.5", "apply p", {"p": PLAN}, {"TF_WORKSPACE": "live"}),
    "provider-block": ("1.15.5", "plan", {"plan": fails(ORPHAN)}, {}),
    "replace-race": ("1.13.5", "plan -replace=t.a -replace=t.b -replace=t.c", {}, {}),
    "saved-plan-flags": ("1.15.5", "apply -target=t.a p", {"p": PLAN}, {}),
    "stray-provider": ("1.15.5", "plan", {"plan": fails("Missing required provider")}, {}),
    "unstored-import": ("1.5.7", "import t.r0 id", {}, {}),
    "leftover-module": ("0.12.19", "apply", {"apply": LEFTOVER}, OFF),
    "legacy-defaults": ("1.15.5", "apply", {}, OFF | {"TFSHIM_WRITTEN_FOR": "0.10"}),
    "legacy-maps": ("1.15.5", "plan -var m={a=1}", {"m.tf": MAP}, OLD),
    "legacy-output": ("1.15.5", "output o", {"output": OUTPUT}, OLD),
    "legacy-plan-status": ("1.15.5", "plan -detailed-exitcode", {"plan": ONLY_OUTPUTS}, OLD),
    "legacy-providers": ("1.15.5", "init", {"init": fails("Invalid legacy provider address")}, {}),
    "legacy-show": ("1.15.5", "show", {"show": """echo '{"values": {}}'"""}, OLD),
    "legacy-state-list": ("1.15.5", "state list", {"state": "echo 't.a[0]'"}, OLD),
    "legacy-state-rm": (
        "1.15.5",
        "state rm t.x",
        {"state": fails("x\n\nNo matching objects found")},
        OLD,
    ),
    "legacy-taint": ("1.15.5", "taint t.r0.0", {}, {}),
    "legacy-vars": ("1.15.5", "plan -var x=1", {}, OLD),
    "legacy-wording": ("1.15.5", "state pull", {"state": "echo {}"}, OLD),
    "moves-hint": ("1.15.5", "plan", {"plan": GONE}, {}),
    "newer-state": (
        "0.13.7",
        "plan",
        {"plan": fails("created by Terraform v1.0.0, which is newer")},
        {},
    ),
    "pasted-text": ("1.15.5", "fmt –check", {}, {}),
    "plan-ignores-errors": ("1.15.5", "plan", {"plan": "echo 'Error: x' >&2"}, {}),
    "plan-of-a-plan": ("1.15.5", "plan p", {"p": "PK"}, {}),
    "plan-verdict": ("1.15.5", "plan", {"plan": GONE}, {}),
    "plugin-cache-race": ("1.15.5", "init", {"init": fails("text file busy")}, {}),
    "removed-flags": ("1.15.5", "validate -check-variables=false", {}, {}),
    "saved-plan-state": ("1.15.5", "plan -state=x -out=p", {"p": "PK"}, {}),
    "saved-plan-vars": ("1.9.8", "apply -var a=1 p", {"p": "PK", "show": "echo {}"}, {}),
    "state-backup": ("1.15.5", "state rm t.r0", {}, {}),
    "state-mv-source": ("1.15.5", "state mv t.r0 t.b[0]", {"state": WHOLE}, {}),
    "state-mv-target": ("0.12.17", 'state mv t.r0["1"] t.b[0]', {"state": NO_TARGET}, {}),
    "state-stamp": ("1.15.5", "taint t.r0", {}, {}),
    "swallowed-line": ("1.15.5", 'plan -target=t.r0[\\1"]', {}, {}),
    "stray-copies": ("1.15.5", "fmt", {"fmt": ": > .tfshim-copies.lock"}, {}),
    "var-quotes": ("1.15.5", "plan -var l=[a,b]", {}, {}),
}
# Real Terraform does most of their work, so the other suites time them.
ELSEWHERE = {
    "import-stale-state",
    "provider-mode",
    "push-force",
    "stale-attributes",
    "target-stale-state",
    "wrong-each",
}


def main(root):
    # The rows of hints share their code, so a few stand for them all.
    rows = hints.FIXES.keys() | table.FIXES.keys()
    assert SCENARIOS.keys() | ELSEWHERE | rows == set(catalogue.ids())
    heading("Fix", "10 resources", "5,000 resources")
    for fix_id, (version, line, scripts, env) in SCENARIOS.items():
        cells = []
        for count in (10, 5000):
            writer = "0.12.31" if fix_id == "state-stamp" else version
            box = Idle(root / f"{fix_id}-{count}", version, **scripts).filled(count, writer)
            start = {"terraform.tfstate": box.read()}
            job = command(box, box.shim_path, *line.split(), statuses=(0, 1, 77), **env)
            floor, seconds = medians([box.floor, job], 5, lambda b=box, s=start: b.write(s))
            cells.append(against(seconds, floor))
        row(f"`{fix_id}`", *cells)
    print()
    _directory_operand(root)


def _directory_operand(root):
    """`plan DIR`, against the shim's `plan` inside DIR. Every file has a path to be edited."""
    resource = 'resource "t" "r{}_{}" {{\n  source = "${{path.module}}/a"\n  size   = 1\n}}\n\n'
    heading("Files of 50 lines", "`plan` in DIR", "`plan DIR`", "Added")
    for count in (1, 50, 100, 500):
        box = Idle(root / f"operand-{count}", "1.15.5")
        texts = ("".join(resource.format(n, r) for r in range(10)) for n in range(count))
        box.write({f"d/{n}.tf": text for n, text in enumerate(texts)})
        box.write({"d/0_module.tf": 'module "m" {\n  source = "./m"\n}\n', "d/m/main.tf": ""})
        inside = Idle(root / f"inside-{count}", "1.15.5")
        shutil.copytree(box.dir / "d", inside.dir, dirs_exist_ok=True)
        jobs = [command(inside, inside.shim_path, "plan"), command(box, box.shim_path, "plan", "d")]
        plain, seconds = medians(jobs, 15)
        row(
            count,
            f"{plain * 1000:.0f} ms",
            against(seconds, plain),
            f"{(seconds - plain) * 1000:.0f} ms",
        )
