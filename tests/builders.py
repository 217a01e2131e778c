"""Small states and calls for the tests that need no process."""

import json

from tfshim.binary import Binary
from tfshim.invocation import address
from tfshim.invocation.parse import parse
from tfshim.process.call import Call
from tfshim.settings import Settings
from tfshim.state import document


def state_of(*addresses, empty=(), serial=3, lineage="lineage-1", writer="0.12.31"):
    """A state with one object, whose id is its address, for each address."""
    resources = {}
    for text in (*addresses, *empty):
        place = address.parse(text)
        entry = resources.setdefault(
            place.resource,
            ({"module": str(address.Address(place.module))} if place.module else {})
            | {"mode": place.mode, "type": place.type, "name": place.name}
            | {"provider": "provider.null", "instances": []},
        )
        if text not in empty:
            key = {} if place.key is None else {"index_key": place.key}
            entry["instances"].append(key | {"schema_version": 0, "attributes": {"id": text}})
            if key and writer.startswith("0.12"):
                entry["each"] = "list" if isinstance(place.key, int) else "map"
    head = {"version": 4, "terraform_version": writer, "serial": serial, "lineage": lineage}
    return head | {"outputs": {}, "resources": list(resources.values())}


def decoded(state):
    return document.decode(json.dumps(state).encode())


def ids(state):
    """Address -> id, for a state as JSON."""
    return {
        str(place): json.loads(
            bytes(instance.fields.get("attributes") or instance.fields["attributes_flat"])
        )["id"]
        for place, instance in decoded(state).objects()
    }


def binary_of(version):
    product, _, number = (
        version.rpartition("-") if "tofu" in version else ("terraform", "", version)
    )
    return Binary("terraform", product, number)


def call_of(version, *args, **settings):
    return Call(binary_of(version), Settings(**settings), parse(list(args)))
