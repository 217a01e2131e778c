import pytest

from tests.fixes.helpers import NEW, PROJECT, split
from tests.sandbox import ok

REPLACED = "replaced typographic dashes, non-breaking spaces or a carriage return"
LINE_ENDING = "the last argument ends in a carriage return; save the script with LF endings"


@pytest.mark.parametrize(
    ("arrived", "meant"),
    [
        ("plan│–target=t│.k[x]", 'plan│-target=t.k["x"]'),
        ("plan│—var-file=prod│.tfvars\r", "plan│-var-file=prod.tfvars"),
        ("–chdir=far│plan", "-chdir=far│plan"),
        ("state⍽rm⍽t.k[x]\r", 'state│rm│t.k["x"]'),
        ("plan│-var⍽s=a⍽b", "plan│-var│s=a⍽b"),
        ("plan│-var-file=prod.tfvars⍽-no‑color", "plan│-var-file=prod.tfvars│-no-color"),
        ("init\r", "init"),
        ("plan -out=p⍽–lock=false", "plan -out=p -lock=false"),
        ("plan -out=p⍽", "plan -out=p"),
        ("apply -var-file=prod.tfvars⍽p", "apply -var-file=prod.tfvars p"),
        ("import t.n⍽id", "import t.n id"),
        ("state rm t.a t.b\r", "state rm t.a t.b"),
        ("init -backend-config=b.hcl\r", "init -backend-config=b.hcl"),
        ("plan -no-color –lock=false", "plan -no-color -lock=false"),
    ],
)
def test_mended(case, arrived, meant):
    assert case(NEW, arrived, PROJECT).rewritten == (split(meant), REPLACED)


@pytest.mark.parametrize(
    "line", ["plan│-var│s=–lock⍽x\r", "destroy│-auto-approve│\r", "import│t.n│–lock⍽x\r"]
)
def test_a_carriage_return_that_must_stay_is_reported(case, line):
    assert case(NEW, line, PROJECT).rewritten == (split(line), LINE_ENDING)


@pytest.mark.parametrize(
    "line",
    [
        "plan│-var-file=a⍽b.tfvars",
        "plan –no-such-flag",
        "plan -out=a–b",
        "init -backend-config=key=a⍽b",
        'state rm t.k["a⍽b"]',
        "plan -out=new⍽name",
        "plan -var a⍽b",
        "state rm t.a –lock=false",
    ],
)
def test_left_alone(case, line):
    assert case(NEW, line, PROJECT).rewritten == (split(line), None)


def test_mended_commands_get_their_own_environment_arguments(box):
    ok(box.standin(NEW).shim("plan\r", TF_CLI_ARGS_plan="-lock=false"))
    (call,) = box.calls()
    assert (call["argv"], call["env"]["TF_CLI_ARGS_plan"]) == (["plan"], "-lock=false")
