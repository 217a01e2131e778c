"""Which real binary serves a directory."""

import os
import re
from collections.abc import Callable

from tfshim import binary, cache, files
from tfshim.binary import PRODUCT_NAMES, Binary
from tfshim.configuration import backend
from tfshim.errors import NoBinary, ShimError
from tfshim.invocation.parse import Invocation
from tfshim.process import probe
from tfshim.process.call import Call
from tfshim.records import NamedTuple
from tfshim.releases import (
    constraints,
    download,
    installed,
    managers,
    pins,
    required,
    search,
    wrappers,
)
from tfshim.releases.pins import Pin
from tfshim.settings import Settings, personal

REPLACED = "`tfshim install --replace`"


class Choice(NamedTuple):
    binary: Binary
    reason: str  # completes "chosen by …"
    overrides_path: bool = False  # not the one on PATH, and no exact pin names it


class Resolver(NamedTuple):
    program: str  # how the shim was called
    chdir: str
    settings: Settings
    inputs: cache.Inputs
    may_download: bool

    @property
    def name(self) -> str:
        return search.name_of(self.program)

    @property
    def directory(self) -> str:
        return os.path.realpath(self.chdir or ".")

    def resolve(self) -> Choice:
        if setting := getattr(self.settings, self.name):
            return Choice(self._identify(self._configured(setting)), f"the {self.name} setting")
        if replaced := search.replaced_by(self.program, self.inputs):
            reason = managers.in_charge_of(replaced, self.inputs) or REPLACED
            return Choice(self._identify(replaced), reason)
        path = next(search.real_programs(self.program, self.inputs), None)
        on_path = self._identify(path) if path else None
        if on_path and (manager := managers.in_charge_of(on_path.path, self.inputs)):
            return Choice(on_path, manager)
        pin = pins.find(self.name, self.directory, self.inputs)
        if not (pin or on_path):
            roots = installed.tfenv_roots(self.name, self.inputs)
            defaults = filter(self.inputs.exists, (os.path.join(root, "version") for root in roots))
            pin = next(map(pins.from_file, defaults), None)
        if pin and pin.kind != "system":
            return self._pinned(pin, on_path)
        if choice := self._required(on_path):
            return choice
        if on_path:
            return Choice(on_path, "PATH")
        raise missing(self.name)

    def _pinned(self, pin: Pin, on_path: Binary | None) -> Choice:
        if pin.kind == "exact" and on_path and on_path.version == pin.value:
            return Choice(on_path, pin.origin)
        present = installed.versions(self.name, self.settings, self.inputs)
        # A wrapper is asked only as a last resort: asking it is slow.
        if on_path and not (pin.kind == "exact" and pin.value in present):
            present[self._version(on_path)] = on_path.path
        version = self._picker(pin)(list(filter(None, present)))
        path = present[version] if version else self._download_if_allowed(pin)
        other = bool(on_path and on_path.path != path)
        return Choice(self._identify(path), pin.origin, other and pin.kind != "exact")

    def _picker(self, pin: Pin) -> Callable[[list[str]], str]:
        """How the pin picks among versions. It returns "" where none will do."""
        if pin.kind == "exact":
            return lambda versions: pin.value if pin.value in versions else ""
        if pin.kind == "latest":
            return lambda found: max(
                filter(re.compile(pin.value).search, found), key=constraints.order, default=""
            )
        if pin.kind == "min":  # a pattern also matches the pre-releases, which come first
            return lambda found: min(
                filter(re.compile(pin.value).search, found),
                key=lambda version: ("-" in version, constraints.order(version)),
                default="",
            )
        if pin.kind == "constraint":
            constraint: constraints.SpecifierSet | None = constraints.specifier(pin.value)
        else:
            constraint = required.with_modules(self.directory, self.name, self.inputs)
        if constraint is None:
            raise ShimError(
                f"{pin.origin} says {pin.kind}, but {self.directory} has no valid "
                "required_version. Add one, or pin a version."
            )
        if pin.kind == "min-required" and (lowest := constraints.lower_bound(constraint)):
            return self._picker(Pin("exact", lowest, pin.origin))
        end = 0 if pin.kind == "min-required" else -1
        return lambda found: (constraints.fitting(constraint, found) or [""])[end]

    def _download_if_allowed(self, pin: Pin) -> str:
        if not (self.may_download and self.settings.auto_install):
            what = pin.value if pin.kind == "exact" else "a release that fits"
            raise NoBinary(
                f"{pin.origin} asks for {PRODUCT_NAMES[self.name]} {what}, which is not installed. "
                f"Run `tfshim get{' --tofu' * (self.name == 'tofu')}` there."
            )
        return self.download(pin)

    def download(self, pin: Pin) -> str:
        version = (
            pin.value if pin.kind == "exact" else self._picker(pin)(download.published(self.name))
        )
        if not version:
            raise NoBinary(f"no published release fits {pin.origin}. Correct the pin.")
        return download.install(self.name, version, self.settings)

    def _required(self, on_path: Binary | None) -> Choice | None:
        product = (on_path and on_path.product) or self.name
        version = on_path.version if on_path else ""
        constraint = required.of_root(self.directory, product, self.inputs, version)
        if constraint is None or product != self.name or constraints.allows(constraint, version):
            return None
        present = installed.versions(self.name, self.settings, self.inputs)
        if on_path and present:
            version = self._version(on_path)
        constraint = required.with_modules(self.directory, product, self.inputs, version)
        if constraint is None or constraints.allows(constraint, version):
            return None
        if not (fitting := constraints.fitting(constraint, present)):
            return None
        writer = self._local_writer()
        path = present[writer if writer in fitting else fitting[0]]
        return Choice(self._identify(path), "required_version", overrides_path=bool(on_path))

    def _local_writer(self) -> str:
        call = Call(Binary(""), self.settings, Invocation((f"-chdir={self.directory}",), "plan"))
        self.inputs.getenv("TF_WORKSPACE")
        for path in (backend.record_path(call), os.path.join(call.data_directory, "environment")):
            self.inputs.exists(path)
        header = backend.local_header(call)
        return header.writer if header and self.inputs.exists(header.path) else ""

    def _version(self, found: Binary) -> str:
        return found.version or probe.asked(found, self.chdir).version

    def _identify(self, path: str) -> Binary:
        """A binary with its version. One that can change from call to call is left empty."""
        self.inputs.exists(path)
        if not binary.is_wrapper(path):
            return probe.remembered(path, self.settings.cache_directory())
        found = wrappers.identified(path, self.inputs)
        if found.real and not binary.is_wrapper(found.real):
            real = self._identify(found.real)
            return found._replace(product=real.product, version=real.version)
        return found

    def _configured(self, setting: str) -> str:
        path = os.path.abspath(setting)
        if os.path.basename(setting) == setting:
            named = search.on_path(setting, self.inputs)
            path = next((p for p in named if search.behind(p, self.inputs)), path)
        if not (self.inputs.exists(path) and search.is_program(path)):
            raise NoBinary(
                f"the {self.name} setting names {setting}, which is no program. Correct it."
            )
        if real := search.behind(path, self.inputs):
            return real
        raise NoBinary(f"the {self.name} setting names tfshim itself. Set it to the real binary.")


def preferred_name() -> str:
    """The product that a `tfshim` command means when it is not told."""
    chosen, inputs, here = personal(), cache.Inputs(), os.getcwd()
    clues: list[Callable[[str], object]] = [
        lambda name: getattr(chosen, name),
        lambda name: any(
            os.path.exists(os.path.join(f, pins.FILES[name])) for f in files.upwards(here)
        ),
        lambda name: any(search.real_programs(name, inputs)),
    ]
    return next((name for clue in clues for name in PRODUCT_NAMES if clue(name)), "terraform")


def missing(name: str) -> NoBinary:
    inputs = cache.Inputs()
    for path in search.real_programs(name, inputs):
        if manager := managers.in_charge_of(path, inputs):  # it has handed the command back
            return NoBinary(
                f"{manager} chooses the release of {name}, and has none for this directory. "
                f"Pin one with {manager}, or set TFSHIM_{name.upper()} to a binary's path."
            )
    return NoBinary(
        f"found no real {name} on PATH. Run `tfshim pin VERSION` to get one, or set "
        f"TFSHIM_{name.upper()} to its path."
    )
