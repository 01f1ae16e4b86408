"""Python types, through pydantic: their JSON Schema, and their instances from checked JSON."""

from __future__ import annotations

import sys
import types
import typing
from typing import TYPE_CHECKING, Any

from ._records import Error

if TYPE_CHECKING:
    from pydantic import TypeAdapter, ValidationError


def is_type(source: object) -> bool:
    """Whether this is a class, or a form such as `list[Grade]` or `Pass | Fail`."""
    return (
        isinstance(source, type | typing.NewType)
        or typing.get_origin(source) is not None
        or hasattr(source, "__type_params__")
    )


def adapter(source: Any) -> TypeAdapter[Any]:
    try:
        import pydantic
    except ImportError as error:
        raise ImportError(f"a type as a schema, such as {source!r}, needs pydantic: pip install pydantic") from error
    return pydantic.TypeAdapter(source if sys.version_info >= (3, 12) else _for_old_python(source, {}))


def _for_old_python(source: Any, twins: dict[type, Any]) -> Any:
    """The same type with each `typing.TypedDict` made anew, since pydantic refuses them before Python 3.12."""
    import typing_extensions

    if typing.is_typeddict(source):
        if source not in twins:
            make: Any = typing_extensions.TypedDict
            twin = twins[source] = make(source.__name__, {})
            hints = typing.get_type_hints(source, localns={source.__name__: source}, include_extras=True)
            for key, hint in hints.items():
                twin.__annotations__[key] = _for_old_python(hint, twins)
            for name in ("__doc__", "__required_keys__", "__optional_keys__", "__pydantic_config__"):
                if hasattr(source, name):
                    setattr(twin, name, getattr(source, name))
        return twins[source]
    origin, arguments = typing.get_origin(source), typing.get_args(source)
    changed = tuple(_for_old_python(argument, twins) for argument in arguments)
    if all(new is old for new, old in zip(changed, arguments, strict=True)):
        return source
    form: Any = typing.Union if origin is types.UnionType else origin
    return form[changed if len(changed) > 1 else changed[0]]


def validate(adapter: TypeAdapter[Any], json: str) -> Any:
    """An instance from JSON that satisfies the type's schema. The type's own validators may still refuse it."""
    try:
        return adapter.validate_json(json)
    except ValueError as error:
        first = typing.cast("ValidationError", error).errors()[0]
        pointer = "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in first["loc"])
        line = f"{pointer}: {first['msg']}" if pointer else first["msg"]
        raise Error(repr(line[:400])[1:-1], "wrong-type", message=first["msg"], pointer=pointer) from error
