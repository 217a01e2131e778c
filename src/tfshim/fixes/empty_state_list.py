"""On a state that a later release wrote, 0.11's `state list` prints nothing and exits 0."""

from tfshim.fixes import Fix, newer_state

FIX = Fix(
    id="empty-state-list",
    summary="Says why 0.11 lists a newer local state as empty.",
    report="",
    versions={"terraform": "<0.12"},
    commands=("state list",),
    explain=newer_state.explain,
)
