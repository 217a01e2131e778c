"""On a state that a later release wrote, 0.11's `state list` prints nothing and exits 0."""

from tfshim.fixes import HINTS, Fix, newer_state, on

FIX = Fix(
    id="empty-state-list",
    kind=HINTS,
    summary="Says why 0.11 lists a newer local state as empty.",
    versions={"terraform": "<0.12"},
    commands=on("state list"),
    explain=newer_state.explain,
)
