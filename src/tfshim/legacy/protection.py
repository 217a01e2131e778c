"""A `protect` beside the configuration also holds for a command that runs somewhere else."""

import os
from collections.abc import Callable, Collection
from contextlib import suppress

from tfshim import cache, settings
from tfshim.legacy import borrowing
from tfshim.process.call import Borrowed, Call


def joined(
    call: Call, fix_ids: Callable[[], Collection[str]], remember: bool = False
) -> tuple[Call, list[str]]:
    """The call with that directory's patterns too, and what is wrong with the names there."""
    named = call.config_directory != call.directory
    folder = call.config_directory if named else call.path(borrowing.recorded(call))
    known = settings.project_files(call.invocation.chdir or ".", inputs := cache.Inputs())
    if all(path in known for path in settings.project_files(folder, inputs)):
        return call, []  # loading the same settings again would take as long as the copies
    there, problems = settings.load(folder, inputs, fix_ids)
    protect = tuple(dict.fromkeys(call.settings.protect + there.protect))
    # A release that takes the directory itself leaves no trace of it for `apply PLAN` to find.
    if remember and named and not call.borrowed and protect != call.settings.protect:
        with suppress(OSError, ValueError):
            borrowing.record(
                call._replace(borrowed=Borrowed(os.path.relpath(folder, call.directory)))
            )
    return call._replace(settings=call.settings._replace(protect=protect)), problems
