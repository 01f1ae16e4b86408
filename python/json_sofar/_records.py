"""The exception and the plain records. The native module makes them, so this file imports nothing of the package."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, TypeAlias

Outcome: TypeAlias = Literal["complete", "cut", "invalid", "no-json", "failed"]
Cause: TypeAlias = Literal[
    "token-limit",
    "hidden-limit",
    "reasoning-limit",
    "looping",
    "stop-sequence",
    "ended-early",
    "dropped",
    "filtered",
    "refused",
    "provider-error",
]
Decision: TypeAlias = Literal["pending", "accept", "reject"]
Way: TypeAlias = Literal["continue", "rest", "correct", "again"]
ErrorKind: TypeAlias = Literal[
    "schema",
    "syntax",
    "violation",
    "ambiguous",
    "cut",
    "no-json",
    "looping",
    "limit",
    "no-completion",
    "unfinished",
    "absent",
    "wrong-type",
    "wire",
    "request",
]


@dataclass(unsafe_hash=True, repr=False)
class Error(ValueError):
    """What went wrong, and where. `str` gives one line, in which the model's text is escaped and shortened."""

    _line: str
    kind: ErrorKind
    _: KW_ONLY
    message: str = ""
    """What is wrong, without the place."""
    pointer: str = ""
    """The JSON Pointer of the value concerned: empty for the root."""
    offset: int | None = None
    """Where the offending token is in the model's text, in bytes of UTF-8."""
    line: int | None = None
    column: int | None = None
    schema_location: str | None = None
    keyword: str | None = None
    """The schema's keyword that was broken, with what it `expected` and what was `found`."""
    expected: str | None = None
    found: str | None = None
    cause: Cause | None = None
    """Why the reply stopped, for an error from a report."""

    def __post_init__(self) -> None:
        self.args = (self._line,)
        self.message = self.message or self._line

    def __repr__(self) -> str:
        fields = {"kind": self.kind, "pointer": self.pointer, "cause": self.cause}
        return f"Error({self._line!r}, {', '.join(f'{name}={value!r}' for name, value in fields.items() if value)})"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._line, self.kind), self.__dict__


@dataclass(frozen=True, slots=True)
class Note:
    """A slip in the model's text that has a single reading, and was read that way."""

    kind: str
    """Such as `trailing-comma`."""
    pointer: str
    offset: int


@dataclass(frozen=True, slots=True)
class Mark:
    """A place in a completion whose value did not arrive whole. Any kind but `cut` covers all that is beneath it."""

    kind: Literal["cut", "implied", "default", "invented", "dropped"]
    pointer: str
    extended: bool = False
    """Whether characters were added to a cut string, for `minLength`, `pattern` or the like."""


@dataclass(frozen=True, slots=True)
class Finding:
    """Something in a request that risks a cut."""

    kind: str
    """Such as `stop-sequence`."""
    message: str
    """What it is, and what to change."""

    def __str__(self) -> str:
        return self.message


@dataclass(frozen=True, slots=True)
class Round:
    """One request of a reply that was followed up. The first has no way."""

    way: Way | None
    outcome: Outcome
    cause: Cause | None
    output_tokens: int | None


@dataclass(frozen=True, slots=True)
class Event:
    """Something that has just happened. It is made for `match`: `case Event("value", ("issues", _), issue)`.

    | `kind` | `value` |
    |---|---|
    | `begin` | `{}`, `[]` or `""`: what has opened |
    | `text` | The new text of an open string |
    | `value` | A value that has ended. A dict or list is the one that `partial` holds, not a copy. |
    | `note` | The `Note` of a slip |
    | `restart` | `None`. What was taken for the value is given up: forget its events. |
    | `prose`, `reasoning` | New text that is not the value |
    """

    kind: Literal["begin", "text", "value", "note", "restart", "prose", "reasoning"]
    path: tuple[str | int, ...]
    value: Any
    pointer: str
    """The path as a JSON Pointer."""
    call: int | None
    """The place in `Reply.calls` of the call that it belongs to, or `None` for the content."""
    tool: str | None
    """That call's tool."""


def extend_string(container: Any, slot: str | int, text: str) -> None:
    """Adds text to a long string of a partial value.

    CPython extends a string in place if a local variable is its only owner. Otherwise every chunk would copy all of it.
    """
    string = container[slot]
    try:
        container[slot] = None
        string += text
    finally:
        container[slot] = string
