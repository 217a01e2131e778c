"""Copies of state hold secrets, so they go when their time is up, and no sooner."""

import os
import re
import time
from contextlib import suppress

from tfshim import cache, files
from tfshim.settings import Settings
from tfshim.state import history, localfile
from tfshim.state.history import Record

OPEN = ".open"  # this file is there from an operation's start to its end, and locked while it runs
MOST_BYTES_PER_STATE = 2 * 1024**3
_DAY = 86400


def _boot() -> tuple[str, float]:
    """Which boot this is, and the seconds since. No setting of the clock changes these."""
    try:
        with open("/proc/sys/kernel/random/boot_id") as boot, open("/proc/uptime") as uptime:
            return boot.read().strip(), float(uptime.read().split()[0])
    except OSError:
        return "", 0


def clock() -> str:
    """The boot, and when it was by the clock as it is set now."""
    boot, uptime = _boot()
    return f"{boot}@{time.time() - uptime:.0f}" if boot else ""


def _overdue(records: list[Record]) -> list[Record]:
    """Age goes by each record's own limit, so that one project cannot expire another's."""
    boot, uptime = _boot()
    marks = ((record.id, *record.clock.partition("@")[::2]) for record in records)
    # What each record's clock would show now, had it never been set since.
    steady = {name: float(start) + uptime for name, its, start in marks if boot and its == boot}
    now = min([time.time(), *steady.values()])
    return [r for r in records if steady.get(r.id, now) - r.time >= r.days * _DAY]


def sweep(settings: Settings, latest: Record | None = None) -> list[Record]:
    """Remove what is overdue. Returns the operations on several states that were cut short."""
    folder = settings.history_directory()
    unended = [name.removesuffix(OPEN) for name in cache.listing(folder, (OPEN,))]
    running = {name for name in unended if localfile.is_held(os.path.join(folder, name + OPEN))}
    records = [record for record in history.records(settings) if record.id not in running]
    overdue = _overdue(records) + (_crowded_out(settings, records, latest) if latest else [])
    for record in overdue:
        history.discard(settings, record)
    cut = [r for r in records if r.id in unended and len(r.writes) > 1 and r not in overdue]
    for name in set(unended) - running - {record.id for record in cut}:
        close(settings, name)
    _remove_orphans(folder)
    if not (running or cut):
        cache.mark_swept(settings.cache_directory())
    return cut


def close(settings: Settings, record_id: str) -> None:
    files.discard(history.path(settings, record_id + OPEN))


def _remove_orphans(folder: str) -> None:
    """What a kill left half written holds secrets too. A later format's record keeps its copies."""
    names = cache.listing(folder, ("",))
    recorded = {name.removesuffix(".json") for name in names if name.endswith(".json")}
    for name in names:
        ours = re.match(r"\.?(\d{8}-\d{6}-[0-9a-f]{6})\.", name)
        if ours and (ours[1] not in recorded or name.endswith(".part")) and OPEN not in name:
            with suppress(OSError):
                if time.time() - os.path.getmtime(path := os.path.join(folder, name)) > 3600:
                    os.unlink(path)


def _crowded_out(settings: Settings, records: list[Record], latest: Record) -> list[Record]:
    """The oldest copies of a state that has too many. Going back must not evict the way back."""
    own, total = set(history.places_of(latest)), 0
    related = [r for r in records if not (latest.undoes or own.isdisjoint(history.places_of(r)))]
    for at, record in enumerate(related):
        with suppress(OSError):
            total += sum(os.path.getsize(history.path(settings, w.backup)) for w in record.writes)
        if at and total > MOST_BYTES_PER_STATE:
            return [record for record in related[at:] if record.finished]
    return []
