"""`typing.NamedTuple` without `typing`, whose import takes half as long as Python's own start."""

from collections import namedtuple

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NamedTuple as NamedTuple
else:

    class _Record(type):
        def __new__(cls, name, bases, body):
            if not bases:
                return super().__new__(cls, name, bases, body)
            fields = type(name, (), body).__annotations__
            defaults = [body[field] for field in fields if field in body]
            made = namedtuple(name, fields, defaults=defaults, module=body["__module__"])
            for key in body.keys() - fields.keys() - {"__module__", "__classdictcell__"}:
                setattr(made, key, body[key])
            return made

    class NamedTuple(metaclass=_Record):
        pass
