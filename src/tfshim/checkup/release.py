"""The faults of a release, and which of them a configuration can trigger."""

import functools

from tfshim import catalogue
from tfshim.binary import Binary, later_releases
from tfshim.configuration.features import OF_THE_CALL, Features
from tfshim.fixes import HARMS, Fix
from tfshim.records import NamedTuple


class Fault(NamedTuple):
    fix: Fix
    gone_in: str  # empty while no release mends it
    can_strike: bool = True


@functools.cache
def _faults(release: Binary) -> list[Fault]:
    own = (fix for fix in catalogue.everything() if fix.covers(release))
    found = (Fault(fix, fix.gone_in(release)) for fix in own)
    order = {harm: at for at, harm in enumerate(HARMS)}
    faults = (fault for fault in found if fault.gone_in or fault.fix.harm)
    return sorted(faults, key=lambda fault: order.get(fault.fix.harm, len(order)))


def faults(binary: Binary, features: Features) -> list[Fault]:
    """The worst first. Any command line may come, so only the directory can rule a fault out."""

    def can_strike(fix: Fix) -> bool:
        needs = (n for n in fix.needs if not any(f.startswith(OF_THE_CALL) for f in n.split("|")))
        return features.meet(needs)

    found = _faults(Binary("", binary.product, binary.version))
    return [fault._replace(can_strike=can_strike(fault.fix)) for fault in found]


def nearest_without(binary: Binary, found: list[Fault]) -> str:
    """The first later release that mends all of those that can strike, as far as any does."""
    mended = [fault.fix for fault in found if fault.can_strike and fault.gone_in]
    clear = (r.version for r in later_releases(binary) if not any(f.covers(r) for f in mended))
    return next(clear, "") if mended else ""
