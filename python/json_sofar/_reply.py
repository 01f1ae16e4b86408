"""Reading a provider's response."""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypeVar, overload

from . import _core
from ._json import dumps_chunk
from ._options import Pick, PickOne, ReplyOptions
from ._parser import Listener, Part, Reader
from ._records import Decision, Finding, Way
from ._report import Report, brief, make_report
from ._request import Request, decode_redacted
from ._schema import Schema, of_value, to_schema

if TYPE_CHECKING:
    from typing_extensions import Unpack

T = TypeVar("T")


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class CallRule:
    """A rule on the arguments of calls. `Call.decision` tells where it stands."""

    _reply: _core.Reader
    _number: int
    tool: str | None

    def __repr__(self) -> str:
        return f"CallRule(tool={self.tool!r})"


@dataclass(frozen=True, slots=True, eq=False)
class FollowUp:
    """The next request after a reply that is not complete."""

    way: Way
    reason: str
    """One line for a person."""
    request: dict[str, Any] = field(repr=False)
    """In the form of the first: a body, or the SDK's keyword arguments. Send it with `create(**follow_up.request)`."""
    _native: _core.FollowUp = field(repr=False)


@dataclass(frozen=True, slots=True)
class ToolTurn:
    """What an agent adds to the conversation after a reply with calls, in the provider's own form."""

    messages: list[Any]
    """The assistant's turn, with its reasoning and signatures, and with `{}` for broken arguments."""
    results: list[Any]
    """For each of `Report.calls`: `None` if it is whole and can be run, or else the tool result to send for it."""


class Call(Part[Any]):
    """A tool call while it arrives. Only the `Report` tells whether it is safe to run."""

    def __init__(self, reply: Reply[Any], position: int) -> None:
        self._reply, self._part = reply, position + 1

    @property
    def _reader(self) -> _core.Reader:
        return self._reply

    def _typed(self) -> Schema[Any] | None:
        return self._reply._tools.get(self.name or "")

    @property
    def id(self) -> str | None:
        """Its id, if the provider gives one."""
        return self._reply._call(self._part)[0]

    @property
    def name(self) -> str | None:
        """The tool's name, once it has come."""
        return self._reply._call(self._part)[1]

    @property
    def namespace(self) -> str | None:
        """The namespace or toolset of that tool, where the provider has those."""
        return self._reply._call(self._part)[2]

    @property
    def is_withdrawn(self) -> bool:
        """Whether the provider has taken it back, or it repeats another. The report then leaves it out."""
        return self._reply._call(self._part)[3]

    @property
    def partial(self) -> Any:
        """What has arrived of the arguments, as `Reply.partial` is for the content."""
        return self._reply._partial(self._part)

    def decision(self, rule: CallRule) -> Decision | None:
        """Where a rule stands on this call; `None` if it is a rule for another tool."""
        if rule._reply is not self._reply:
            raise ValueError("the rule was added to another reply")
        return self._reply._call_decision(self._part, rule._number)

    def __repr__(self) -> str:
        return f"Call(name={self.name!r}, id={self.id!r}, partial={brief(self.partial)})"


class Reply(Reader[T]):
    """Reads a provider's response, streamed or not, and says what became of it.

    `schema` is the content's: a type, a dict, a `Schema`, or `None` for the request's. `request` is the body that was
    sent, or the keyword arguments that an SDK was given; it supplies the tools' schemas, the token limit and the stop
    sequences. `on_event` is called with each `Event`. `pick` is as for `Parser`; see `ReplyOptions` for the rest.
    """

    _request: Request | None
    _tools: dict[str, Schema[Any]]
    _sdk = ""
    _offered: tuple[FollowUp, ...] = ()
    """The follow-ups that `resume` takes: those made since it was last called."""

    @overload
    def __new__(
        cls,
        schema: type[T] | Schema[T],
        *,
        request: Mapping[str, Any] | str | bytes | None = None,
        pick: Literal["all"],
        on_event: Listener | None = None,
        **options: Unpack[ReplyOptions],
    ) -> Reply[list[T]]: ...
    @overload
    def __new__(
        cls,
        schema: type[T] | Schema[T],
        *,
        request: Mapping[str, Any] | str | bytes | None = None,
        pick: PickOne = "only",
        on_event: Listener | None = None,
        **options: Unpack[ReplyOptions],
    ) -> Reply[T]: ...
    @overload
    def __new__(
        cls,
        schema: object = None,
        *,
        request: Mapping[str, Any] | str | bytes | None = None,
        pick: Pick = "only",
        on_event: Listener | None = None,
        **options: Unpack[ReplyOptions],
    ) -> Reply[Any]: ...
    def __new__(
        cls,
        schema: object = None,
        *,
        request: Mapping[str, Any] | str | bytes | None = None,
        on_event: Listener | None = None,
        **options: Any,
    ) -> Reply[Any]:
        sent = None if request is None else Request(request)
        given = None if schema is None else to_schema(schema)
        tools, native = _compile_tools(options)
        compiled, named = given._compiled if given else None, given or (sent.schema if sent else None)
        if any(schema and schema._is_strict for schema in (named, *tools.values())):
            native.setdefault("coerce", False)
        self = _core.Reader.__new__(cls, compiled, native, on_event is not None, True, sent.json if sent else None)
        self._schema = of_value(named, options)
        self._request, self._tools = sent, tools
        if on_event is not None:
            self._listen(on_event)
        return self

    def _push_object(self, chunk: object) -> None:
        if (text := dumps_chunk(chunk)) is not None:
            self._sdk = self._sdk or sdk_of(chunk)
            self._push_json(text)

    def finish(self) -> Report[T]:
        """Ends the reply, however it ended, and says what became of it."""
        return make_report(self._report(), self._schema, self._tools)

    def follow_up(self) -> FollowUp | None:
        """After `finish`, the request that gets the rest or a correction. `None` if it is complete or nothing helps."""
        return self._follow_up_for(())

    def resume(self, follow_up: FollowUp) -> None:
        """Goes on with the response to a follow-up: push it, and `finish` again. Events and rules go on too."""
        if follow_up not in self._offered:
            raise ValueError("the follow-up is another reply's, or has been used")
        self._offered = ()
        self._resume(follow_up._native)

    def tool_turn(self) -> ToolTurn | None:
        """After `finish`, how the conversation goes on if the reply has calls, even if only some of them are whole."""
        if (text := self._tool_turn(self._sent().json)) is None:
            return None
        messages, results = json.loads(text)
        return ToolTurn(decode_redacted(messages) if "modelId" in self._sent().given else messages, results)

    def _follow_up_for(self, parameters: Collection[str]) -> FollowUp | None:
        sent = self._sent()
        if (native := self._follow_up(sent.json)) is None:
            return None
        request = sent.follow_up(native.json(sent.json), self._sdk, parameters)
        self._offered += (follow_up := FollowUp(native.way(), native.reason(), request, native),)
        return follow_up

    def _sent(self) -> Request:
        if self._request is None:
            raise ValueError("this needs the request: make the reply with Reply(..., request=request)")
        return self._request

    @property
    def calls(self) -> list[Call]:
        """The tool calls that have begun, in order."""
        return [Call(self, position) for position in range(self._call_count())]

    @property
    def dialect(self) -> str | None:
        """Such as `openai-chat`, once the response has shown it."""
        return self._dialect()

    @property
    def server(self) -> str | None:
        """Such as `llama.cpp`, if it was named or the request or the response has shown it."""
        return self._server()

    def call_rule(self, tool: str | None, schema: object) -> CallRule:
        """Adds a rule on the arguments of each later call of `tool`, or with `None` of any tool."""
        return CallRule(self, self._call_rule(tool, to_schema(schema)._compiled), tool)


def sdk_of(value: object) -> str:
    """The package that an object is from; empty for a plain one."""
    return type(value).__module__.partition(".")[0].removeprefix("builtins")


def _compile_tools(options: Mapping[str, Any]) -> tuple[dict[str, Schema[Any]], dict[str, object]]:
    """The schemas of `options["tools"]`, and the options as the native module takes them."""
    given = options.get("tools") or {}
    if not isinstance(given, Mapping):
        raise TypeError("tools maps each tool's name to its type or schema; a list of definitions goes in the request")
    tools = {name: to_schema(schema) for name, schema in given.items()}
    return tools, {**options, "tools": [(name, schema._compiled) for name, schema in tools.items()]}


def check_request(
    request: Mapping[str, Any] | str | bytes, schema: object = None, **options: Unpack[ReplyOptions]
) -> list[Finding]:
    """What in a request risks a cut, before it is sent. The arguments are those of `Reply`."""
    compiled = None if schema is None else to_schema(schema)._compiled
    return _core.check_request(compiled, Request(request).json, _compile_tools(options)[1])
