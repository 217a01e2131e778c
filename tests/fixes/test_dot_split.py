import pytest

from tests.fixes.helpers import NEW, PROJECT, split

FILES = PROJECT | {"prod.env": "", ".env": "", ".other": ""}


@pytest.mark.parametrize(
    ("arrived", "meant", "flags"),
    [
        ("plan│-exclude=t│.k[x]", 'plan│-exclude=t.k["x"]', "-exclude"),
        (
            "workspace│new│-lock-timeout=1│.5m│a",
            "workspace│new│-lock-timeout=1.5m│a",
            "-lock-timeout",
        ),
        ("workspace│new│-state=a│.tfstate│b", "workspace│new│-state=a.tfstate│b", "-state"),
        (
            "plan -var-file=prod .tfvars -out=tf .out",
            "plan -var-file=prod.tfvars -out=tf.out",
            "-var-file, -out",
        ),
        ("plan -out= .new", "plan -out=.new", "-out"),
        ("-chdir= ./far plan", "-chdir=./far plan", "-chdir"),
        ("plan -var-file=prod .env", "plan -var-file=prod.env", "-var-file"),
        ("plan -out=tf .tfplan", "plan -out=tf.tfplan", "-out"),
        ("apply -state=new .tfstate", "apply -state=new.tfstate", "-state"),
        ("plan -out=far/ ../p", "plan -out=far/../p", "-out"),
        ("init -plugin-dir= .terraform", "init -plugin-dir=.terraform", "-plugin-dir"),
        ('plan│-target=t│.k["a│b"]', 'plan│-target=t.k["a b"]', "-target"),
    ],
)
def test_mended(case, arrived, meant, flags):
    reason = f"joined {flags}, which the shell split at a dot"
    assert case(NEW, arrived, FILES).rewritten == (split(meant), reason)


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
        "plan│--out=tf│.x",
        "plan│-var│-out=a│.b",
        "plan│-var-file=prod.tfvars│.x",
        "plan -out=p ../elsewhere",
        "plan -lock=false .x",
        "plan -out=p extra",
        "plan -out=p .other",
        "plan -var-file=bare .x",
        "apply -target=t .env",
        "plan -target=t ./x",
        "plan -out=p extra .x",
    ],
)
def test_left_alone(case, line):
    assert case(NEW, line, FILES | {"bare": ""}).rewritten == (split(line), None)
