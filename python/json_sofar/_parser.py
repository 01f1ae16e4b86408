"""Reading a model's text, and what a `Reply` shares with that."""

from __future__ import annotations

import inspect
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeAlias, TypeVar, cast, overload

from . import _core, _types
from ._options import ParserOptions, Pick, PickOne
from ._records import Decision, Error, Event, Note
from ._report import Completion, brief, make_completion
from ._schema import Schema, of_value, to_schema

if TYPE_CHECKING:
    from typing_extensions import Unpack

T = TypeVar("T")

Listener: TypeAlias = Callable[[Event], object]


class Part(Generic[T]):
    """What can be asked of one value while it arrives: a parser's, a reply's content, or a call's arguments."""

    _part = 0

    @property
    def _reader(self) -> _core.Reader:
        return cast("_core.Reader", self)

    def _typed(self) -> Schema[T] | None:
        raise NotImplementedError

    def complete(self) -> Completion[T]:
        """A valid value to stop with. Reading can go on afterwards. Raises `Error` if there is none."""
        return make_completion(self._reader._complete(self._part), self._typed())

    @property
    def error(self) -> Error | None:
        """The syntax error, violation or limit that has stopped this value, if one has."""
        return self._reader._error(self._part)

    @property
    def notes(self) -> list[Note]:
        """The slips that were mended."""
        return self._reader._notes(self._part)

    @property
    def violations(self) -> list[Error]:
        """The violations that `keep_going` has collected."""
        return self._reader._violations(self._part)

    @property
    def missing(self) -> list[str]:
        """The JSON Pointers of the required members that have not begun."""
        return self._reader._missing(self._part)

    @property
    def bytes_read(self) -> int:
        """How much of the model's text has been read, in bytes of UTF-8."""
        return self._reader._bytes_read(self._part)


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Rule:
    """A second schema that is decided while the text streams, so that you can hang up early."""

    _reader: _core.Reader
    _number: int

    @property
    def decision(self) -> Decision:
        """`accept` once every continuation satisfies the rule, `reject` once none does, and until then `pending`."""
        return self._reader._decision(self._number)

    def __repr__(self) -> str:
        return f"Rule(decision={self.decision!r})"


class _Partial:
    """What has arrived of the value, as plain dicts and lists that later pushes update in place; or `None`.

    Once that is a dict or a list, the native module sets it on the instance, which hides this descriptor.
    """

    def __get__(self, reader: _core.Reader | None, owner: type | None = None) -> Any:
        return self if reader is None else reader._partial(0)


class Reader(_core.Reader, Part[T]):
    """What `Parser` and `Reply` have in common."""

    partial = _Partial()

    _schema: Schema[T] | None
    _on_event: Listener
    _unheard: deque[Event]

    def rule(self, schema: object) -> Rule:
        """Adds a rule on the value. It must come before the first push."""
        return Rule(self, self._rule(to_schema(schema)._compiled))

    def _typed(self) -> Schema[T] | None:
        return self._schema

    def _push_other(self, chunk: object) -> None:
        """Called by `push` for all but plain bytes and text."""
        if isinstance(chunk, str):  # Half a surrogate pair is passed on, so that the crate's error names its place.
            self.push(chunk.encode("utf-8", "surrogatepass"))
        elif isinstance(chunk, (bytes, bytearray, memoryview)):
            self.push(bytes(memoryview(chunk)))
        else:
            self._push_object(chunk)

    def _push_object(self, chunk: object) -> None:
        if chunk is not None:  # An SDK's delta has `None` for no text.
            raise TypeError(f"a Parser takes str or bytes, not {type(chunk).__name__}; a Reply takes an SDK's chunks")

    def _listen(self, on_event: Listener) -> None:
        if not callable(on_event) or inspect.iscoroutinefunction(on_event):
            raise TypeError("on_event must be callable, and is not awaited; it could put each event in a queue")
        self._on_event, self._unheard = on_event, deque()

    def _tell(self, events: list[Event]) -> None:
        """Called by `push` and `finish`. If the listener raises, the rest wait for the next event, so none is lost."""
        self._unheard.extend(events)
        while True:
            try:
                event = self._unheard.popleft()
            except IndexError:
                return
            self._on_event(event)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._schema!r}, partial={brief(self.partial)})"


class Parser(Reader[T]):
    """Reads one JSON value from a model's text, chunk by chunk, and checks it against a schema as it comes.

    Prose, fences and reasoning around the value are skipped, and slips that have a single reading are mended.
    `schema` is a type, a dict, a `Schema`, or `None` for any JSON. `on_event` is called with each `Event`.
    Two different values that fit are an error, unless `pick` takes the `first`, the `last`, or `all` as a list.
    See `ParserOptions` for the rest.
    """

    @overload
    def __new__(
        cls,
        schema: type[T] | Schema[T],
        *,
        pick: Literal["all"],
        on_event: Listener | None = None,
        **options: Unpack[ParserOptions],
    ) -> Parser[list[T]]: ...
    @overload
    def __new__(
        cls,
        schema: type[T] | Schema[T],
        *,
        pick: PickOne = "only",
        on_event: Listener | None = None,
        **options: Unpack[ParserOptions],
    ) -> Parser[T]: ...
    @overload
    def __new__(
        cls,
        schema: object = None,
        *,
        pick: Pick = "only",
        on_event: Listener | None = None,
        **options: Unpack[ParserOptions],
    ) -> Parser[Any]: ...
    def __new__(cls, schema: object = None, *, on_event: Listener | None = None, **options: Any) -> Parser[Any]:
        compiled = None if schema is None else to_schema(schema)
        if compiled and compiled._is_strict:
            options.setdefault("coerce", False)
        self = _core.Reader.__new__(cls, compiled._compiled if compiled else None, options, on_event is not None)
        self._schema = of_value(compiled, options) if options else compiled
        if on_event is not None:
            self._listen(on_event)
        return self

    def finish(self) -> T:
        """Ends the text, and returns its value as the schema's type. Raises `Error` unless the model finished it."""
        adapter = self._schema and self._schema._adapter
        value: T = _types.validate(adapter, self._value(True)) if adapter else self._value(False)
        return value


@overload
def loads(
    text: str | bytes, schema: type[T] | Schema[T], *, pick: Literal["all"], **options: Unpack[ParserOptions]
) -> list[T]: ...
@overload
def loads(
    text: str | bytes, schema: type[T] | Schema[T], *, pick: PickOne = "only", **options: Unpack[ParserOptions]
) -> T: ...
@overload
def loads(
    text: str | bytes, schema: object = None, *, pick: Pick = "only", **options: Unpack[ParserOptions]
) -> Any: ...
def loads(text: str | bytes, schema: object = None, **options: Any) -> Any:
    """The value in a model's whole text, as a `Parser` reads it. Raises `Error` unless it is whole and valid."""
    parser = Parser(schema, **options)
    parser.push(text)
    return parser.finish()
