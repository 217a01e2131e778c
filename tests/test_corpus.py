import json
import shutil
from pathlib import Path

import pytest

from tests.builders import state_of
from tfshim import route
from tfshim.invocation.address import quote

CORPUS = Path(__file__).with_name("corpus")
ROWS = [json.loads(line) for line in (CORPUS / "quoting.jsonl").read_text().splitlines()]
EACH = ["a", "a b", "a  b", "a.b", "10.0.0.0/24", "x[0]", "a,b", "u@example.com", "a:b", "é", ""]
STATE = state_of(
    *("null_resource.one", "null_resource.cnt[0]", "null_resource.cnt[1]"),
    *(f"null_resource.each[{quote(key)}]" for key in (*EACH, "a=b", "true")),
    *(f'null_resource.num["{key}"]' for key in ("1", "01", "1.5", "1e3", "-1")),
    *(f'module.m["{key}"].null_resource.r["a"]' for key in ("x", "x.y", "1")),
    *(f'module.{name}.null_resource.r["a"]' for name in ("foo", "bar")),
)
# The fixture has both "a b" and "a  b", which arrive alike. Removing one would be a guess.
AMBIGUOUS = ["state", "rm", 'null_resource.each["a', 'b"]']


@pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{row['shell']}:{row['typed']!a}")
def test_row(here, monkeypatch, row):
    shutil.copytree(CORPUS / "fixture", here.dir, dirs_exist_ok=True)
    here.write({"terraform.tfstate": STATE, "x.tfstate": STATE, "x/.keep": ""}).standin("1.15.5")
    if row["argv"][-1] == ".":  # an operand only up to 0.14
        here.standin("0.14.11")
    if row["shell"] == "git-bash":
        monkeypatch.setenv("MSYSTEM", "MINGW64")
    expected = row["argv"] if row["argv"] == AMBIGUOUS else row["intended"] or row["argv"]
    assert route.find("terraform", row["argv"]).call.typed == expected
    assert route.find("terraform", expected).call.typed == expected
