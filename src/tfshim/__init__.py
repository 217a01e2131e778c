"""A terraform shim. Start-up time is a feature, so a module is loaded when it is first used.

`from tfshim.state import stores` costs nothing until `stores.source` is looked up, whereas
`from tfshim.state.stores import source` loads it at once. `libraries` does the same for the rest.
"""

import sys

__version__ = "0.2.0"


class LazyModule:
    __slots__ = ("__dict__", "_name")

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> object:
        __import__(self._name)
        module = sys.modules[self._name]
        self.__dict__ = module.__dict__  # from now on a look-up costs no more than in the module
        return getattr(module, attribute)


def load_on_first_use(package: str, prefix: str | None = None) -> None:
    """Give a package the `__getattr__` that hands out its modules unloaded."""

    def module(name: str) -> LazyModule:
        if name.startswith("_"):
            raise AttributeError(name)
        return LazyModule(f"{package}.{name}" if prefix is None else prefix + name)

    vars(sys.modules[package])["__getattr__"] = module


load_on_first_use(__name__)
