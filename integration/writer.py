"""A program that makes one transaction, as every fix does: `writer.py NAME [FLAG…]`.

It adds an output, and so can race others with no plan in the way.
"""

import sys

from tfshim import program
from tfshim.decision import decide
from tfshim.invocation.parse import parse
from tfshim.state import document, stores, transaction


def write(name, *flags):
    def add(state):
        output = {"value": name, "type": "string"}
        if state.version >= 4:
            fields = {"outputs": document.raw(state.outputs | {name: output})}
        else:
            modules = document.field(state.fields, "modules", list[dict], None)
            modules[0]["outputs"][name] = {"sensitive": False, "type": "string", "value": name}
            fields = {"modules": document.raw(modules)}
        return state._replace(fields=state.fields | fields)

    call = decide("terraform", []).call(parse(["state", "push", *flags]))
    transaction.change(stores.source(call), "test", add)
    return 0


if __name__ == "__main__":
    sys.exit(program.finishing(lambda: write(*sys.argv[1:])))
