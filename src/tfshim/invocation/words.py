"""Split the value of TF_CLI_ARGS as Terraform does, which is not quite as a shell does."""

from collections.abc import Mapping

from tfshim import prescan


def from_environment(command: str, environ: Mapping[str, str]) -> list[str]:
    """The arguments that the environment adds. ValueError where Terraform stops too."""
    return [word for name in prescan.variables(command) for word in split(environ.get(name, ""))]


def split(text: str) -> list[str]:
    words: list[str] = []
    word: str | None = None
    quote = ""
    characters = iter(text)
    for character in characters:
        if character == "\\" and quote != "'":
            if not (escaped := next(characters, "")):
                raise ValueError("ends in a backslash")
            word = (word or "") + escaped
        elif character == quote:
            quote = ""
            word = (word or "") + ("`" if character == "`" else "")
        elif quote:
            word = (word or "") + character
        elif character in "'\"`":
            quote = character
            word = (word or "") + ("`" if character == "`" else "")
        elif character in " \t\r\n":
            words += [] if word is None else [word]
            word = None
        elif character in ";&|<>":  # Terraform silently ignores the rest
            if character == ">" and word and word[0].isdigit():
                word = None
            break
        else:
            word = (word or "") + character
    if quote:
        raise ValueError("has an unclosed quote")
    return words if word is None else [*words, word]
