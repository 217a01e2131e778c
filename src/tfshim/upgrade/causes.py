"""Where in the configuration a value comes from, and why a newer release computes another."""

import json
from collections.abc import Iterator

from tfshim.configuration import syntax
from tfshim.configuration.syntax import text_of
from tfshim.invocation import address
from tfshim.records import NamedTuple
from tfshim.upgrade import nodes
from tfshim.upgrade.changes import Leaf
from tfshim.upgrade.nodes import Node, Spot, Texts

MAX_STEPS = 200
LOST_PATH = (
    "It led through a link in .terraform/modules that is gone, so add the attribute to "
    "`ignore_changes` in the resource's `lifecycle` block."
)
_COMPARED = ("0", "1", '"0"', '"1"', '"true"', '"false"', "true", "false")
_READING = ("abspath", "file", "filebase64", "filebase64sha256", "filemd5", "templatefile")


class Cause(NamedTuple):
    spot: Spot | None
    name: str = ""  # empty where it is not known
    old: str = ""  # the expression at the spot, and what keeps the old value in its place
    new: str = ""
    advice: str = ""  # where no expression does


class Scope(NamedTuple):
    """One call of a local module."""

    texts: Texts
    folder: str
    call: Spot | None = None
    parent: "Scope | None" = None

    def last(self, *heading: str) -> Spot | None:
        return next(iter(nodes.spots(self.texts, self.folder, *heading)[::-1]), None)

    def attribute(self, name: str, *heading: str) -> Spot | None:
        """An override's comes first."""
        for path, block in reversed(nodes.spots(self.texts, self.folder, *heading)):
            if name in (found := nodes.attributes(block)):
                return Spot(path, found[name])
        return None

    def child(self, name: str) -> "Scope | None":
        folder = nodes.local_modules(self.texts, self.folder).get(name)
        return Scope(self.texts, folder, self.last("module", name), self) if folder else None


def descend(root: Scope, names: list[str]) -> tuple[Scope, str]:
    """The deepest local module along these calls, and the call that leads out of it, if any."""
    for name in names:
        if not (child := root.child(name)):
            return root, name
        root = child
    return root, ""


def of_object(root: Scope, name: str, leaf: Leaf | None, from_oldest: bool) -> Cause:
    if not (target := address.parse(name)):
        return Cause(None)
    scope, outside = descend(root, [step.name for step in target.module])
    if outside:
        advice = f"module.{outside} is not local. Check its inputs, or take another version of it."
        return Cause(scope.last("module", outside), advice=advice)
    heading = ("resource", target.type, target.name)
    if not (spot := scope.last(*heading)):
        spot = _in_json(scope, target.type, target.name, *(leaf.path if leaf else ()))
        return _known(scope, spot, leaf) if spot and leaf and from_oldest else Cause(spot)
    if not leaf:
        counted = scope.attribute("count", *heading)
        trace = list(_traced(scope, counted)) if counted and from_oldest else []
        return _division(trace) or _comparison(trace) or Cause(counted or spot)
    spot = (
        scope.attribute(leaf.path[0], *heading)
        or nodes.spots(scope.texts, scope.folder, *heading)[0]
    )
    spot = _narrowed(spot, leaf.path[spot.node.type != "block" :])
    computed = leaf.new is None and spot.node.type == "block"
    return _known(scope, spot, leaf) if from_oldest and not computed else Cause(spot)


def of_output(root: Scope, name: str, leaves: list[Leaf]) -> Cause:
    if not (spot := root.attribute("value", "output", name)):
        return Cause(None)
    old = max((len(leaf.path) for leaf in leaves if leaf.old), default=0)
    if 0 < old < max((len(leaf.path) for leaf in leaves if leaf.new), default=0):
        return _wrapping(spot, "a list in a list, which 0.11 flattened", "flatten({})")
    causes = [_known(root, _narrowed(spot, leaf.path), leaf) for leaf in leaves]
    return next((cause for cause in causes if cause.name), Cause(spot))


def _in_json(scope: Scope, *keys: str) -> Spot | None:
    """JSON reads as an expression, but for the escapes inside its templates."""
    for path, text in nodes.in_folder(scope.texts, scope.folder).items():
        if path.endswith(".json") and all(json.dumps(key) in text for key in keys[:2]):
            if (tree := syntax.parse(f"x = {text}")).has_error:
                tree = syntax.parse("x = " + text.replace('\\"', '"'))
            found = syntax.find(tree, "expression")
            return _narrowed(Spot(path, found[0]), ("resource", *keys)) if found else None
    return None


def _narrowed(spot: Spot, path: tuple[str, ...]) -> Spot:
    """The innermost expression or block that the path names."""
    node, steps = spot.node, list(path)
    while steps:
        step = steps.pop(0)
        items = syntax.parts(nodes.inner(node), "expression")
        if step in (named := nodes.attributes(node)):
            node = named[step]
        elif nested := nodes.blocks(node, step):
            if len(nested) > 1:  # the plan orders a set in its own way
                break
            node, steps = nested[0], steps[1:]
        elif nodes.inner(node).type == "tuple" and step.isdigit() and len(items) == 1:
            node = items[0]
        else:
            break
    return Spot(spot.path, node)


def _traced(scope: Scope, start: Spot) -> Iterator[tuple[Scope, Spot]]:
    """The expression, and then those that it takes values from, nearest first."""
    found, seen = [(scope, start)], set()
    for scope, spot in found:
        yield scope, spot
        for names, _ in nodes.references(spot.node):
            if (scope.folder, names) not in seen and len(found) < MAX_STEPS and names[1:]:
                seen.add((scope.folder, names))
                found += [
                    (s, next_spot) for s, next_spot in _definitions(scope, names) if next_spot
                ]


def _definitions(scope: Scope, names: tuple[str, ...]) -> Iterator[tuple[Scope, Spot | None]]:
    kind, name = names[:2]
    if kind == "local":
        yield scope, scope.attribute(name, "locals")
    elif kind == "var":
        given = nodes.attributes(scope.call.node).get(name) if scope.call else None
        if given and scope.call and scope.parent:
            yield scope.parent, Spot(scope.call.path, given)
        else:
            yield scope, scope.attribute("default", "variable", name)
    elif kind == "module" and names[2:] and (child := scope.child(name)):
        yield child, child.attribute("value", "output", names[2])
    elif kind == "data" and names[2:]:
        yield scope, scope.last(*names[:3])


def _known(scope: Scope, spot: Spot, leaf: Leaf) -> Cause:
    """The values say which cause can be at work, and the expressions say where."""
    trace, old, new = list(_traced(scope, spot)), leaf.old, leaf.new or ""
    if new and old != new and _as_digits(new) == _as_digits(old):
        return _boolean(trace)
    if "\r\n" in new and new.replace("\r\n", "\n") == old:
        return Cause(
            spot,
            "a heredoc's CRLF line ends, which 0.11 dropped",
            advice="Save the file with LF line ends.",
        )
    if old and not new and (merged := _merged_map(trace)):
        return merged
    finders = (
        (_module_path, _division)
        if "/" in old and not old.startswith(new[:1])
        else (_division, _module_path)
    )
    return next(filter(None, (finder(trace) for finder in finders)), Cause(spot))


def _as_digits(text: str) -> str:
    return text.replace("true", "1").replace("false", "0")


def _wrapping(spot: Spot, name: str, form: str) -> Cause:
    return Cause(spot, name, text_of(spot.node), form.format(text_of(spot.node)))


def _inside(node: Node, *functions: str) -> bool:
    calls = (above for above in nodes.ancestors(node) if above.type == "function_call")
    return any(text_of(call.children[0]) in functions for call in calls)


def _division(trace: list[tuple[Scope, Spot]]) -> Cause | None:
    for _, (path, node) in trace:
        for operation in syntax.find(node, "binary_operation"):
            nearest = next(
                n for n in nodes.ancestors(operation) if n.type not in ("operation", "expression")
            )
            if syntax.parts(operation, "/") and not (
                nearest.type == "function_arguments" and _inside(nearest, "floor")
            ):
                return _wrapping(Spot(path, operation), "integer division", "floor({})")
    return None


def _comparison(trace: list[tuple[Scope, Spot]]) -> Cause | None:
    """As in `var.on == "true"`, which no longer holds for a boolean."""
    for _, (path, node) in trace:
        for operation in syntax.find(node, "binary_operation"):
            equality = syntax.parts(operation, "==") or syntax.parts(operation, "!=")
            if equality and text_of(operation.children[-1]) in _COMPARED:
                name = "probably a comparison of two types, which 0.11 converted"
                advice = "Give both sides the same type, or test a boolean by itself."
                return Cause(Spot(path, operation), name, advice=advice)
    return None


def _module_path(trace: list[tuple[Scope, Spot]]) -> Cause | None:
    for scope, (path, node) in trace:
        for names, steps in nodes.references(node):
            if names in (("path", "module"), ("path", "root")) and not _inside(steps[0], *_READING):
                spot, text = Spot(path, steps[0]), ".".join(names)
                if scope.parent and names[1] == "module":
                    return Cause(spot, f"{text}, which was absolute", advice=LOST_PATH)
                return Cause(spot, f"{text}, which was absolute", text, f"abspath({text})")
    return None


def _boolean(trace: list[tuple[Scope, Spot]]) -> Cause:
    """The edit belongs where the boolean becomes text: in a template, or at the attribute."""
    name, form = "a boolean as text", '{} ? "1" : "0"'
    for scope, spot in trace:
        pieces = syntax.find(spot.node, "template_interpolation")
        inserted = [
            Spot(spot.path, e) for piece in pieces for e in syntax.parts(piece, "expression")
        ]
        for piece in inserted:
            origin = [*_traced(scope, piece)][-1][1]
            if text_of(origin.node) in ("true", "false") and "?" not in text_of(piece.node):
                return _wrapping(piece, name, form)
    spot = trace[0][1]
    if (text := text_of(spot.node)) in ("true", "false"):
        return Cause(spot, name, text, f'"{_as_digits(text)}"')
    if nodes.inner(spot.node).type in (
        "block",
        "quoted_template",
        "heredoc_template",
        "function_call",
    ):
        return Cause(spot, name, advice='Write `VALUE ? "1" : "0"` in its place.')
    return _wrapping(spot, name, "({})" + form[2:] if "?" in text_of(spot.node) else form)


def _merged_map(trace: list[tuple[Scope, Spot]]) -> Cause | None:
    for scope, spot in trace:
        for names, _ in nodes.references(spot.node):
            if names[0] == "var" and names[1:] and not scope.parent:
                advice = f"Give every key of {names[1]} in the last place that sets it."
                return Cause(
                    spot,
                    "a map that 0.11 merged from its default and its variable files",
                    advice=advice,
                )
    return None
