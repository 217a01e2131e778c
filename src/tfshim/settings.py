"""Settings: the environment, then the nearest .tfshim.toml, then the user's file."""

import os
import re
from collections.abc import Collection
from contextlib import suppress
from typing import Annotated, Any, Literal, NamedTuple

from tfshim import binary, cache, files
from tfshim.capabilities import Since
from tfshim.errors import ShimError
from tfshim.libraries import difflib, msgspec, platformdirs, tomllib

PROJECT_FILE = ".tfshim.toml"
MAX_BYTES = 1024 * 1024
# A cloned repository must not choose what is executed or where secrets are copied.
NOT_FOR_PROJECTS = ("terraform", "tofu", "home", "mirror", "signing_key")


class Settings(NamedTuple):
    terraform: str = ""
    tofu: str = ""
    home: str = ""
    mirror: str = ""
    signing_key: str = ""
    auto_install: bool = True
    disable: tuple[str, ...] = ()
    written_for: str = ""
    guard: str = "refuse"
    allow: tuple[str, ...] = ()
    protect: tuple[str, ...] = ()
    guard_saved_plans: bool = False
    history_days: int = 14

    def cache_directory(self) -> str:
        return cache.location(self.home)

    def data_directory(self, *parts: str) -> str:
        """A place for what must last: backups, binaries and shims."""
        return os.path.join(self.home or platformdirs.user_data_dir("tfshim", False), *parts)

    def history_directory(self) -> str:
        return self.data_directory("history")

    def enables(self, fix_id: str) -> bool:
        return {fix_id, "all"}.isdisjoint(self.disable)

    def scripts_predate(self, capability: Since) -> bool:
        """Whether the calling scripts were written for a Terraform that lacked this."""
        return binary.terraform(self.written_for).lacks(capability)


def load(
    directory: str, inputs: cache.Inputs, fix_ids: Collection[str]
) -> tuple[Settings, list[str]]:
    """The settings for `directory`, and what is wrong with the names in them."""
    values: dict[str, Any] = {}
    problems = []
    for source, table, trusted in _sources(directory, inputs):
        for key, raw in table.items():
            if key == "approve" or (key in NOT_FOR_PROJECTS and not trusted):
                problems.append(f"{source} may not set {key}. Use TFSHIM_{key.upper()}.")
            elif key not in Settings._fields:
                problems.append(_unknown(source, "setting", key, Settings._fields))
            elif key == "protect":  # a nearer source adds protection and never lifts it
                values[key] = values.get(key, ()) + _checked(source, key, raw)
            else:
                values.setdefault(key, value := _checked(source, key, raw))
                if key == "disable":
                    known = ("all", *fix_ids)
                    problems += [_unknown(source, "fix", n, known) for n in value if n not in known]
    return Settings(**values), problems


def personal() -> Settings:
    """The settings that belong to no project."""
    return load("", cache.Inputs(), ())[0]


def user_file(inputs: cache.Inputs) -> str:
    for name in ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "LOCALAPPDATA"):
        inputs.getenv(name)
    return os.path.join(platformdirs.user_config_dir("tfshim", False), "config.toml")


def approvals() -> list[str]:
    return _split(os.environ.get("TFSHIM_APPROVE", ""))


def _sources(directory: str, inputs: cache.Inputs) -> list[tuple[str, dict[str, Any], bool]]:
    sources = [
        (name, {key: _from_text(key, text)}, True)
        for key in Settings._fields
        if (text := os.environ.get(name := f"TFSHIM_{key.upper()}", "").strip())
    ]
    candidates = (os.path.join(folder, PROJECT_FILE) for folder in files.upwards(directory))
    if directory and (project := next(filter(inputs.exists, candidates), None)):
        sources.append((project, _read(project), False))
    if inputs.exists(user := user_file(inputs)):
        sources.append((user, _read(user), True))
    return sources


def _read(path: str) -> dict[str, Any]:
    try:
        return tomllib.loads(files.read_text(path, MAX_BYTES))
    except (ValueError, RecursionError) as error:
        raise ShimError(f"{path} is not valid TOML: {error}. Correct or remove it.") from None


def _from_text(key: str, text: str) -> object:
    """What a variable says, as a file would have said it."""
    default = Settings._field_defaults[key]
    if isinstance(default, tuple):
        return _split(text)
    if not isinstance(default, int):
        return text
    word = {"yes": "true", "no": "false"}.get(text.lower(), text.lower())
    with suppress(msgspec.ValidationError):
        return msgspec.convert(word, type(default), strict=False)
    return text


def _split(text: str) -> list[str]:
    """Split at the commas that are outside an address's quoted key."""
    items = re.findall(r'(?:"(?:\\.|[^"\\])*"|[^,])+', text)
    return [item.strip() for item in items if item.strip()]


def _checked(source: str, key: str, value: Any) -> Any:
    version = Annotated[str, msgspec.Meta(pattern=r"^v?\d{1,4}(\.\d{1,4}){1,2}$")]
    rules: dict[object, tuple[Any, str]] = {
        "guard": (Literal["refuse", "warn", "off"], '"refuse", "warn" or "off"'),
        "written_for": (version, 'a version in quotes, such as "0.11"'),
        tuple: (tuple[str, ...], "a list of texts"),
        bool: (bool, "true or false"),
        int: (Annotated[int, msgspec.Meta(ge=0)], "a whole number, zero or more"),
        str: (str, "text in quotes"),
    }
    kind = type(Settings._field_defaults[key])
    wanted, words = rules.get(key) or rules[kind]
    try:
        value = msgspec.convert([value] if kind is tuple and type(value) is str else value, wanted)
    except msgspec.ValidationError:
        raise ShimError(f"{source}: {key} must be {words}. Correct or remove it.") from None
    if key == "home" and value:
        return os.path.abspath(os.path.expanduser(value))
    if key == "written_for":
        return value.removeprefix("v")
    return os.path.expanduser(value) if kind is str else value


def nearest(name: str, known: Collection[str]) -> str:
    return difflib.get_close_matches(name[:100], known, n=1, cutoff=0)[0]


def _unknown(source: str, kind: str, name: str, known: Collection[str]) -> str:
    return f"{source}: unknown {kind} {name!r}. Did you mean {nearest(name, known)!r}?"
