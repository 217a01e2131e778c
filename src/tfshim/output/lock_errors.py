"""Why a lock was not had. Terraform reports every cause under one heading."""

import re

from tfshim.output.result import Result

HELD, DENIED, OTHER = "held", "denied", "other"
_LOCKING = r"(?:acquiring the state lock|failed to lock|Error locking state)(.*?)(?:Lock Info:|$)"
_DENIAL = (
    r"(?i)endpoint (invalid|requires) auth|AccessDenied|Forbidden|unauthorized|permission denied"
    r"|Authorization\w*(Failure|Mismatch)|(code|error|status)[:= ]+40[13]\b"
)
_NO_ANSWER = r"giving up after|connection refused|no such host|i/o timeout|ResourceNotFound"
_HOLDER = (
    r"already locked|resource temporarily unavailable|another process|ConditionalCheckFailed"
    r"|PreconditionFailed|conditionNotMet|LeaseAlreadyPresent|in Consul"
)


def cause(result: Result) -> str:
    """HELD, DENIED or OTHER, and nothing where the run did not fail on the lock."""
    if not (found := result.search(_LOCKING)):
        return ""
    said = re.split(r"(?:Terraform|OpenTofu) acquires a", found[1])[0]
    if re.search(_DENIAL, said):
        return DENIED
    # Consul gives no reason at all where the holder let go before it could be named.
    unexplained = not re.sub(r"Error acquiring the state lock|Error message|\W", "", said)
    held = result.search("Lock Info: ID: ") or re.search(_HOLDER, said) or unexplained
    return HELD if held and not re.search(_NO_ANSWER, said) else OTHER
