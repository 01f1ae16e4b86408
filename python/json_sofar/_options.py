"""The keyword arguments of `Parser`, `Reply` and the functions that make them. `None` leaves the default."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Literal, TypeAlias, TypedDict

# `pick` is an argument of its own, since `all` changes the type of the result.
PickOne: TypeAlias = Literal["only", "first", "last"]
Pick: TypeAlias = PickOne | Literal["all"]


class Limits(TypedDict, total=False):
    """Bounds on input and work. Passing one is an error that names it."""

    depth: int
    """Objects and arrays open at once. Default: 256; at most 1,000."""
    text: int
    """Bytes of model text. Default: 64 MiB."""
    event: int
    """Bytes of one event on the wire. Default: 32 MiB."""
    number: int
    """Bytes of one number. Default: 1,024."""
    white_space: int
    """Bytes in a run of white space outside strings. Default: 16 KiB."""
    calls: int
    """Tool calls in one reply. Default: 1,024."""
    steps: int
    """Steps for compiling a schema, and for each completion. Default: 1,000,000."""


class ParserOptions(TypedDict, total=False):
    """How the model's text is read."""

    strict: bool
    """Take exactly one RFC 8259 text, with no prose, slips or coercion."""
    coerce: bool
    """Read a value in the wrong form, such as `"4"` for `4`, if it has one reading. Default: true."""
    keep_going: bool
    """Read on after a violation, and collect them in `violations`."""
    limits: Limits | None


class ReplyOptions(ParserOptions, total=False):
    """What was asked for, beside or in place of what the request says."""

    tools: Mapping[str, object] | None
    """The type or schema of each tool's arguments, by the tool's name."""
    max_tokens: int | None
    stop: str | Sequence[str] | None
    source: str
    """What the bytes are: `provider` (the default), a dialect such as `openai-chat`, the model's `text`, or `auto`."""
    server: str | None
    """Such as `openai`, `vllm` or `llama.cpp`. Default: told from the request and the body."""
    text_calls: bool
    """Read calls that are written in the content, as in `<tool_call>`, as calls."""
    choice: int
    """Which of several choices or candidates to read. Default: 0."""
