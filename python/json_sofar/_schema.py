"""Compiled schemas, and the cache that lets a type or a dict stand for one."""

from __future__ import annotations

import functools
import json
import marshal
import reprlib
import types
from collections.abc import Mapping
from typing import Any, Generic, TypeVar, get_origin, overload

from . import _core, _types
from ._json import dumps
from ._options import Limits

T = TypeVar("T")

CACHE_SIZE = 512


class Schema(Generic[T]):
    """A compiled JSON Schema, from a dict or from any type that pydantic knows. Threads may share it, and it pickles.

    Wherever a `Schema` is taken, so is its source, which is compiled once and cached. Make one to set options: whether
    `formats` are asserted, the `resources` that `$ref` may name by URI (nothing is fetched), and `limits["steps"]`.
    """

    __slots__ = ("_adapter", "_arguments", "_compiled", "_is_strict", "_json", "_type")

    @overload
    def __init__(
        self,
        source: type[T],
        *,
        formats: bool = True,
        resources: Mapping[str, object] | None = None,
        limits: Limits | None = None,
    ) -> None: ...
    @overload
    def __init__(
        self: Schema[Any],
        source: object,
        *,
        formats: bool = True,
        resources: Mapping[str, object] | None = None,
        limits: Limits | None = None,
    ) -> None: ...
    def __init__(
        self,
        source: object,
        *,
        formats: bool = True,
        resources: Mapping[str, object] | None = None,
        limits: Limits | None = None,
    ) -> None:
        if isinstance(source, Schema):
            source = source._type or source.json_schema
        is_json = isinstance(source, Mapping | bool)
        if not is_json and not _types.is_type(source):
            raise TypeError(f"a schema is a type, a dict or a Schema, not {type(source).__name__}")
        self._type: Any = None if is_json else source
        self._adapter = None if is_json else _types.adapter(source)
        self._is_strict = self._adapter is not None and _types.is_strict(self._adapter.core_schema)
        written = self._adapter.json_schema() if self._adapter else source
        self._json = dumps(written) if self._adapter else None
        text = dumps(_types.loosen_formats(written) if self._adapter and formats else written)
        others = [(uri, dumps(resource)) for uri, resource in (resources or {}).items()]
        self._compiled = _core.Schema(text, formats, others, limits)
        options = json.dumps([formats, others, limits]) if not formats or others or limits else None
        self._arguments = (text if is_json else source, options)

    @property
    def json_schema(self) -> Any:
        """The JSON Schema as a new dict, with its members in their order, to put in a request."""
        return json.loads(self._json or self._compiled.json())

    def __repr__(self) -> str:
        if self._type is None:
            return f"Schema({reprlib.repr(self.json_schema)})"
        is_class = isinstance(self._type, type) and not get_origin(self._type)
        return f"Schema({self._type.__name__ if is_class else self._type})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Schema) and self._arguments == other._arguments

    def __hash__(self) -> int:
        return hash(self._compiled.json())

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, self._arguments


def to_schema(source: Any) -> Schema[Any]:
    if isinstance(source, Schema):
        return source
    if isinstance(source, type) and not isinstance(source, types.GenericAlias):
        return _cached(source, None)
    if isinstance(source, dict):
        # A dict can change, so the key is its content, which `marshal` writes several times as fast as `json`.
        try:
            key = marshal.dumps(source, 2)
        except ValueError:
            return _cached(dumps(source), None)
        return _of_dict(key)
    return Schema(source) if isinstance(source, str) else _unpickle(source, None)


def of_value(schema: Schema[Any] | None, options: Mapping[str, object]) -> Schema[Any] | None:
    """The schema whose type the value has: under `pick="all"`, a list of what `schema` is for."""
    if schema and schema._adapter and options.get("pick") == "all":
        return to_schema(types.GenericAlias(list, schema._adapter._type))
    return schema


def _unpickle(source: Any, options: str | None) -> Schema[Any]:
    try:
        hash(source)
    except TypeError:  # Such as `Annotated` with a list in it.
        return _cached.__wrapped__(source, options)
    return _cached(source, options, repr(source)) if get_origin(source) else _cached(source, options)


@functools.lru_cache(CACHE_SIZE, typed=True)
def _cached(source: Any, options: str | None, spelling: str = "") -> Schema[Any]:
    """The schema of a type, or of JSON text. `spelling` keeps `A | B` from `B | A`, which Python holds to be equal."""
    formats, resources, limits = json.loads(options) if options else (True, [], None)
    resources = {uri: json.loads(resource) for uri, resource in resources}
    source = json.loads(source) if isinstance(source, str) else source
    return Schema(source, formats=formats, resources=resources, limits=limits)


@functools.lru_cache(CACHE_SIZE)
def _of_dict(content: bytes) -> Schema[Any]:
    return Schema(marshal.loads(content))
