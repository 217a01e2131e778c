import pytest

from tests.fixes.helpers import NEW, split

FILES = {"main.tf": 'variable "known" {}\n'}


@pytest.mark.parametrize(
    ("arrived", "meant", "names"),
    [
        ("plan -var build=7", "plan", "build"),
        ("apply -var=a=1 -var known=2 -var b=3", "apply -var known=2", "a, b"),
        ("import -var a=1 t.a id", "import t.a id", "a"),
    ],
)
def test_mended(case, arrived, meant, names):
    reason = f"dropped -var {names}, which the configuration does not declare"
    assert case(NEW, arrived, FILES, TFSHIM_WRITTEN_FOR="0.11").rewritten == (split(meant), reason)


@pytest.mark.parametrize(
    ("arrived", "meant"),
    [
        ('known="a b"', "known=a b"),
        ('known = "a\\"b"', 'known=a"b'),
        (" known =a", "known=a"),
        ('known="${f("\\t")}\\t$${x} %{y} %%{z}"', 'known=${f("\\t")}\t$${x} %{y} %%{z}'),
    ],
)
def test_read_as_a_line_of_a_file(case, arrived, meant):
    read = case(NEW, f"plan│-var│{arrived}", FILES, TFSHIM_WRITTEN_FOR="0.11")
    assert read.rewritten == (["plan", "-var", meant], "read known as Terraform 0.11 did")


def test_a_variable_file_in_the_home_directory(case, here):
    typed = case(NEW, "plan -var-file=~/v", FILES, TFSHIM_WRITTEN_FOR="0.11").typed
    assert typed == ["plan", f"-var-file={here.home}/v"]


@pytest.mark.parametrize(
    ("version", "written_for", "line", "files"),
    [
        (NEW, "0.11", "plan -var known=1", FILES),
        (NEW, "0.11", 'plan -var known=a"b"', FILES),
        (NEW, "0.11", 'plan -var known="a"b"', FILES),
        (NEW, "0.11", 'plan -var known="${a"', FILES),
        (NEW, "0.11", 'plan -var any="a"', {"main.tf": 'variable "any" {\n  type = any\n}\n'}),
        (NEW, "0.12", 'plan -var known="a"', FILES),
        (NEW, "0.11", "plan -var no-value", FILES),
        (NEW, "0.11", "plan -var known=1 -out=a=b", FILES),
        (NEW, "0.11", "plan -var a=1", FILES | {"broken.tf": 'variable "b" {{'}),
        (NEW, "0.11", "plan -var a=1", {}),
        (NEW, "0.12", "plan -var a=1", FILES),
        (NEW, "", "plan -var a=1", FILES),
        ("0.11.14", "0.11", "plan -var a=1", FILES),
    ],
)
def test_left_alone(case, version, written_for, line, files):
    rejects = {"fmt": {"exit": 2, "stderr": "Error: Argument or block definition required\n"}}
    alike = case(version, line, files, rejects, TFSHIM_WRITTEN_FOR=written_for)
    assert alike.rewritten == (split(line), None)
