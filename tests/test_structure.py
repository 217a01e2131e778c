"""What keeps the start-up short and the guard in its place."""

import ast
import os
import re
import shutil
import sys
from pathlib import Path

import pytest

import tfshim
from tests.sandbox import ASK, executable, ok

SOURCE = Path(tfshim.__file__).parent
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs sh")
HARMFUL = "echo '  # t.a will be destroyed'; echo 'Plan: 1 to destroy.'"
FOR_ANY_COMMAND = "cache handover launch prescan"
FOR_A_PLAN = """binary capabilities catalogue decision errors
faults.foresight fixes.damaged_state fixes.moves_hint fixes.new_state
fixes.plan_ignores_errors fixes.plan_of_a_plan fixes.plan_verdict
invocation.parse invocation.words libraries
notes output.result output.streams pipeline process.call process.interrupts process.pipes
process.supervise process.watchdog program records route scratch settings spawn"""
SLOW_LIBRARIES = (
    "json msgspec packaging platformdirs plumbum psutil rich subprocess tempfile tree_sitter "
    "enum re typing"
)


def trees():
    return {
        path.relative_to(SOURCE): ast.parse(path.read_text("utf-8"))
        for path in SOURCE.rglob("*.py")
    }


@posix
@pytest.mark.parametrize(("command", "more"), [("fmt", ""), ("plan", FOR_A_PLAN)])
def test_what_a_command_imports(box, command, more):
    ok(box.compiled("1.15.5", fmt="", plan="").shim(command))
    said = ok(box.run(sys.executable, "-ISv", box.shim_path, command)).stderr
    loaded = set(re.findall(r"(?m)^import '([\w.]+)'", said))
    own = {name.removeprefix("tfshim.") for name in loaded if name.startswith("tfshim.")}
    packages = {name for name in own if more and (SOURCE / name).is_dir()}  # these are empty
    assert sorted(own - packages) == sorted(f"{FOR_ANY_COMMAND} {more}".split())
    assert loaded.isdisjoint(SLOW_LIBRARIES.split())


def test_no_import_stands_inside_a_function():
    for path, tree in trees().items():
        for function in (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)):
            assert not any(
                isinstance(n, ast.Import | ast.ImportFrom) for n in ast.walk(function)
            ), path


def test_versions_stand_only_in_the_tables_and_the_declared_ranges():
    tables = {"__init__.py", "capabilities.py", "hints.py", "removed_flags.py"}
    tables |= {"losses.py", "wrong_results.py", "crashes.py"}
    for path, tree in trees().items():
        ranges = [
            k.value for k in ast.walk(tree) if isinstance(k, ast.keyword) and k.arg == "versions"
        ]
        declared = {node for span in ranges for node in ast.walk(span)}
        for node in ast.walk(tree) if path.name not in tables else ():
            if isinstance(node, ast.Constant | ast.Tuple) and node not in declared:
                assert not re.match(
                    r"'[<>=]*[01]\.\d+[\d.]*[',]|\([01], \d\d", ast.unparse(node)
                ), path


@pytest.fixture
def copy(box):
    """A copy of the package that a test may edit, and a shim that runs from it."""
    package = shutil.copytree(SOURCE, box.root / "copy" / "tfshim")
    libraries = [path for path in sys.path if path.endswith("site-packages")]

    def run_from(place):
        path = f"import sys; sys.path += {[str(place), *libraries]!r}"
        start = "from tfshim.launch import shim; shim('terraform', sys.argv[1:])"
        executable(Path(box.shim_path), f"#!{sys.executable} -IS\n{path}\n{start}\n")

    run_from(package.parent)
    box.compiled("1.15.5", apply=f"{HARMFUL}; {ASK}; touch applied", fmt="", validate="")
    return package, run_from


def edit(path, old, new):
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new, 1), "utf-8")


@posix
def test_from_a_zip_file_the_fixes_and_the_guard_are_there(box, copy):
    package, run_from = copy
    run_from(shutil.make_archive(str(box.root / "packed"), "zip", package.parent))
    shutil.rmtree(package)
    for _ in ("worked out", "cached"):
        ok(box.shim("apply", "-auto-approve"), 77)
        assert "[pasted-text]" in ok(box.shim("fmt", "–check")).stderr


@posix
def test_an_edited_fix_takes_effect_at_once(box, copy):
    assert ok(box.shim("fmt", "-write")).stderr == ""
    path = copy[0] / "fixes" / "git_bash_path.py"
    edit(path, 'on("import")', 'on("fmt")')
    edit(path, "    operands = ", '    return Rewrite(call, "edited")\n    operands = ')
    assert "edited" in ok(box.shim("fmt", "-write")).stderr


@posix
def test_a_new_installation_of_the_same_version_takes_effect_at_once(box, copy):
    package, run_from = copy
    installed = shutil.copytree(package, box.root / "site-packages" / "tfshim")
    run_from(installed.parent)
    assert ok(box.shim("fmt", "-write")).stderr == ""
    path = package / "fixes" / "git_bash_path.py"
    edit(path, 'on("import")', 'on("fmt")')
    edit(path, "    operands = ", '    return Rewrite(call, "edited")\n    operands = ')
    shutil.rmtree(installed)
    shutil.copytree(package, installed)
    assert "edited" in ok(box.shim("fmt", "-write")).stderr


TIMER = '''"""Does nothing."""
from tfshim.fixes import EVERY_RELEASE, STATE, Fix, on
FIX = Fix("apply-timer", STATE, "", EVERY_RELEASE, on("apply"), wrap=lambda call, run: run(call))
'''


@posix
@pytest.mark.parametrize(("place", "status"), [("WRAPPERS", 77), ("OTHERS", 1)])
def test_no_fix_can_displace_the_guard(box, copy, place, status):
    (copy[0] / "fixes" / "apply_timer.py").write_text(TIMER)
    edit(copy[0] / "catalogue.py", f"{place} = (", f'{place} = ("apply-timer",')
    ok(box.shim("apply", "-auto-approve"), status)
    assert not os.path.exists(box.dir / "applied")


@posix
def test_the_manuals_examples_add_one_fix_of_each_kind(box, copy):
    page = (Path(__file__).parents[1] / "docs" / "adding-a-fix.md").read_text("utf-8")
    examples = re.findall(r"(?s)```python\n# (\S+): (.*?)\n(.*?)```", page)
    for name, where, code in examples:
        path = copy[0] / name
        if path.exists():
            edit(path, f"{where} = (\n", f"{where} = (\n{code}")
        else:
            path.write_text(code)
            fix_id = path.stem.replace("_", "-")
            edit(copy[0] / "catalogue.py", f"{where} = (", f'{where} = ("{fix_id}",')
    failing = "echo 'Error: {}' >&2; exit 1".format
    box.write({"terraform.tfstate": {"version": 4, "lineage": "l", "serial": 1, "frobs": []}})
    box.compiled(
        "1.2.1", plan='echo "$@"', fmt=failing("no files"), validate=failing("frob overflow")
    )
    box.write({"taint": f"grep -q frobs terraform.tfstate || exit 0; {failing('unknown frobs')}"})
    assert ok(box.shim("plan", "-frobnicate", "-no-color")).stdout == "-no-color\n"
    assert "[legacy-fmt]" in ok(box.shim("fmt", TFSHIM_WRITTEN_FOR="0.12")).stderr
    assert "[stray-frobs]" in ok(box.shim("taint", "t.a")).stderr
    assert "[wiping-refresh]" in ok(box.shim("refresh"), 77).stderr
    assert (
        "[frob-overflow]"
        in ok(box.write({"plan": failing("frob overflow")}).shim("plan"), 1).stderr
    )
    box.write({"plan": failing("panic: frob"), "main.tf": "frob {}\n"})
    assert "Take the block out. It is gone in 1.2.3." in ok(box.shim("plan"), 1).stderr
    assert len(examples) == 6
