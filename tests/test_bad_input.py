"""Input that is huge, deep or odd is refused or passed on, under a cap on memory and CPU time."""

import sys

import pytest

from tests import fuzz
from tests.builders import state_of
from tests.sandbox import TFSHIM

DEEP = 200_000
FILES = {
    "a huge pin": (".terraform-version", "1" * 10**6, "plan", "limit"),
    "huge settings": (".tfshim.toml", "#" * 2 * 10**6, "plan", "limit"),
    "deep settings": (".tfshim.toml", "a = " + "[" * DEEP, "plan", "not valid TOML"),
    "a deep state": ("terraform.tfstate", '{"version":4,"x":' + "[" * DEEP, "doctor", "not valid"),
    "a deep record": (".terraform/terraform.tfstate", "[" * DEEP, "doctor", "damaged"),
    "deep JSON": ("a.tf.json", "[" * DEEP, "doctor", "cannot parse"),
    "deep HCL": ("a.tf", "locals {\n a = " + "[" * DEEP, "doctor", "cannot parse"),
    "a long move": ("m", "t.a" * DEEP + " t.b", "moves --from m", "line 1"),
    "binary moves": ("m", bytes(range(128, 256)), "moves --from m", "not UTF-8"),
}
ARGUMENTS = {
    "brackets": ["state", "rm", "module.a" + "[].module.a" * 9000],
    "open brackets": ["state", "rm", *["t.a["] * 3000],
    "a deep list": ["plan", "-var", "l=" + "[" * 100_000],
    "a list in pieces": ["plan", "-var", "l=[a,", *["a,"] * 20_000],
    "many addresses": ["state", "rm", *(f"t.a[k{n}]" for n in range(5000))],
    "many halves": ["plan", *["-target=t", ".a"] * 5000],
    "many dashes": ["plan", *["–lock=false"] * 5000],
}
capped = pytest.mark.skipif(sys.platform != "linux", reason="needs ulimit -v")


def run_capped(box, *args):
    done = box.run("sh", "-c", 'ulimit -v 2000000; ulimit -t 10; exec "$@"', "sh", *args)
    assert done.returncode in (0, 1), done.returncode
    return done


@capped
@pytest.mark.parametrize("case", FILES)
def test_files(box, case):
    name, content, command, said = FILES[case]
    box.write({"terraform.tfstate": state_of("t.a"), name: content}).standin("1.15.5")
    program = box.shim_path if command == "plan" else TFSHIM
    done = run_capped(box, program, *command.split())
    assert done.returncode == 1 and said in done.stdout + done.stderr


@capped
@pytest.mark.parametrize("case", ARGUMENTS)
def test_arguments(box, case):
    box.write('variable "l" {\n  type = list(any)\n}\n').standin("1.15.5")
    assert len(run_capped(box, box.shim_path, *ARGUMENTS[case]).stderr) < 2000
    assert box.calls()[-1]["argv"][0] == ARGUMENTS[case][0]


@pytest.mark.parametrize(
    ("target", "text"),
    [
        ("arguments", "plan|-var|\r|–|'-out=|.|–chdir=\u00a0"),
        ("addresses", '"\\ud800"]'),
        ("addresses", "\\\\]"),
        ("addresses", "|1|]"),
        ("variables", 'object({"\\x"=string})|{a:"}'),
        ("pin", "latest:a{99999999999}"),
        ("moves", " t.z\nt.z t.b"),
        ("plans", '{"type":"change_summary"}'),
        ("plans", '{"type":"planned_change","change":[]}'),
        ("errors", "x://"),
        ("states", '"outputs":[]}'),
        ("states", '"modules":[1],"resources":null}'),
        ("states", '"resources":[{"mode":"a","type":"b","name":"c","instances":[{"deposed":1}]}]}'),
    ],
)
def test_edge_cases_of_the_fuzzed_parsers(here, target, text):
    fuzz.targets()[target](text)  # each target holds its own assertions
