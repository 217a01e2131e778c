"""Whether a configuration lists a directory in a way that would take in tfshim's copies."""

import os
import re

from tfshim import prescan
from tfshim.configuration import syntax
from tfshim.libraries import tree_sitter

_UNKNOWN = "\0"  # stands for each part of a path that only Terraform can work out
_SAMPLES = ("tfshim-00001-0123abcd_main.tf", "tfshim-00001-0123abcd_main.tf.json")
_WILDCARDS = {"**/": "(.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]", _UNKNOWN: "[^/]*"}
_WILDCARDS |= {"{": "(", ",": "|", "}": ")"}
_JOINING = "expression literal_value string_lit template_expr quoted_template function_arguments"


def would_see_copies(tree: "tree_sitter.Node", places: dict[str, str], working: str) -> bool:
    """`places` has the values of `path.*`. A directory that is computed cannot be checked."""
    listed = []
    for call in syntax.find(tree, "function_call"):
        if call.children[0].text == b"fileset" and len(given := syntax.arguments(call)) == 2:
            listed.append([_text(argument, places) for argument in given])
    for attribute in syntax.find(tree, "attribute"):
        if attribute.children[0].text == b"source_dir":  # of an archive
            listed.append([_text(attribute.children[-1], places), "**"])
    return any(_matches(folder, pattern, working) for folder, pattern in listed)


def _text(node: "tree_sitter.Node", places: dict[str, str]) -> str:
    if node.type == "template_literal":
        return syntax.text_of(node)
    if node.type.endswith(("_start", "_end")):
        return ""
    if (
        node.type == "expression"
        and syntax.text_of(node).startswith("path.")
        and node.child_count == 2
    ):
        return places.get(syntax.text_of(node).removeprefix("path."), _UNKNOWN)
    if node.type == "function_call" and node.children[0].text == b"abspath":
        return "".join(_text(argument, places) for argument in syntax.arguments(node))
    if node.type in (*_JOINING.split(), "template_interpolation"):
        return "".join(_text(child, places) for child in node.named_children)
    return _UNKNOWN


def _matches(folder: str, pattern: str, working: str) -> bool:
    if _UNKNOWN in folder:
        return False
    base = os.path.realpath(os.path.join(working, folder))
    inside = os.path.relpath(working, base).replace(os.sep, "/")
    if inside.partition("/")[0] == "..":
        return False
    tokens = re.findall(r"(?s)\*\*/?|\[[^]]*\]|.", pattern.removeprefix("./"))
    regex = "".join(_WILDCARDS.get(t) or ("[^/]" if t[1:] else re.escape(t)) for t in tokens)
    names = (f"{inside}/{name}".removeprefix("./") for name in (*_SAMPLES, prescan.COPIES_LOCK))
    try:
        return any(re.fullmatch(regex, name) for name in names)
    except re.error:  # Terraform rejects it too
        return False
