"""Settings: the environment, each .tfshim.toml from the nearest upward, then the user's file."""

import os
from collections.abc import Callable, Collection
from contextlib import suppress

from tfshim import binary, cache, files, terragrunt
from tfshim.capabilities import Since
from tfshim.errors import ShimError
from tfshim.libraries import TYPE_CHECKING, difflib, msgspec, platformdirs, re, tomllib, typing
from tfshim.records import NamedTuple

if TYPE_CHECKING:
    Table = dict[str, typing.Any]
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
    approve: tuple[str, ...] = ()  # only those in files, as the variable changes with each run
    guard_saved_plans: bool = True
    history_days: int = 14

    def cache_directory(self) -> str:
        return cache.location(self.home)

    def data_directory(self, *parts: str) -> str:
        """A place for what must last: backups, binaries and shims."""
        return os.path.join(self.home or _usual(platformdirs.user_data_dir), *parts)

    def history_directory(self) -> str:
        return self.data_directory("history")

    def enables(self, fix_id: str) -> bool:
        return {fix_id, "all"}.isdisjoint(self.disable)

    def guards(self, guard_id: str) -> bool:
        """Whether the guard judges more than `protect`."""
        return self.guard != "off" and self.enables(guard_id)

    def approvals(self) -> list[str]:
        return [*approvals_from_the_environment(), *self.approve]

    def scripts_predate(self, capability: Since) -> bool:
        """Whether the calling scripts were written for a Terraform that lacked this."""
        return binary.terraform(self.written_for).lacks(capability)


def _usual(directory: Callable[..., str]) -> str:
    try:
        return cache.in_home(directory("tfshim", False))
    except RuntimeError:  # how platformdirs says that this user has no home
        return cache.NO_HOME


def load(
    directory: str, inputs: cache.Inputs, fix_ids: Callable[[], Collection[str]]
) -> tuple[Settings, list[str]]:
    """The settings for `directory`, and what is wrong with the names in them."""
    values: Table = {}
    problems = _misspelt_variables()
    for source, table, trusted in _sources(directory, inputs):
        for key, raw in table.items():
            if key in NOT_FOR_PROJECTS and not trusted:
                problems.append(f"{source} may not set {key}. Use TFSHIM_{key.upper()}.")
            elif key not in Settings._fields:
                problems.append(_unknown(source, "setting", key, Settings._fields))
            elif isinstance(value := _checked(source, key, raw), tuple):
                values[key] = values.get(key, ()) + value
                problems += _bad_items(source, key, value, fix_ids)
            else:
                values.setdefault(key, value)
    if os.environ.get("TFSHIM_GUARD", "").strip() == "off":  # the one way past, and no file has it
        values["protect"] = ()
    return Settings(**values), problems


def _misspelt_variables() -> list[str]:
    """Only a name that is close to a setting's counts: TFSHIM_VERSION may be anybody's."""
    given = (name.removeprefix("TFSHIM_") for name in os.environ if name.startswith("TFSHIM_"))
    known = [key.upper() for key in Settings._fields]
    return [
        f"unknown variable TFSHIM_{name}. Did you mean TFSHIM_{nearest(name, known)}?"
        for name in given
        if name not in (*known, "TRAIL", "PROBING")
        and ("PROTECT" in name or difflib.get_close_matches(name[:100], known, cutoff=0.75))
    ]


def _bad_items(
    source: str, key: str, items: tuple[str, ...], fix_ids: Callable[[], Collection[str]]
) -> list[str]:
    if key == "disable":
        ids = ("all", *fix_ids())
        return [_unknown(source, "fix", name, ids) for name in items if name not in ids]
    return [
        f"{source}: {item!r} in protect can match nothing. Give a type, an address or a module."
        for item in items
        if key == "protect" and not re.fullmatch(r"[\w*-]++(\[.*\]\**|\.[\w*-]++)*+|.*\[.*\*", item)
    ]


def personal() -> Settings:
    """The settings that belong to no project."""
    return load("", cache.Inputs(), tuple)[0]


def user_file(inputs: cache.Inputs) -> str:
    for name in ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "LOCALAPPDATA"):
        inputs.getenv(name)
    return os.path.join(_usual(platformdirs.user_config_dir), "config.toml")


def approvals_from_the_environment() -> list[str]:
    return _split(os.environ.get("TFSHIM_APPROVE", ""))


def own_approvals(directory: str) -> tuple[str, ...]:
    """Those in this directory's own file, or in that of the terragrunt unit that it stands for."""
    path = os.path.join(terragrunt.unit_of(directory) or directory, PROJECT_FILE)
    found = _read(path).get("approve", ()) if os.path.exists(path) else ()
    return tuple(_checked(path, "approve", found))


def origins(directory: str, key: str) -> dict[str, str]:
    """Which variable or project file gives each item of a list. The user's file is no project's."""
    own = user_file(inputs := cache.Inputs())
    tables = ((name, t) for name, t, _ in _sources(directory, inputs) if key in t and name != own)
    return {item: name for name, table in tables for item in _checked(name, key, table[key])}


def _sources(directory: str, inputs: cache.Inputs) -> list[tuple[str, "Table", bool]]:
    sources = [
        (name, {key: _from_text(key, text)}, True)
        for key in Settings._fields
        if key != "approve"
        and (text := os.environ.get(name := f"TFSHIM_{key.upper()}", "").strip())
    ]
    sources += [(path, _read(path), False) for path in project_files(directory, inputs)]
    if inputs.exists(user := user_file(inputs)):
        sources.append((user, _read(user), True))
    return sources


def project_files(directory: str, inputs: cache.Inputs) -> list[str]:
    places = _ways_to(directory, inputs) if directory else []
    folders = dict.fromkeys(folder for place in places for folder in files.upwards(place))
    return list(filter(inputs.exists, (os.path.join(folder, PROJECT_FILE) for folder in folders)))


def _ways_to(directory: str, inputs: cache.Inputs) -> list[str]:
    """A link or terragrunt's cache can lead out of the repository whose files must still count."""
    real, shell = os.path.realpath(directory), inputs.getenv("PWD")
    typed = (os.path.normpath(os.path.join(start, directory)) for start in (shell, os.getcwd()))
    ways = [*(way for way in typed if os.path.isabs(way) and os.path.realpath(way) == real), real]
    if not terragrunt.cache_of(real):
        return ways
    if unit := terragrunt.unit_of(real):
        return [unit, os.path.realpath(unit), *ways]
    inputs.expire()  # a later run may start where it can find the unit
    return [*ways, *terragrunt.starting_points()]


def _read(path: str) -> "Table":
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
    """Split at the commas, semicolons and spaces that are outside an address's key."""
    return re.findall(r'(?:\["(?:\\.|[^"\\])*+"\]|\[[^\]\[]*+\]|[^\s,;])++', text)


def _checked(source: str, key: str, value: object) -> "typing.Any":
    version = typing.Annotated[str, msgspec.Meta(pattern=r"^v?\d{1,4}(\.\d{1,4}){1,2}$")]
    rules: dict[object, tuple[typing.Any, str]] = {
        "guard": (typing.Literal["refuse", "warn", "off"], '"refuse", "warn" or "off"'),
        "written_for": (version, 'a version in quotes, such as "0.11"'),
        tuple: (tuple[str, ...], "a list of texts"),
        bool: (bool, "true or false"),
        int: (typing.Annotated[int, msgspec.Meta(ge=0)], "a whole number, zero or more"),
        str: (str, "text in quotes"),
    }
    kind = type(Settings._field_defaults[key])
    wanted, words = rules.get(key) or rules[kind]
    try:
        value = msgspec.convert([value] if kind is tuple and type(value) is str else value, wanted)
    except msgspec.ValidationError:
        raise ShimError(f"{source}: {key} must be {words}. Correct or remove it.") from None
    if kind is tuple:
        return tuple(item for text in value for item in _split(text))
    if key == "home" and value:
        return os.path.abspath(os.path.expanduser(value))
    if key == "written_for":
        return value.removeprefix("v")
    return os.path.expanduser(value) if kind is str else value


def nearest(name: str, known: Collection[str]) -> str:
    return difflib.get_close_matches(name[:100], known, n=1, cutoff=0)[0]


def _unknown(source: str, kind: str, name: str, known: Collection[str]) -> str:
    return f"{source}: unknown {kind} {name!r}. Did you mean {nearest(name, known)!r}?"
