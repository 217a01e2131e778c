"""The publishers' keys that come with tfshim."""

import datetime

import pytest

from tfshim.releases.sources import SOURCES, shipped_key

verify = pytest.importorskip("tfshim.releases.verify", exc_type=ImportError)  # Wine lacks a DLL
# As the publishers state them. Written out again, so that a change has to be made twice.
FINGERPRINTS = {
    "terraform": "C874011F0AB405110D02105534365D9472D7468F",
    "tofu": "E3E6E43D84CB852EADB0051D0C0AF313E5FD9F80",
}


@pytest.mark.parametrize("name", SOURCES)
def test_each_block_is_the_publishers_public_key(name):
    blocks = verify.keys(shipped_key(name))
    assert {block.fingerprint.upper() for block in blocks} == {FINGERPRINTS[name]}
    assert SOURCES[name].fingerprint.upper() == FINGERPRINTS[name]
    assert not any(block.is_revoked for block in blocks)


def test_hashicorps_expired_block_stays_beside_its_renewal():
    ends = [block.expiration.date() for block in verify.keys(shipped_key("terraform"))]
    assert ends == [datetime.date(2026, 4, 18), datetime.date(2030, 3, 1)]
