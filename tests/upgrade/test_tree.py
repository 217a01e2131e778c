import os
import stat
import sys
from pathlib import Path

import pytest

from tfshim import scratch
from tfshim.upgrade import neighbours, tree

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs links")


@pytest.fixture
def real(tmp_path):
    for name in ("stack/a.tf", "stack/build/out", "common/m/a.tf", "key.pub"):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text("real")
    (tmp_path / "stack" / "linked.tf").symlink_to(tmp_path / "common/m/a.tf")
    (tmp_path / "stack" / "modules").symlink_to(tmp_path / "common")
    yield tmp_path.resolve()
    scratch.remove()


def test_writes_stay_in_the_copy_and_reads_reach_the_rest(real):
    copy = tree.Tree()
    copy.copy(str(real / "stack"))
    private = Path(copy.path(str(real / "stack")))
    (private / "build" / "out").write_text("private")
    for name in ("stack/linked.tf", "common/m/a.tf"):
        copy.put(str(real / name), b"private")
    assert (private / "modules/m/a.tf").read_text() == "private"
    assert (private / "../key.pub").read_text() == "real"
    assert stat.S_IMODE(os.stat(copy.prefix).st_mode) == 0o700
    scratch.remove()
    assert [path.read_text() for path in real.rglob("*") if path.is_file()] == ["real"] * 5


def test_past_the_limit_files_are_linked(real, monkeypatch):
    monkeypatch.setattr(tree, "MOST_FILES", 0)
    copy = tree.Tree()
    copy.copy(str(real / "stack"))
    assert Path(copy.path(str(real / "stack/build"))).is_symlink()


def test_who_else_uses_a_changed_file(real):
    (real / ".git").mkdir()
    texts = {
        "calls/a.tf": 'locals { a = 1 b { "c" = 2 } }\nmodule "m" { source = "../common/m/" }',
        "json/a.tf.json": '{"module": {"m": {"source": "../stack/modules/m"}}}',
        "mentions/a.tf": 'resource "t" "r" {\n  source_dir = "../common/m"\n}',
        "links/own.tf": "",
    }
    for name, text in texts.items():
        (real / name).parent.mkdir()
        (real / name).write_text(text)
    (real / "links" / "a.tf").symlink_to("../common/m/a.tf")
    found = neighbours.using([str(real / "common/m/a.tf")], [str(real / "stack")])
    assert list(map(os.path.basename, found)) == ["calls", "json", "links"]
    assert neighbours.using([str(real / "stack/a.tf")], [str(real / "stack")]) == []
