import codecs

import pytest

from tests.builders import state_of
from tests.sandbox import notes, ok
from tfshim import route

FILES = {
    "main.tf": 'module "far" {\n  source = "a/b/c"\n}\nvariable "l" {\n  type = list(string)\n}\n',
    ".terraform/modules/modules.json": {"Modules": [{"Key": "far", "Dir": "far"}]},
    "far/main.tf.json": {"resource": {"t": {"n": {"for_each": "${var.x}"}}}},
    "prod.tfvars": "",
    ".plan": "PK",
    "a\u00a0b.tfvars": "",
    "terraform.tfstate": state_of('t.k["a b"]', "t.c[1]"),
}


def split(line):
    return line.replace("⍽", "\u00a0").split("│")


def typed(here, line):
    here.write(FILES).standin("1.15.5")
    return route.find("terraform", split(line)).call.typed


@pytest.mark.parametrize(
    ("arrived", "meant"),
    [
        ("state│mv│t.c[1]│module.far.t.n[1]", 'state│mv│t.c[1]│module.far.t.n["1"]'),
        ('state│rm│t.k["a│b"]│t.k[│a│b]', 'state│rm│t.k["a b"]│t.k["a b"]'),
        ('plan│-target│t.k["a│b"]│-replace=t.k[x]', 'plan│-target│t.k["a b"]│-replace=t.k["x"]'),
        ("plan│-exclude=t│.k[x]", 'plan│-exclude=t.k["x"]'),
        ("plan│–target=t│.k[x]", 'plan│-target=t.k["x"]'),
        ("plan│—var-file=prod│.tfvars\r", "plan│-var-file=prod.tfvars"),
        ("–chdir=far│plan", "-chdir=far│plan"),
        ("-chdir='far'│plan", "-chdir=far│plan"),
        ("state⍽rm⍽t.k[x]\r", 'state│rm│t.k["x"]'),
        ("plan│-var⍽s=a⍽b", "plan│-var│s=a⍽b"),
        ("plan│-var-file=prod.tfvars⍽-no‑color", "plan│-var-file=prod.tfvars│-no-color"),
        ("plan│'-lock=false'│-out='p'", "plan│-lock=false│-out=p"),
        ("plan│-var│l=[a,│b]│-var=l=[c]", 'plan│-var│l=["a", "b"]│-var=l=["c"]'),
        ("init\r", "init"),
        ("workspace│new│-lock-timeout=1│.5m│a", "workspace│new│-lock-timeout=1.5m│a"),
        ("workspace│new│-state=a│.tfstate│b", "workspace│new│-state=a.tfstate│b"),
        ("console│-plan│-var│l=[a]", 'console│-plan│-var│l=["a"]'),
        ("output│-module=│name", "output│name"),
    ],
)
def test_mended(here, arrived, meant):
    assert typed(here, arrived) == split(meant)


@pytest.mark.parametrize(
    "line",
    [
        "workspace│new│-lock-timeout=5s│.scratch",
        "workspace│new│-state=old│.scratch",
        "workspace│delete│-lock-timeout=5s│.scratch│dir",
        "providers│mirror│-platform=linux_amd64│.mirror",
        "providers│mirror│-var=a=b│.mirror",
        "init│-lockfile=readonly│.elsewhere",
        "apply│-state=x│.plan",
        "apply│-state=│.plan",
        "apply│-auto-approve│-var=a=b│.tfplan",
        "plan│-out=│..",
        "plan│prod.tfvars",
        "plan│-out=.plan",
        "taint│t.c",
        "plan│-out=it's",
        "plan│--out=tf│.x",
        "plan│-var│-out=a│.b",
        "plan│-var-file=prod.tfvars│.x",
        "plan│-var-file=a⍽b.tfvars",
        "plan│-var│s=–lock⍽x\r",
        "destroy│-auto-approve│\r",
        "import│t.n│–lock⍽x\r",
        "import│t.n│C:/Program Files/Git/subscriptions/0",
        'plan│-target=t.k["a⍽b"]',
        "state│mv│-state-out=other│t.c[1]│module.far.t.n[1]",
    ],
)
def test_left_alone(here, line):
    assert typed(here, line) == split(line)


def test_mended_commands_get_their_own_environment_arguments(box):
    ok(box.standin("1.15.5").shim("plan\r", TF_CLI_ARGS_plan="-lock=false"))
    (call,) = box.calls()
    assert (call["argv"], call["env"]["TF_CLI_ARGS_plan"]) == (["plan"], "-lock=false")


def test_notes_name_the_variable_and_not_its_value(box):
    box.write(FILES).standin("1.15.5")
    for value in ("l=[hunter2]", "l=[0042]"):
        (note,) = notes(box.shim("plan", "-var", value))
        assert "-var l" in note and value[3:-1] not in note


@pytest.mark.parametrize("flag", ["-target=", "-target=t.n[]"])
def test_what_cannot_be_recovered_fails_with_advice(box, flag):
    done = box.standin("1.15.5", {"plan": {"exit": 1}}).shim("plan", flag, SHELL="/bin/zsh")
    (note,) = notes(ok(done, 1))
    assert note.endswith("""'-target=aws_instance.web["blue"]'""") and "zsh" in note
    assert box.calls()[0]["argv"] == ["plan", flag]


def test_garbled_state_is_not_made_pushable(box):
    text = '{"key": "é"}'.encode().decode("cp437")
    box.write({"s": codecs.BOM_UTF16_LE + text.encode("utf-16-le")}).standin("1.15.5")
    assert "garbled" in box.shim("state", "push", "s").stderr
    assert box.calls()[-1]["argv"] == ["state", "push", "s"]
