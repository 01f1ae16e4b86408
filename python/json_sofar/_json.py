"""Writes what callers and SDKs hold as the JSON that the crate reads."""

from __future__ import annotations

import base64
import datetime
import enum
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any


def _plain(value: Any) -> Any:
    if hasattr(value, "model_dump") and not isinstance(value, type):
        return value.model_dump(by_alias=True, exclude_none=True, warnings=False)
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, bytes | bytearray):
        return base64.b64encode(value).decode()
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Sequence | set | frozenset):
        return list(value)
    raise TypeError(f"{type(value).__name__} has no form in JSON")


def _plain_or_null(value: Any) -> Any:
    if isinstance(value, Iterator):
        raise TypeError(f"reading the request would use up the {type(value).__name__} in it; make it a list")
    try:
        return _plain(value)
    except TypeError:
        return None


dumps = json.JSONEncoder(default=_plain, separators=(",", ":")).encode

# An SDK's arguments also hold what is never sent, such as a timeout or a mark for "not given".
dumps_request = json.JSONEncoder(default=_plain_or_null, separators=(",", ":")).encode

# JSON has no word for a logprob of minus infinity. A number out of range does, and is still an error inside a value.
_NOT_FINITE = re.compile(r'("(?:\\.|[^"\\])*")|NaN|Infinity')


def dumps_chunk(chunk: Any) -> str | None:
    """The JSON of an SDK's chunk or response, or `None` if it only repeats another."""
    if hasattr(type(chunk), "model_dump_json"):
        if type(chunk).__module__.startswith("openai.lib.streaming.chat"):
            return dumps_chunk(chunk.chunk) if chunk.type == "chunk" else None
        # The SDKs' stream helpers add a snapshot of all the text so far to every event.
        exclude = {"snapshot"} if "snapshot" in chunk.__dict__ else None
        try:
            text: str = chunk.model_dump_json(by_alias=True, exclude_none=True, exclude=exclude, warnings=False)
            return text
        except ValueError:  # A delta can end in half a surrogate pair, which pydantic does not write.
            chunk = chunk.model_dump(by_alias=True, exclude_none=True, exclude=exclude, warnings=False)
    match chunk:
        case {"chunk": {"bytes": bytes(event)}}:  # From boto3's `invoke_model_with_response_stream`.
            return event.decode()
        case {}:
            text = dumps(chunk)
            return (
                _NOT_FINITE.sub(lambda match: match[1] or "1e999", text)
                if "NaN" in text or "Infinity" in text
                else text
            )
    raise TypeError(f"push takes bytes, a dict, or an SDK's chunk or response, not {type(chunk).__name__}")
