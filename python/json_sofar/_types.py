"""Python types, through pydantic: their JSON Schema, and their instances from checked JSON."""

from __future__ import annotations

import json
import sys
import types
import typing
from typing import TYPE_CHECKING, Any

from ._records import Error, Mark

if TYPE_CHECKING:
    from pydantic import TypeAdapter, ValidationError


# pydantic writes and reads more than these formats allow: a time with no offset, a fraction of a second in a duration,
# any letter in a URL. So only their outline is checked here, and pydantic judges the rest.
_OUTLINES = {
    "date-time": r"^[1-9]\d{3}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])([Tt _]\d\d:\d\d.*)?$",
    "time": r"^\d\d:\d\d",
    "duration": r"^[+-]?P[\dTYMWDHS.,]*\d[YMWDHS]$",
    "uri": r"^[A-Za-z][A-Za-z\d+.-]*:",
}


def is_type(source: object) -> bool:
    """Whether this is a class, a form such as `list[Grade]` or `Pass | Fail`, or a `TypeAdapter`."""
    return (
        isinstance(source, type | typing.NewType)
        or typing.get_origin(source) is not None
        or type(source).__name__ in ("TypeAliasType", "TypeAdapter")
    )


def adapter(source: Any) -> TypeAdapter[Any]:
    try:
        import pydantic
    except ImportError as error:
        raise ImportError(f"a type as a schema, such as {source!r}, needs pydantic: pip install pydantic") from error
    if isinstance(source, pydantic.TypeAdapter):
        return source
    return pydantic.TypeAdapter(source if sys.version_info >= (3, 12) else _for_old_python(source, {}))


def loosen_formats(json_schema: Any) -> Any:
    """A type's JSON Schema, with outlines in place of the formats that pydantic does not keep to."""
    if isinstance(json_schema, list):
        return [loosen_formats(item) for item in json_schema]
    if not isinstance(json_schema, dict):
        return json_schema
    members = {key: loosen_formats(member) for key, member in json_schema.items()}
    if members.get("type") == "string" and members.get("format") in _OUTLINES:
        members.setdefault("pattern", _OUTLINES[members.pop("format")])
    return members


def is_strict(core_schema: object) -> bool:
    """Whether any part of a type is in pydantic's strict mode, which coercion would defeat."""
    if isinstance(core_schema, dict):
        # `strict_schema` is what a lax type would be in strict mode.
        inner = (member for key, member in core_schema.items() if key not in ("strict_schema", "default"))
        # Nothing is ever coerced to a string, and pydantic has a strict one inside a lax `Path`.
        return (core_schema.get("strict") is True and core_schema.get("type") != "str") or any(map(is_strict, inner))
    return isinstance(core_schema, list | tuple) and any(map(is_strict, core_schema))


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


def validate(adapter: TypeAdapter[Any], text: str) -> Any:
    """An instance from JSON that satisfies the type's schema. The type's own validators may still refuse it."""
    try:
        return adapter.validate_json(text)
    except ValueError as error:
        first = typing.cast("ValidationError", error).errors()[0]
        pointer = "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in first["loc"])
        line = f"{pointer}: {first['msg']}" if pointer else first["msg"]
        raise Error(repr(line[:400])[1:-1], "wrong-type", message=first["msg"], pointer=pointer) from error


def require_no_guess(adapter: TypeAdapter[Any], value: Any, marks: list[Mark]) -> None:
    """Raises if the type would make more of the place of the cut than is there. Only the type can tell that."""
    for mark in (mark for mark in marks if mark.kind in ("cut", "dropped")):
        root = parent = [value]
        slot: Any = 0
        for token in mark.pointer.split("/")[1:]:
            parent = parent[slot]
            slot = int(token) if isinstance(parent, list) else token.replace("~1", "/").replace("~0", "~")
        if mark.kind == "dropped" and isinstance(parent, dict):
            raise Error("the member was cut, and a default would stand in for it", "unfinished", pointer=mark.pointer)
        if mark.kind == "cut" and isinstance(parent[slot], str):
            parent[slot] = "?" * (len(parent[slot]) or 1)
            try:
                adapter.validate_json(json.dumps(root[0]))
            except ValueError:
                message = "the string was cut, and the type takes only certain strings, so it may have meant another"
                raise Error(message, "unfinished", pointer=mark.pointer) from None
