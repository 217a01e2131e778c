"""The edits of one file that keep its meaning, its comments and its layout. All are pure."""

import itertools
import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from tfshim.binary import Binary, version_numbers
from tfshim.configuration import json_text, syntax
from tfshim.configuration.syntax import Edit, text_of
from tfshim.releases import constraints
from tfshim.upgrade import nodes
from tfshim.upgrade.nodes import Node, replacing

_CONSTRAINT = ("terraform", "required_version")
_TYPES = {'"string"': "string", '"list"': "list(any)", '"map"': "map(any)"}
_OPENING = "x = {\n"  # as the inside of an object, a variable file of 0.11 is nearly valid


def required_version(path: str, text: str, target: Binary) -> str:
    """Where it excludes the target, it admits that, and no more than it admitted before."""

    def admitting(constraint: str) -> str:
        with suppress(ValueError):  # Terraform reports what is no constraint
            wanted = constraints.specifier(constraint)
            if not constraints.allows(wanted, target.version):
                major, minor, patch = version_numbers(target.version)
                exact = any(clause.operator == "==" for clause in wanted)
                return f"{major}.{minor}.{patch}" if exact else f"~> {major}.{minor}.0"
        return constraint

    if "required_version" not in text:
        return text
    if path.endswith(".json"):
        return json_text.changed(text, lambda keys, s: admitting(s) if keys == _CONSTRAINT else s)
    settings = map(nodes.attributes, nodes.blocks(syntax.parse(text), "terraform"))
    values = (each["required_version"] for each in settings if "required_version" in each)
    found = ((value, text_of(value).strip('"')) for value in values)
    edits = [replacing(v, f'"{admitting(old)}"') for v, old in found if admitting(old) != old]
    return nodes.edited(text, edits)


def legacy_forms(path: str, text: str) -> str:
    """`list()`, `map()`, quoted types and `ignore_changes = ["*"]`."""
    if path.endswith(".json"):
        return _in_expressions(path, text, _collections)
    tree = syntax.parse(text)
    edits = _collections(tree)
    for variable in map(nodes.attributes, nodes.blocks(tree, "variable")):
        if "type" in variable and text_of(variable["type"]) in _TYPES:
            edits.append(replacing(variable["type"], _TYPES[text_of(variable["type"])]))
    for resource in nodes.blocks(tree, "resource"):
        for lifecycle in map(nodes.attributes, nodes.blocks(resource, "lifecycle")):
            ignored = lifecycle.get("ignore_changes")
            if ignored and [text_of(s) for s in syntax.find(ignored, "string_lit")] == ['"*"']:
                edits.append(replacing(ignored, "all"))
    return nodes.edited(text, edits)


def workspace_name(path: str, text: str) -> str:
    """0.11 still took `terraform.env`, and `0.12upgrade` leaves it."""

    def edits(tree: Node) -> list[Edit]:
        found = (steps for names, steps in nodes.references(tree) if names == ("terraform", "env"))
        return [replacing(steps[1], ".workspace") for steps in found]

    return _in_expressions(path, text, edits)


def _collections(tree: Node) -> list[Edit]:
    """Only the brackets and commas are edited, so calls inside calls do not overlap."""
    edits: list[Edit] = []
    for call in nodes.calls(tree, "list", "map"):
        name, arguments = text_of(call.children[0]), syntax.arguments(call)
        # In a variable block these name types.
        top = [block for block in nodes.ancestors(call) if block.type == "block"]
        is_type = len(top) == 1 and nodes.heading(top[0])[0] == "variable"
        spread = any(syntax.parts(child, "ellipsis") for child in call.children)
        if is_type or spread or call.has_error or (name == "map" and len(arguments) % 2):
            continue
        opening, closing = "[]" if name == "list" else "{}"
        edits.append((call.start_byte, syntax.parts(call, "(")[0].end_byte, f"to{name}({opening}"))
        edits.append(replacing(call.children[-1], f"{closing})"))
        for key, value in zip(arguments[::2], arguments[1::2], strict=False):
            edits += _pair(key, value) if name == "map" else []
    return edits


def _pair(key: Node, value: Node) -> list[Edit]:
    """In an object a line's end counts, and a bare key is a name."""
    assert key.parent
    gap = (n for n in key.parent.children if key.end_byte <= n.start_byte < value.start_byte)
    comments = [text_of(n).rstrip() + "\n" for n in gap if n.type == "comment"]
    quoted = text_of(key).startswith('"') and nodes.inner(key).type != "conditional"
    loose = "\n" in text_of(value) and nodes.inner(value).type in (
        "conditional",
        "binary_operation",
    )
    loose |= bool(comments) or nodes.inner(value).type == "heredoc_template"
    between = ")" * (not quoted) + " = " + "(" * loose + "".join(comments)
    after = "\n)" if nodes.inner(value).type == "heredoc_template" else ")"
    return [
        (key.start_byte, key.start_byte, "(" * (not quoted)),
        (key.end_byte, value.start_byte, between),
        (value.end_byte, value.end_byte, after * loose),
    ]


def variable_file(text: str) -> str:
    """0.11 took a map written as a block, quoted names, and `${` and `%{` as plain text."""
    wrapped = _OPENING + re.sub(r"(?<!%)%\{", "%%{", text) + "\n}"
    # The parser is sure of the text only up to its first error, so they are mended one by one.
    while syntax.parse(wrapped).has_error and (at := _first_block(wrapped)):
        wrapped = syntax.replaced(wrapped, [(at, at, " =")])
    if (tree := syntax.parse(wrapped)).has_error:
        return text  # Terraform names the place
    whole, *maps = syntax.find(tree, "object")
    edits = [(n.start_byte, n.start_byte, "$") for n in syntax.find(tree, "template_interpolation")]
    for key in (pair.children[0] for pair in syntax.parts(whole, "object_elem")):
        if re.fullmatch(r'"[A-Za-z_][\w-]*"', text_of(key)):
            edits.append(replacing(key, text_of(key).strip('"')))
    for key in (pair.children[0] for each in maps for pair in syntax.parts(each, "object_elem")):
        if re.fullmatch(r"[A-Za-z_][\w-]*\.[\w.-]+", text_of(key)):  # as in `t2.micro = 1`
            edits.append(replacing(key, f'"{text_of(key)}"'))
    edits += [replacing(comma, "") for comma in syntax.parts(whole, ",")]
    for one, other in (pair for each in maps for pair in itertools.pairwise(each.children)):
        if one.type == other.type == "object_elem" and one.end_point[0] == other.start_point[0]:
            edits.append((one.end_byte, one.end_byte, ","))
    return nodes.edited(wrapped, edits)[len(_OPENING) : -2]


def _first_block(text: str) -> int:
    """The end of the first name that a brace follows."""
    data = text.encode()
    names = ("identifier", "heredoc_identifier", "quoted_template_end")
    ends = (leaf.end_byte for leaf in _leaves(syntax.parse(text)) if leaf.type in names)
    return next((end for end in ends if re.compile(rb"[ \t]*\{").match(data, end)), 0)


def _leaves(node: Node) -> Iterator[Node]:
    waiting = [node]
    while waiting:
        if (node := waiting.pop()).children:
            waiting += reversed(node.children)
        else:
            yield node


def with_real_paths(path: str, text: str, prefix: str) -> str:
    """For the private copy only: absolute paths come out as they will for the user."""

    def edits(tree: Node) -> list[Edit]:
        spans = [(call.start_byte, call.end_byte) for call in nodes.calls(tree, "abspath")]
        for names, steps in nodes.references(tree):
            if names == ("path", "cwd"):
                spans.append((steps[0].start_byte, steps[1].end_byte))
        opened = [(start, start, "replace(") for start, _ in spans]
        return opened + [(end, end, f', {json.dumps(prefix)}, "")') for _, end in spans]

    if "abspath" not in text and "path.cwd" not in text:
        return text
    return _in_expressions(path, text, edits)


def _in_expressions(path: str, text: str, edits: Callable[[Node], list[Edit]]) -> str:
    """In JSON, the expressions are those of each template."""
    if not path.endswith(".json"):
        return nodes.edited(text, edits(syntax.parse(text)))

    def change(keys: json_text.Keys, value: str) -> str:
        if not json_text.is_template(keys, value):
            return value
        tree = json_text.parse_template(value)
        return value if tree.has_error else json_text.edited_template(value, edits(tree))

    return json_text.changed(text, change)
