from types import SimpleNamespace

import pytest

from tests.fixes.helpers import NEW, Ended, ran

TIMEOUT = ran(1, "net/http: TLS\nhandshake timeout")


def note(seconds):
    return f"a network error that may pass; trying again in {seconds} s"


@pytest.fixture
def pauses(monkeypatch):
    monkeypatch.setattr("tenacity.nap.time", SimpleNamespace(sleep=(taken := []).append))
    return taken


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ("init", "Client.Timeout exceeded while awaiting headers"),
        ("init", "read: connection reset by peer"),
        ("init -upgrade", "429 Too Many Requests"),
        ("get", "bad response code: 503"),
        ("get", "request failed after 2 attempts: EOF"),
    ],
)
def test_tried_again(case, pauses, line, error):
    assert case(NEW, line).wrapped(ran(1, error), ran()) == Ended(0, [line, line], [note(1)])
    assert pauses == [1]


@pytest.mark.parametrize(
    ("replies", "waits", "shown"),
    [
        ([TIMEOUT] * 4, [1, 3, 9], ["Error: net/http: TLS", "handshake timeout"]),
        ([TIMEOUT, ran(1, "Module not found")], [1], ["Error: Module not found"]),
    ],
)
def test_the_last_failure_stands(case, pauses, replies, waits, shown):
    expected = Ended(1, ["init"] * len(replies), [*map(note, waits), *shown])
    assert (case(NEW, "init").wrapped(*replies), pauses) == (expected, waits)


@pytest.mark.parametrize(
    ("line", "ended"),
    [
        ("init", ran()),
        ("init", ran(1, "bad response code: 404")),
        ("init", ran(1, "request failed after 2 attempts: x509: unknown authority")),
        ("init", TIMEOUT._replace(interrupted=True)),
        ("init -force-copy", TIMEOUT),
        ("init -migrate-state", TIMEOUT),
        ("init -from-module=m", TIMEOUT),
        ("apply", TIMEOUT),
    ],
)
def test_left_alone(case, line, ended):
    alike = case(NEW, line)
    assert alike.wrapped(ended) == alike.unwrapped(ended)
