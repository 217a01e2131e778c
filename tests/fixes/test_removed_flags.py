import pytest

from tests.fixes.helpers import NEW, REMOTE, split


@pytest.mark.parametrize(
    ("version", "arrived", "meant", "change"),
    [
        (NEW, "output│-module=│name", "output│name", "dropped -module"),
        ("0.12.0", "plan -module-depth=-1", "plan", "dropped -module-depth"),
        (NEW, "apply -shadow=false -lock=false", "apply -lock=false", "dropped -shadow"),
        (NEW, "validate -check-variables=false", "validate", "dropped -check-variables"),
        ("0.15.0", "destroy -force", "destroy -auto-approve", "changed -force to -auto-approve"),
        (
            NEW,
            "destroy -force=false",
            "destroy -auto-approve=false",
            "changed -force to -auto-approve",
        ),
        (
            NEW,
            "init -get-plugins=false",
            "init",
            "dropped -get-plugins (init may download providers)",
        ),
        (
            NEW,
            "init -get-plugins -verify-plugins=false",
            "init",
            "dropped -get-plugins, dropped -verify-plugins",
        ),
        ("0.15.0", "init -lock=true", "init", "dropped -lock"),
        ("1.0.9", "init -lock=true", "init", "dropped -lock"),
        ("1.0.9", "init -lock-timeout 5s", "init", "dropped -lock-timeout"),
        (
            "1.14.9",
            "validate -var a=1 -var b=2 -var-file=v",
            "validate",
            "dropped -var, dropped -var-file",
        ),
        (NEW, "validate -input=false", "validate", "dropped -input"),
        ("1.14.9", "taint -var-file=v t.a", "taint t.a", "dropped -var-file"),
        (NEW, "workspace select -var a=1 w", "workspace select w", "dropped -var"),
        ("1.1.0", "graph -type=eval", "graph -type=plan", "changed -type to -type=plan"),
        (
            "1.1.0",
            "state mv -backup=b t.a t.b",
            "state mv t.a t.b",
            "dropped -backup, which a remote backend never used",
        ),
    ],
)
def test_mended(case, version, arrived, meant, change):
    mended = case(version, arrived, REMOTE)
    assert mended.rewritten == (
        split(meant),
        f"Terraform {version} would reject this; {change}",
    )
    assert mended.refusal() is None


@pytest.mark.parametrize(
    ("version", "line", "flag", "advice"),
    [
        (NEW, "validate -check-variables", "-check-variables", "Only `plan` checks variables now."),
        (NEW, "output -module=m o", "-module", "Pass the value up as a root module's output."),
        (
            "0.13.0",
            "import -provider=p t.a id",
            "-provider",
            "Set `provider =` in the resource's block.",
        ),
        (
            "1.3.0",
            "import -allow-missing-config t.a id",
            "-allow-missing-config",
            "Write the resource's block first.",
        ),
    ],
)
def test_refused(case, version, line, flag, advice):
    assert case(version, line).refusal() == (
        f"Terraform {version} has no {flag}, and nothing does exactly the same. "
        f"{advice} Then remove the flag."
    )


@pytest.mark.parametrize(
    ("version", "line", "files"),
    [
        ("0.11.14", "plan -module-depth=-1", {}),
        ("0.12.31", "import -provider=p t.a id", {}),
        ("0.14.11", "destroy -force", {}),
        ("0.14.11", "init -lock=true", {}),
        ("1.0.10", "init -lock=true", {}),
        ("1.2.9", "import -allow-missing-config t.a id", {}),
        ("1.15.0", "validate -var a=1", {}),
        ("tofu-1.8.0", "validate -var a=1", {}),
        (NEW, "taint -var-file=v t.a", {}),
        ("tofu-1.8.0", "state list -var a=1", {}),
        ("0.11.14", "taint -input=false t.a", {}),
        (NEW, "init -input=false", {}),
        (NEW, "plan -lock=false -var a=1", {}),
        (NEW, "graph -type=apply", {}),
        (NEW, "state push -force s", {}),
        (NEW, "state mv -backup=b t.a t.b", {}),
        (NEW, "state mv -state=s -backup=b t.a t.b", REMOTE),
        ("1.0.11", "state mv -backup=b t.a t.b", REMOTE),
        ("1.0.9", "plan -lock=true", {}),
        ("1.14.9", "plan -var a=1", {}),
        (NEW, "apply -backup=b", REMOTE),
    ],
)
def test_left_alone(case, version, line, files):
    alike = case(version, line, files)
    assert (alike.rewritten, alike.refusal()) == ((split(line), None), None)
