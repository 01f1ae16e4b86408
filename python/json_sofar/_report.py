"""What became of a reply, and the valid value at a cutoff."""

from __future__ import annotations

import copy
import dataclasses
import functools
import json
import reprlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar, cast

from . import _core, _types
from ._records import Cause, Error, Mark, Note, Outcome, Round
from ._schema import Schema

T = TypeVar("T")

_RAISE: Any = object()

_brief = reprlib.Repr()
_brief.maxstring, _brief.maxdict, _brief.maxlevel = 60, 6, 3
brief = _brief.repr


@dataclass(frozen=True, slots=True, repr=False)
class Completion(Generic[T]):
    """A value that satisfies the schema and holds all that had arrived, with a mark on what did not arrive whole."""

    _native: _core.Completion
    _schema: Schema[T] | None
    """Only for a type, whose instances it makes."""

    @property
    def value(self) -> Any:
        """The whole of it as new dicts and lists, with what was supplied. It is valid, which does not make it true."""
        return self._native.value()

    @property
    def marks(self) -> list[Mark]:
        """The marks, in the order of their values. There are none if the model finished."""
        return self._native.marks()

    @property
    def error(self) -> Error | None:
        """The error that had stopped the parser, if one had. The completion is of what came before it."""
        return self._native.error()

    def get(self, pointer: str, default: Any = _RAISE) -> Any:
        """The value at a JSON Pointer such as `/score`, if it arrived whole. Otherwise `default`, or an `Error`."""
        try:
            return self._native.get(pointer)
        except Error:
            if default is _RAISE or pointer[:1] not in ("", "/"):
                raise
            return default

    def validate(self, *, filled: bool = False) -> T:
        """The whole of it as the schema's type. Strings and containers may be cut short.

        Unless `filled`, it raises `Error` rather than pass anything off as the model's: a supplied value, a default
        in place of a member that had begun, or a cut string read as a number, an address or the like.
        """
        if not filled:
            self._native.require_own()
        adapter = self._schema and self._schema._adapter
        if not adapter:
            return cast("T", self.value)
        instance: T = _types.validate(adapter, self.to_json())
        if not filled:
            _types.require_no_guess(adapter, self.value, self.marks)
        return instance

    def to_json(self) -> str:
        """The whole of it as JSON, with numbers as the model spelled them."""
        return self._native.json()

    def __repr__(self) -> str:
        marks = {mark.pointer: mark.kind for mark in self.marks}
        return f"Completion({brief(self.value)}, marks={brief(marks)})"


@dataclass(frozen=True, repr=False)
class PartReport(Generic[T]):
    """What became of the content, or of one tool call."""

    outcome: Outcome
    id: str | None
    """A call's id, if the provider gave one."""
    name: str | None
    """A call's tool."""
    namespace: str | None
    """The namespace or toolset of that tool, where the provider has those."""
    position: int | None
    """A call's place in `Reply.calls`, which its events have too."""
    text: str
    """The model's text as it was sent."""
    completion: Completion[T] | None
    """The whole value, or for a cut part a valid one with marks. `None` for other outcomes."""
    salvage: Completion[T] | None
    """For an invalid part, a completion of what came before the error, whose `get` gives what arrived whole."""
    violations: list[Error]
    """Every way in which it breaks its schema."""
    notes: list[Note]
    """The slips that were mended."""
    error: Error | None
    """Why there is no value."""

    @functools.cached_property
    def value(self) -> T:
        """The value as the schema's type. Raises `Error`, with the cause, unless it arrived whole and valid."""
        if self.error is not None or self.completion is None:
            raise copy.copy(self.error) or Error("there is no value", "absent")
        return self.completion.validate(filled=True)

    @property
    def marks(self) -> list[Mark]:
        """What in the completion did not arrive whole."""
        return self.completion.marks if self.completion else []

    def __repr__(self) -> str:
        call = "" if self.name is None else f"name={self.name!r}, id={self.id!r}, "
        return f"PartReport({call}outcome={self.outcome!r}, text={brief(self.text)})"


@dataclass(frozen=True, repr=False)
class Report(Generic[T]):
    """What became of a reply. It pickles."""

    outcome: Outcome
    """The worst outcome of the parts."""
    cause: Cause | None
    """Why the reply stopped, unless it is complete or nothing stopped it."""
    message: str
    """One line for a person: what happened, where, and what to change."""
    content: PartReport[T]
    """The answer. Beside calls it is usually prose or empty, which is no fault."""
    calls: list[PartReport[Any]]
    """Every tool call that began, whole or not."""
    parts: list[PartReport[Any]]
    """Those that the outcome rests on: the content, unless it is mere prose beside calls, and the calls."""
    dialect: str | None
    id: str | None
    """The provider's id of the reply."""
    custom_id: str | None
    """The id of a Batch's row."""
    model: str | None
    finish_reason: str | None
    """In the provider's own word."""
    output_tokens: int | None
    tokens_asked: int | None
    error: Error | None
    """Why the body was not read to its end: it is unreadable, it passed a limit, or the model was in a loop."""
    rounds: list[Round]
    """Every request, the first too."""
    _json: str

    def to_json(self) -> str:
        """The report as the command line's `report` prints it."""
        return self._json

    def to_dict(self) -> dict[str, Any]:
        """`to_json` as plain data, for a log or a data frame."""
        return cast("dict[str, Any]", json.loads(self._json))

    def __str__(self) -> str:
        return self.message

    def __repr__(self) -> str:
        return f"Report(outcome={self.outcome!r}, cause={self.cause!r}, message={self.message!r})"


def make_completion(native: _core.Completion, schema: Schema[T] | None) -> Completion[T]:
    return Completion(native, schema if schema and schema._adapter else None)


def make_report(fields: dict[str, Any], schema: Schema[T] | None, tools: Mapping[str, Schema[Any]]) -> Report[T]:
    """A report from the fields that the native module gives."""

    has_calls = bool(fields["calls"])

    def part(part: dict[str, Any], schema: Schema[Any] | None) -> PartReport[Any]:
        for name in "completion", "salvage":
            part[name] = part[name] and make_completion(part[name], schema)
        if (error := part["error"]) and fields["cause"]:
            # Whoever meets only the exception should still learn why the reply stopped.
            line = f"{error}. {fields['message']}" if has_calls else fields["message"]
            part["error"] = dataclasses.replace(error, _line=line, cause=fields["cause"])
        return PartReport(**part)

    fields["rounds"] = fields["rounds"] or [Round(None, fields["outcome"], fields["cause"], fields["output_tokens"])]
    content = part(fields.pop("content"), schema)
    calls = [part(call, tools.get(call["name"])) for call in fields.pop("calls")]
    parts = [content, *calls] if fields.pop("content_counts") else list(calls)
    return Report(content=content, calls=calls, parts=parts, _json=fields.pop("json"), **fields)
