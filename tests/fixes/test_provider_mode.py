import sys

import pytest

from tests.fixes.helpers import NEW, ran

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="there is no execute bit")
FOLDER = "data/providers/host/space/null/1.0.0/linux_amd64"
NAME = "terraform-provider-null_v1"


def test_only_the_provider_and_only_for_its_readers(case, here):
    here.write({f"{FOLDER}/{NAME}": "", f"{FOLDER}/LICENSE": ""})
    provider = here.dir / FOLDER / NAME
    provider.chmod(0o640)
    validate = case(NEW, "validate", TF_DATA_DIR="data")
    assert len(validate.findings()) == 1
    assert validate.wrapped(ran()).stderr == [f"made {NAME} executable again"]
    assert provider.stat().st_mode & 0o777 == 0o750
    assert not (provider.parent / "LICENSE").stat().st_mode & 0o111
    assert case(NEW, "validate").fix is None


def test_a_bit_that_goes_later_is_noticed(box):
    provider = box.write({f"{FOLDER}/{NAME}": ""}).standin(NEW).dir / FOLDER / NAME
    for mode, acts in ((0o755, False), (0o644, True)):
        provider.chmod(mode)
        assert bool(box.shim("fmt", TF_DATA_DIR="data").stderr) is acts
