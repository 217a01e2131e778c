"""Addresses of modules, resources and instances."""

import re

from tfshim.records import NamedTuple

Key = int | str | None

NAME = r"[^\W\d][\w-]*"
QUOTED = r'"(?:[^"\\\n]|\\.)*"'
KEY = rf"\[(?:{QUOTED}|\d+)\]"  # as Terraform prints it
_STEP = rf"({NAME})(?:\[[ \t]*(?:([0-9]{{1,18}})|({QUOTED}))[ \t]*\])?"
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", '"': '"', "\\": "\\"}


class Step(NamedTuple):
    name: str
    key: Key = None


class Address(NamedTuple):
    module: tuple[Step, ...] = ()
    mode: str = ""  # "managed" or "data"; empty for a module
    type: str = ""
    name: str = ""
    key: Key = None

    def __str__(self) -> str:
        module, mode, kind, name, key = self
        own = f"{kind}.{name}{index(key)}" if mode else ""
        if mode not in ("", "managed"):
            own = f"{mode}.{own}"
        if not module:
            return own
        parts = [f"module.{step.name}{index(step.key)}" for step in module]
        return ".".join([*parts, own] if own else parts)

    @property
    def resource(self) -> "Address":
        return self._replace(key=None)

    @property
    def twin(self) -> "Address":
        """`r[0]` for `r`, and the reverse: a plan swaps these when `count` comes or goes."""
        return self._replace(key=0 if self.key is None else None) if self.key in (None, 0) else self


def parse(text: str) -> Address | None:
    """The address that Terraform reads in `text`, or None where it reports an error."""
    steps, at = [], 0
    pattern = re.compile(_STEP)
    while found := pattern.match(text, at):
        name, number, quoted = found.groups()
        key = int(number) if number else unquote(quoted) if quoted else None
        if quoted and key is None:
            return None
        steps.append(Step(name, key))
        if found.end() == len(text):
            return from_steps(steps)
        if text[found.end()] != ".":
            return None
        at = found.end() + 1
    return None


def from_steps(steps: list[Step]) -> Address | None:
    """The address that these dot-separated parts spell."""
    depth = 0
    while steps[depth : depth + 1] == [Step("module")]:
        depth += 2
    if depth > len(steps):
        return None
    module, rest = tuple(steps[1:depth:2]), steps[depth:]
    if not rest:
        return Address(module)
    mode = rest.pop(0).name if rest[0] in (Step("data"), Step("ephemeral")) else "managed"
    if len(rest) != 2 or rest[0].key is not None:
        return None
    return Address(module, mode, rest[0].name, *rest[1])


def index(key: Key) -> str:
    return "" if key is None else f"[{quote(key) if isinstance(key, str) else key}]"


def quote(text: str) -> str:
    """`text` as an HCL string."""
    if text.isprintable() and '"' not in text and "\\" not in text and "{" not in text:
        return f'"{text}"'
    named = {character: "\\" + letter for letter, character in _ESCAPES.items()}
    body = "".join(named.get(c) or (c if c.isprintable() else _code_point(c)) for c in text)
    return '"' + body.replace("${", "$${").replace("%{", "%%{") + '"'


def _code_point(character: str) -> str:
    number = ord(character)
    return f"\\u{number:04x}" if number < 0x10000 else f"\\U{number:08x}"


def unquote(quoted: str) -> str | None:
    """The text of an HCL string, or None if it has a bad escape or is a template."""
    if "\\" not in quoted and "{" not in quoted:
        return quoted[1:-1]

    def meaning(found: re.Match[str]) -> str:
        token = found[0]
        if token in ("$${", "%%{"):
            return token[1:]
        return chr(int(token[2:], 16)) if len(token) > 2 else _ESCAPES[token[1]]

    try:
        return re.sub(
            r"\\u[0-9a-fA-F]{4}|\\U[0-9a-fA-F]{8}|\\.|\$?\$\{|%?%\{", meaning, quoted[1:-1]
        )
    except (KeyError, ValueError, OverflowError):
        return None
