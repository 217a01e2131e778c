"""Tables, JSON and questions for the `tfshim` commands."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from tfshim import notes
from tfshim.errors import ShimError
from tfshim.libraries import rich_console, rich_progress, rich_table


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:

    table = rich_table.Table(
        *(rich_table.Column(name, overflow="fold") for name in headings), box=None, pad_edge=False
    )
    for row in rows:
        table.add_row(*row)
    # Markup is off: addresses have brackets. In a pipe nothing wraps, so that grep works.
    width = None if sys.stdout.isatty() else 10_000
    console = rich_console.Console(markup=False, highlight=False, emoji=False, width=width)
    with console.capture() as captured:
        console.print(table)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()))


def confirm(question: str) -> None:
    """Go on only when a person types yes."""
    if not sys.stdin.isatty():
        raise ShimError(f"{question} Nothing was changed. Pass --yes to go on.")
    notes.write(notes.STDERR, f"{question}\nType yes to go on: ".encode())
    if sys.stdin.readline().strip() != "yes":
        raise ShimError("cancelled. Nothing was changed.")


@contextmanager
def working(first: str, logged: bool = False) -> Iterator[Callable[[str], None]]:
    """Show a spinner and the current step on stderr, if that is a terminal. A log gets lines."""
    if not sys.stderr.isatty():
        yield notes.say if logged else lambda _: None
        return

    columns = (
        rich_progress.SpinnerColumn(),
        "{task.description}",
        rich_progress.TimeElapsedColumn(),
    )
    console = rich_console.Console(stderr=True)
    with rich_progress.Progress(
        *columns, console=console, transient=True, redirect_stdout=False
    ) as progress:
        task = progress.add_task(first)
        yield lambda step: progress.update(task, description=step)
