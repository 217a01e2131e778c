"""Lists and maps given to -var, read by their declared type with or without their quotes."""

import re

from tfshim.invocation import address
from tfshim.libraries import ast
from tfshim.records import NamedTuple

MAX_DEPTH = 32
_NUMBER = r"\d+(?:\.\d*)?(?:[eE][+-]?\d+)?"
_ATOM = rf"[-! ]*(?:{_NUMBER}|true|false|null) *"
_CONSTANT = rf"{_ATOM}(?:(?:[-+*/%<>]|[<>=!]=|&&|\|\|){_ATOM})*"
_READ_AS_WRITTEN = r"0|-?[1-9]\d*|-?(?:0|[1-9]\d*)\.\d*[1-9]|true|false|null"
# Quotes that a shell escaped, doubled, curled or left as backslashes.
_REQUOTED = r"""\\"(.*?)\\"|""(.+?)""|'(.*?)'|“(.*?)”|‘(.*?)’|`"(.*?)`"|\\(.*?)[\\"]"""


class Type(NamedTuple):
    kind: str  # string, number, bool, any, list, map, tuple or object
    members: dict[str | int, "Type"] = {}  # noqa: RUF012 - never changed. "*" is every element

    def member(self, name: str | int) -> "Type":
        return self.members.get(name) or self.members.get("*") or Type("any")


class Reading(NamedTuple):
    text: str  # with every string in quotes
    rejected: bool  # Terraform would not take the value as it was given
    misread: bool  # it would take it, and compute a string from what looks like arithmetic


class _Unclear(Exception):
    pass


def parse_type(source: str) -> Type:
    def convert(node: ast.expr) -> Type:
        match node:
            case ast.Name(name) | ast.Constant(str(name)):
                return Type({"set": "list"}.get(name, name))
            case ast.Call(ast.Name("optional"), [inner, *_]):
                return convert(inner)
            case ast.Call(ast.Name("list" | "set" | "map" as kind), [inner]):
                return Type("map" if kind == "map" else "list", {"*": convert(inner)})
            case ast.Call(ast.Name("tuple"), [ast.List(items)]):
                return Type("tuple", dict(enumerate(map(convert, items))))
            case ast.Call(ast.Name("object"), [ast.Dict(names, items)]):
                pairs = zip(names, items, strict=True)
                return Type("object", {str(ast.literal_eval(n)): convert(i) for n, i in pairs if n})
        return Type("any")

    # A type is a Python expression, once its attribute names are strings between commas.
    source = re.sub(r"\\.", "", source)  # Python has other escapes, and only defaults have any
    source = re.sub(rf"({address.QUOTED})|(?:#|//).*|/\*[\s\S]*?\*/", r"\1", source)
    source = re.sub(rf'({address.QUOTED}(?!\s*[=:]))|"?({address.NAME})"?\s*[=:]', _as_key, source)
    try:
        return convert(ast.parse(re.sub(r"([{,])\s*,", r"\1", f"({source})"), mode="eval").body)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return Type("any")


def _as_key(found: re.Match[str]) -> str:
    return found[1] or f', "{found[2]}":'


def read(value: str, declared: Type) -> Reading | None:
    """None where the value is not a plain list or map, or has more than one reading."""
    if declared.kind not in ("list", "map", "tuple", "object") or re.search(r"\n|/\*", value):
        return None
    reader = _Reader(value)
    try:
        text = reader.value(declared, 0)
    except _Unclear:
        return None
    if reader.at < len(value) or (reader.rejected and reader.ambiguous):
        return None
    return Reading(text, reader.rejected, reader.misread and not reader.rejected)


class _Reader:
    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0
        self.rejected = self.misread = self.ambiguous = False

    def take(self, pattern: str) -> str:
        found = re.compile(pattern).match(self.text, self.at)
        self.at = found.end() if found else self.at
        return found[0] if found else ""

    def value(self, declared: Type, depth: int) -> str:
        lead = self.take(r" *")
        if depth > MAX_DEPTH:
            raise _Unclear
        if declared.kind in ("list", "tuple", "any") and self.take(r"\["):
            body = "[" + self.members(declared, "]", depth)
        elif declared.kind in ("map", "object", "any") and self.take(r"\{"):
            body = "{" + self.members(declared, "}", depth)
        else:
            body = self.scalar(declared)
        return lead + body + self.take(r" *")

    def members(self, declared: Type, closer: str, depth: int) -> str:
        text, position = "", 0
        while not (end := self.take(rf" *\{closer}")):
            key, name = self.key(declared) if closer == "}" else ("", position)
            text += key + self.value(declared.member(name), depth + 1)
            position += 1
            if not (comma := self.take(",")) and not self.text.startswith(closer, self.at):
                raise _Unclear
            text += comma
        # In `[a,]` the shell may have taken a whole empty string.
        self.ambiguous |= closer == "]" and text.endswith(",") and '"' not in self.text
        return text + end

    def key(self, declared: Type) -> tuple[str, str | int]:
        lead, quoted = self.take(r" *"), self.quoted(r"[=:]")
        name = quoted or self.take(r"""[^=:,{}\[\]()"\\$]*[^=:,{}\[\]()"\\$ ]""")
        separator = self.take(r" *[=:]")
        if not (name and separator):
            raise _Unclear
        if quoted:
            return lead + name + separator, address.unquote(name) or ""
        identifier = re.fullmatch(address.NAME, name)
        self.rejected |= not (identifier or re.fullmatch(_CONSTANT, name))
        # `{a:b:c}` could have had the key "a" or "a:b".
        crowded = re.compile(r"(?! |\w+://|arn:)[^,{}\[\]\"]*[=:]").match(self.text, self.at)
        self.ambiguous |= bool(crowded) and separator.endswith(":") and declared.kind != "object"
        written = name if identifier and separator.endswith("=") else address.quote(name)
        return lead + written + separator, name

    def quoted(self, then: str) -> str:
        if proper := self.take(rf"{address.QUOTED}(?= *{then})"):
            return proper
        if not (damaged := self.take(rf"(?:{_REQUOTED})(?= *{then})")):
            return ""
        found = re.fullmatch(_REQUOTED, damaged)
        assert found and found.lastindex
        self.rejected = True
        self.ambiguous |= bool(re.search(r'["\\]', found[found.lastindex]))
        return address.quote(found[found.lastindex])

    def scalar(self, declared: Type) -> str:
        if quoted := self.quoted(r"[,\]}]"):
            return quoted
        word = self.take(r"[^,\]}]*[^,\]} ]")
        if not word or re.search(r"""[\[{()"\\$]|^['‘“]|^(var|local)\.|\?.*:""", word):
            raise _Unclear
        constant = re.fullmatch(_CONSTANT, word)
        if declared.kind not in ("string", "any") and not constant:
            raise _Unclear
        self.rejected |= not constant
        self.ambiguous |= word == "null" or (bool(constant) and declared.kind == "any")
        if declared.kind not in ("string", "any"):
            return word
        self.misread |= declared.kind == "string" and not re.fullmatch(_READ_AS_WRITTEN, word)
        return address.quote(word)
