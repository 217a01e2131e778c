"""A configuration file for showing, without the values that may be credentials.

It goes by tokens, as in the syntax of 0.11 the parser can lose a block, and that would show it.
"""

import re

_TOKEN = re.compile(
    r"""<<-?(?P<end>[\w-]+)\r?\n.*?^[ \t]*(?P=end)\b
    | "(?:\\. | \$\{(?:[^{}] | \{[^{}]*\})*+\} | [^"\\\n])*+"
    | (?:\#|//)[^\r\n]* | /\*.*?\*/
    | [\w.-]+ | \S""",
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_PRIVATE = ("backend", "cloud", "provider", "variable", "terraform_remote_state")
_SHOWN = ("alias", "description", "type", "version")
_REFERENCE = r'"\$\{[\w.-]+\}"'


def masked(path: str, text: str) -> str:
    """It keeps the number of lines."""
    if path.endswith(".json"):
        private = any(f'"{name}"' in text for name in _PRIVATE)
        return "(a file that may hold credentials is not shown)" if private else text
    depth = 0  # within a private block
    words: list[str] = []  # the last three since a brace

    def shown(match: re.Match[str]) -> str:
        nonlocal depth, words
        token, before = match[0], words
        words = [] if token in "{}" else [*words[-2:], token.strip('"')]
        if depth and token in "{}":
            depth += 1 if token == "{" else -1
        elif token == "{":
            depth = int(any(word in _PRIVATE for word in before))
        elif depth and _is_value(token, before if depth == 1 else []):
            return "***" + "\n***" * token.count("\n")
        return token

    return _TOKEN.sub(shown, text)


def _is_value(token: str, before: list[str]) -> bool:
    """A comment counts, as it may hold a setting that is switched off."""
    if token.startswith(("#", "//", "/*")):
        return True
    if any(before[-2:] == [name, "="] for name in _SHOWN):
        return False
    return bool(re.match(r'"|<<|-?\d', token)) and not re.fullmatch(_REFERENCE, token)
