import os

import pytest

from tests.fixes.helpers import NEW, RECORD, REMOTE, TOFU, split

FILES = {"infra/main.tf": "", "p": "PK"}


@pytest.mark.parametrize(
    ("arrived", "meant"),
    [
        ("init .", "init"),
        ("plan -lock=false ./", "plan -lock=false"),
        ("apply infra/..", "apply"),
        ("-chdir=infra plan ../infra", "-chdir=infra plan"),
        ("workspace select prod .", "workspace select prod"),
        ("force-unlock 12 .", "force-unlock 12"),
    ],
)
def test_mended(case, arrived, meant):
    mended = case("0.15.0", arrived, FILES)
    reason = "Terraform 0.15.0 takes no directory; dropped the current one"
    assert (mended.rewritten, mended.refusal()) == ((split(meant), reason), None)


@pytest.mark.parametrize(
    ("arrived", "meant", "directory"),
    [
        ("plan infra", "plan", "infra"),
        ("destroy -force ./infra/ -no-color", "destroy -auto-approve -no-color", "infra"),
        ("get -update=true {}/infra", "get -update=true", "infra"),
        ("plan -out=p ./infra", "plan -out=p", "infra"),
        ("-chdir=empty plan -var a=b ../infra", "-chdir=empty plan -var a=b", "../infra"),
        ("-chdir=infra/build plan -state=s ..", "-chdir=infra/build plan -state=s", ".."),
        ("console -- infra", "console --", "infra"),
        ("graph infra", "graph", "infra"),
        ("-chdir=empty apply ../infra", "-chdir=empty apply", "../infra"),
        ("workspace new infra infra", "workspace new infra", "infra"),
        ("force-unlock -force 12 infra", "force-unlock -force 12", "infra"),
    ],
)
def test_translated_with_nothing_written_by_the_route(case, here, arrived, meant, directory):
    found = case(
        NEW, arrived.format(here.dir), FILES | {"empty/.keep": "", "infra/build/.keep": ""}
    )
    reason = f"Terraform {NEW} takes no directory; running here on temporary copies of the files in"
    assert (found.rewritten, found.refusal()) == ((split(meant), f"{reason} {directory}"), None)
    assert found.call.config_directory == str(here.dir / "infra")
    assert not list(here.dir.rglob("*tfshim*"))


@pytest.mark.parametrize(
    ("version", "names"),
    [
        (NEW, ["a.tf.json", "b.tf", "a_override.tf"]),
        (TOFU, ["a.tf.json", "b.tofu", "a_override.tf"]),
    ],
)
def test_only_the_files_that_this_product_reads_are_copied(case, version, names):
    every = ("a_override.tf", "a.tf.json", "b.tf", "b.tofu", ".c.tf", "d.tf/e.tf", "x.tfvars")
    copies = case(version, "plan infra", {f"infra/{n}": "" for n in every}).call.borrowed.copies
    assert [name.split("_", 1)[1] for name, _ in sorted(copies)] == ["origin.tf", *names]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it(case, encoding):
    text = "locals {{\r\n  é = {}\r\n}}\r\n".format
    found = case(NEW, "plan infra", {"infra/main.tf": text("path.root").encode(encoding)})
    assert found.call.borrowed.copies[1][1] == text('"infra"').encode()


def local(expression):
    return f"locals {{\n  x = {expression}\n}}\n"


CHILD = {"infra/main.tf": 'module "m" {\n  source = "./m"\n}\n'}
FAR = {
    "infra/m/main.tf": 'module "far" {\n  source = "a/b/c"\n}\n',
    ".terraform/modules/modules.json": {"Modules": [{"Key": "m.far", "Dir": "far"}]},
    "far/main.tf.json": {"locals": {"x": "${path.root}"}},
}
ARCHIVE = 'data "archive_file" "a" {{\n  source_dir = {}\n}}\n'.format


@pytest.mark.parametrize(
    ("line", "files", "condition"),
    [
        ("init infra", {"own.tf.json": "{}"}, "has configuration of its own (own.tf.json)"),
        ("plan infra", CHILD | {"infra/m/a.tf": local("path.root")}, "infra/m/a.tf uses path.root"),
        ("apply infra", CHILD | FAR, "far/main.tf.json uses path.root"),
        ("plan infra", {"infra/a.tf": local('fileset(".", "*")')}, "a.tf lists the working"),
        ("plan infra", {"infra/a.tf": local('fileset(path.cwd, "*.{tf,md}")')}, "lists the"),
        ("plan infra", {"infra/a.tf": local('fileset("${path.root}/../..", "**")')}, "lists the"),
        ("plan infra", {"infra/a.tf": ARCHIVE("abspath(path.cwd)")}, "lists the working"),
        ("plan infra", CHILD | {"infra/m/a.tf": ARCHIVE('"./"')}, "infra/m/a.tf lists the"),
        ("init infra", {"infra/a.tf": 'module "m" {\n  source = var.s\n}'}, "not a plain string"),
        ("init infra", {"infra/a.tf": local("path.root ?? 1")}, "syntax that tfshim cannot read"),
        ("init infra", {"infra/a.tf": b"\xe9"}, "is not UTF-8"),
        ("init -from-module=x infra", {}, "-from-module would fill the working directory"),
        ("plan infra", {RECORD: {"backend": {"type": "remote"}}}, "would upload the working"),
        ("init infra", {".tfshim.toml": 'written_for = "0.9"'}, "`init` copied it here"),
    ],
)
def test_refused_with_the_condition(case, line, files, condition):
    reason = case(NEW, line, FILES | files).refusal()
    assert condition in reason and reason.endswith("terraform -chdir=infra plan")


def test_refused_where_it_cannot_write(case, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)
    assert "is not writable" in case(NEW, "plan infra", FILES).refusal()


@pytest.mark.parametrize(
    "files",
    [
        CHILD | {"infra/m/a.tf": local('["path.root", path.module, var.path.root] # path.root')},
        CHILD | {"infra/m/a.tf": "", "infra/unused/a.tf": local("path.root")},
        {"infra/a.tf": local('[fileset(path.module, "**"), fileset(".", "*.sh")]')},
        {"infra/a.tf": local('fileset(".", "files/**")') + ARCHIVE('"${path.cwd}/src"')},
    ],
)
def test_what_only_looks_like_a_broken_condition(case, files):
    assert case(NEW, "plan infra", files).typed == ["plan"]


NOTED = {".terraform/tfshim-directory.json": {"format": 1, "directory": "infra"}}


@pytest.mark.parametrize(
    ("line", "files", "directory", "copied"),
    [
        ("state list", NOTED, "infra", False),
        ("state list", NOTED | REMOTE, "infra", True),
        ("validate infra", NOTED, "infra", True),
        ("state list", NOTED | REMOTE | {"own.tf": ""}, None, False),
        ("state list", dict.fromkeys(NOTED, '{"format": 2}') | REMOTE, None, False),
        # With no operand these never read the directory, and must not begin to.
        ("destroy", NOTED | REMOTE, None, False),
        ("apply", NOTED | REMOTE, None, False),
    ],
)
def test_the_commands_that_follow(case, line, files, directory, copied):
    borrowed = case(NEW, line, FILES | files).call.borrowed
    assert (borrowed and borrowed.directory, bool(borrowed and borrowed.copies)) == (
        directory,
        copied,
    )


@pytest.mark.parametrize("version", ["0.13.7", NEW])
def test_a_protect_in_the_directory_counts(case, version):
    files = {"infra/.tfshim.toml": 'protect = "a"\nallow = "c"', ".tfshim.toml": 'protect = "b"'}
    settings = case(version, "apply infra", FILES | files).call.settings
    assert (settings.protect, settings.allow) == (("b", "a"), ())


@pytest.mark.parametrize(
    ("version", "line"),
    [
        (NEW, "apply p"),
        (NEW, "plan missing"),
        (NEW, "plan . infra"),
        (NEW, "workspace select ."),
        (NEW, "fmt ."),
        (NEW, "validate infra"),
        (NEW, "workspace select infra"),
        (NEW, "import -config=infra t.a id"),
        ("0.14.11", "plan ."),
        ("0.14.11", "plan infra"),
    ],
)
def test_left_alone(case, version, line):
    alike = case(version, line, FILES)
    assert (alike.rewritten, alike.refusal()) == ((split(line), None), None)
