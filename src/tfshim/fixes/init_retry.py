"""`init` and `get` fail on a network hiccup, though running them again is harmless."""

from tfshim import notes
from tfshim.fixes import ARGUMENTS, EVERY_RELEASE, Call, Fix, Result, Run, on
from tfshim.libraries import tenacity

ID = "init-retry"
ATTEMPTS = 4
_MIGRATING = ("-force-copy", "-migrate-state", "-from-module")
_TRANSIENT = (
    r"Client\.Timeout exceeded|TLS handshake timeout|i/o timeout|context deadline exceeded"
    r"|connection reset by peer|unexpected EOF|Temporary failure in name resolution"
    r"|Connection closed by remote host|429 Too Many Requests|50[234] (Bad|Service|Gateway) "
    r"|(response code|returned error|status code):? (429|50[234])\b"
    r"|request failed after \d+ attempts(?!.*(no such host|x509|connection refused))"
)


def _transient(result: Result) -> bool:
    return bool(result.search(_TRANSIENT)) and not result.interrupted


def wrap(call: Call, run: Run) -> Result:
    results = [run(call := call.repeatable())]
    if not _transient(results[0]):
        return results[0]

    def announce(state: tenacity.RetryCallState) -> None:
        notes.note(
            ID, f"a network error that may pass; trying again in {state.upcoming_sleep:.0f} s"
        )

    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_result(_transient),
        stop=tenacity.stop_after_attempt(ATTEMPTS),
        wait=tenacity.wait_exponential(exp_base=3),
        before_sleep=announce,
        retry_error_callback=lambda state: state.outcome and state.outcome.result(),
    )
    return retrying(lambda: results.pop() if results else run(call))


FIX = Fix(
    id=ID,
    kind=ARGUMENTS,
    summary="Tries `init` and `get` again after a transient network error.",
    report="https://github.com/hashicorp/terraform/issues/26532",
    versions=EVERY_RELEASE,
    commands=on("init", "get"),
    when=lambda call: not call.invocation.only(*_MIGRATING),
    wrap=wrap,
    mends_errors=True,
)
