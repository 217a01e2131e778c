"""`make fuzz`: the project's own parsers under atheris. Findings go to test_bad_input.py."""

import sys
from contextlib import suppress


def targets():
    from tests.builders import call_of, decoded, state_of
    from tests.invocation.test_damage import Known
    from tfshim.binary import Binary
    from tfshim.errors import ShimError
    from tfshim.fixes import dot_split, kept_quotes, pasted_text
    from tfshim.guard import markdown, patterns, report
    from tfshim.guard.assessment import Assessment
    from tfshim.guard.verdict import Verdict
    from tfshim.invocation import address, damage, values, words
    from tfshim.invocation.parse import parse
    from tfshim.moves import movesfile
    from tfshim.output import diagnostics, plan_text, result
    from tfshim.releases import constraints, pins
    from tfshim.state import compare, document, move

    state = decoded(state_of("t.a", "t.b[0]", "t.b[1]", 'module.m.t.a["x"]'))

    def arguments(text):
        args = text.replace("\0", "").split("|")
        assert parse(args).argv == args and len(parse(args).masked().argv) == len(args)
        for fix in (pasted_text, dot_split, kept_quotes):
            fix.rewrite(call_of("1.15.5", *args))
        with suppress(ValueError):
            words.split(text)

    def addresses(text):
        if place := address.parse(text):
            assert address.parse(str(place)) == place
        evidence = Known(("a b", "1", "\\"))
        if once := damage.mend(f"t.n[{text}".split("|"), damage.Role.EXISTING, evidence):
            assert damage.mend([once], damage.Role.EXISTING, evidence) == once

    def variables(text):
        declared, _, value = text.partition("|")
        for kind in map(values.parse_type, (declared, "list(string)", "map(list(string))")):
            if (first := values.read(value, kind)) and first.rejected:
                assert not values.read(first.text, kind).rejected

    def pin(text):
        with suppress(ShimError):
            found = pins.parse(text, "pin")
            assert found.kind != "exact" or not ("/" in found.value or ".." in found.value)
        with suppress(ValueError):
            constraints.lower_bound(constraints.specifier(text))

    def moves(text):
        with suppress(ShimError):
            routes = move.routes(state, movesfile.read("t.a t.z\nt.b" + text, "f"))
            after = document.decode(document.encode(move.moved(state, routes)))
            assert len(list(after.objects())) == 4

    def plans(text):
        data = text.encode(errors="replace")
        found = plan_text.read(data, Binary(""), events=True).changes
        for line in (b"  - t." + data, b"  # " + data + b" will be destroyed"):
            found += plan_text.read(line, Binary("of any version")).changes
        for change in found:
            patterns.matching([text], change.address, change.type)
            judged = Assessment(found, Verdict([], [(change, "unknown")] * 31, []))
            assert report.refusal(judged) and markdown.verdict(call_of("1.15.5"), judged)

    def errors(text):
        data = b"Error: x" + text.encode(errors="replace")
        assert "://" not in result.read(1, b"", data).headline and diagnostics.errors(data)

    def states(text):
        with suppress(ShimError):
            found = document.decode(b'{"version":4,' + text.encode(errors="replace"))
            assert compare.contents(document.decode(document.encode(found))) == compare.contents(
                found
            )

    return {
        f.__name__: f for f in (arguments, addresses, variables, pin, moves, plans, errors, states)
    }


if __name__ == "__main__":
    import atheris

    with atheris.instrument_imports(include=["tfshim"]):
        checks = list(targets().values())

    def one(data):
        if data:
            checks[data[0] % len(checks)](data[1:].decode(errors="replace"))

    atheris.Setup(sys.argv, one)
    atheris.Fuzz()
