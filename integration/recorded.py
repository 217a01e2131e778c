"""The recordings of releases that conda-forge lacks."""

import json
from pathlib import Path

FOLDER = Path(__file__).with_name("recordings")


def load(pattern):
    return {path.stem: json.loads(path.read_text()) for path in sorted(FOLDER.glob(pattern))}


def answer(step, backend=None):
    """The step as a stand-in's answer."""
    said = {key: step[key] for key in ("exit", "stdout", "stderr")}
    if after := step.get("after"):
        kind, place = ("post", backend.url) if backend else ("write", "terraform.tfstate")
        said[kind] = {place: json.dumps(after, indent=2)}
    return said


def resources(state):
    """A state's resources in a fixed order, since Terraform writes them in any."""
    entries = [
        r | {"instances": sorted(r["instances"], key=lambda i: repr(i.get("index_key")))}
        for r in state["resources"]
    ]
    return sorted(entries, key=lambda r: [r.get(k, "") for k in ("module", "mode", "type", "name")])
