"""The loop from a request to a whole answer, over any SDK's method."""

from __future__ import annotations

import contextlib
import inspect
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeAlias, TypeVar, cast, overload

from ._options import Pick, PickOne, ReplyOptions
from ._parser import Listener
from ._records import Error
from ._reply import Reply, sdk_of
from ._report import Report
from ._schema import Schema

if TYPE_CHECKING:
    from typing_extensions import Unpack

T = TypeVar("T")

Create: TypeAlias = Callable[..., object]

# What the SDKs and their HTTP clients raise when a connection breaks. They share no class, and need not be installed.
_BROKEN_CONNECTION = {
    "APIConnectionError",
    "ChunkedEncodingError",
    "ClientPayloadError",
    "ConnectionError",
    "ProtocolError",
    "ReadTimeoutError",
    "ResponseStreamingError",
    "TimeoutError",
    "TransportError",
}
# Any other exception that these raise in the middle of a stream stands for an error event of the provider.
_SDKS = {"anthropic", "botocore", "google", "litellm", "ollama", "openai"}


class _Rounds(Generic[T]):
    """All of the loop but opening and closing a response, which differs between `ask` and `ask_async`."""

    def __init__(self, create: Create, request: Mapping[str, Any], schema: object, rounds: int, options: Any) -> None:
        if rounds < 1:
            raise ValueError("rounds counts the first request too, so it must be at least 1")
        self.reply: Reply[T] = Reply(schema, request=request, **options)
        self.request, self._left, self._parameters = request, rounds, _parameters(create)
        self._report: Report[T] | None = None

    def unwrap(self, response: Any) -> Any:
        """The response, or the stream or HTTP response that it is only a wrapper around."""
        self.reply._sdk = self.reply._sdk or sdk_of(response)
        if isinstance(response, Mapping) and "ResponseMetadata" in response:
            return response.get("stream", response.get("body", response))
        return getattr(response, "http_response", response)

    def read(self, source: Any) -> None:
        with self._reading():
            for chunk in _chunks(source):
                self._push(chunk)

    async def read_async(self, source: Any) -> None:
        stream = source.aiter_bytes() if hasattr(source, "aiter_bytes") else source
        if not hasattr(stream, "__aiter__"):
            return self.read(source)
        with self._reading():
            async for chunk in stream:
                self._push(chunk)

    def _push(self, chunk: object) -> None:
        self._has_flowed = False  # An exception of the caller's listener is no broken stream.
        self.reply.push(chunk)
        self._has_flowed = True

    @contextlib.contextmanager
    def _reading(self) -> Iterator[None]:
        """Ends the round quietly if the report will tell why: the reply has an error, or the stream broke off."""
        self._has_flowed = False  # Nor is a connection that never opens.
        try:
            yield
        except Error:
            if self.reply.finish().error is None:
                raise
        except Exception as error:
            if not self._has_flowed:
                raise
            source = getattr(error, "original_exception", error)  # litellm wraps it.
            if completion := _refused_completion(error):
                self.reply._push_ending(completion.choices[0].finish_reason, False)
            elif _BROKEN_CONNECTION.isdisjoint(kind.__name__ for kind in type(source).__mro__):
                if sdk_of(error) not in _SDKS:
                    raise
                self.reply._push_ending(str(error), True)

    @contextlib.contextmanager
    def sending(self) -> Iterator[None]:
        """Keeps what earlier rounds have brought within reach, if this one raises."""
        try:
            yield
        except Exception as error:
            if not (completion := _refused_completion(error)):
                vars(error)["json_sofar_report"] = self._report
                raise
            self.read(completion)

    def end(self) -> Report[T] | None:
        """Returns the last report, or else prepares the next request."""
        report = self._report = self.reply.finish()
        self._left -= 1
        if not self._left or (follow_up := self.reply._follow_up_for(self._parameters)) is None:
            return report
        self.reply.resume(follow_up)
        self.request = follow_up.request
        return None


@overload
def ask(
    create: Create,
    request: Mapping[str, Any],
    schema: type[T] | Schema[T],
    *,
    rounds: int = 3,
    pick: Literal["all"],
    on_event: Listener | None = None,
    **options: Unpack[ReplyOptions],
) -> Report[list[T]]: ...
@overload
def ask(
    create: Create,
    request: Mapping[str, Any],
    schema: type[T] | Schema[T],
    *,
    rounds: int = 3,
    pick: PickOne = "only",
    on_event: Listener | None = None,
    **options: Unpack[ReplyOptions],
) -> Report[T]: ...
@overload
def ask(
    create: Create,
    request: Mapping[str, Any],
    schema: object = None,
    *,
    rounds: int = 3,
    pick: Pick = "only",
    on_event: Listener | None = None,
    **options: Unpack[ReplyOptions],
) -> Report[Any]: ...
def ask(
    create: Create, request: Mapping[str, Any], schema: object = None, *, rounds: int = 3, **options: Any
) -> Report[Any]:
    """Calls `create(**request)` and follows a cut or invalid reply up, with at most `rounds` requests in all.

    `create` is an SDK's method, streaming or not, or a function that returns bytes, chunks, or a response of `httpx` or
    `requests`. The other arguments are those of `Reply`. A stream that breaks off, or has an error event, ends in
    a report. Any other exception is passed on, with the round before it, or `None`, as its `json_sofar_report`.
    """
    loop: _Rounds[Any] = _Rounds(create, request, schema, rounds, options)
    while True:
        with loop.sending(), contextlib.ExitStack() as stack:
            response: Any = create(**loop.request)
            if inspect.isawaitable(response) or (hasattr(response, "__aiter__") and not hasattr(response, "__iter__")):
                if inspect.iscoroutine(response):
                    response.close()
                raise TypeError("create is asynchronous: use ask_async")
            source = loop.unwrap(stack.enter_context(response) if hasattr(response, "__enter__") else response)
            if hasattr(source, "close"):
                stack.callback(source.close)
            loop.read(source)
        if report := loop.end():
            return report


@overload
async def ask_async(
    create: Create,
    request: Mapping[str, Any],
    schema: type[T] | Schema[T],
    *,
    rounds: int = 3,
    pick: Literal["all"],
    on_event: Listener | None = None,
    **options: Unpack[ReplyOptions],
) -> Report[list[T]]: ...
@overload
async def ask_async(
    create: Create,
    request: Mapping[str, Any],
    schema: type[T] | Schema[T],
    *,
    rounds: int = 3,
    pick: PickOne = "only",
    on_event: Listener | None = None,
    **options: Unpack[ReplyOptions],
) -> Report[T]: ...
@overload
async def ask_async(
    create: Create,
    request: Mapping[str, Any],
    schema: object = None,
    *,
    rounds: int = 3,
    pick: Pick = "only",
    on_event: Listener | None = None,
    **options: Unpack[ReplyOptions],
) -> Report[Any]: ...
async def ask_async(
    create: Create, request: Mapping[str, Any], schema: object = None, *, rounds: int = 3, **options: Any
) -> Report[Any]:
    """As `ask`, for an asynchronous SDK."""
    loop: _Rounds[Any] = _Rounds(create, request, schema, rounds, options)
    while True:
        with loop.sending():
            response: Any = create(**loop.request)
            response = await response if inspect.isawaitable(response) else response
            async with contextlib.AsyncExitStack() as stack:
                opened = await stack.enter_async_context(response) if hasattr(response, "__aenter__") else response
                source = loop.unwrap(opened)
                if hasattr(source, "aclose") and not getattr(source, "is_closed", False):
                    stack.push_async_callback(source.aclose)
                await loop.read_async(source)
        if report := loop.end():
            return report


def _parameters(create: Create) -> Collection[str]:
    try:
        return inspect.signature(create).parameters
    except ValueError:
        return ()


def _refused_completion(error: Exception) -> Any:
    """The reply that openai's `parse` and `stream` raise for, since it stopped for length or at a filter."""
    return getattr(error, "completion", None) if sdk_of(error) == "openai" else None


def _is_one_chunk(source: object) -> bool:
    return isinstance(source, bytes | bytearray | str | Mapping) or hasattr(source, "model_dump")


def _chunks(source: Any) -> Iterable[object]:
    if _is_one_chunk(source):
        return [source]
    if hasattr(source, "iter_bytes"):
        source = source.iter_bytes()
    elif hasattr(source, "iter_content"):
        source = source.iter_content(None)
    return cast("Iterable[object]", source)
