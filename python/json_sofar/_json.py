"""Writes what callers and SDKs hold as the JSON that the crate reads."""

from __future__ import annotations

import base64
import datetime
import enum
import json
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


def dumps_chunk(chunk: Any) -> str | None:
    """The JSON of an SDK's chunk or response, or `None` if it only repeats another."""
    if isinstance(chunk, Mapping):
        match chunk:
            case {"chunk": {"bytes": bytes(event)}}:  # From boto3's `invoke_model_with_response_stream`.
                return event.decode()
        return dumps(chunk)
    if isinstance(chunk, type) or not hasattr(chunk, "model_dump"):
        raise TypeError(f"push takes bytes, a dict, or an SDK's chunk or response, not {type(chunk).__name__}")
    if type(chunk).__module__.startswith("openai.lib.streaming.chat"):
        return dumps_chunk(chunk.chunk) if chunk.type == "chunk" else None
    # The SDKs' stream helpers add a snapshot of all the text so far to every event.
    return dumps(chunk.model_dump(mode="json", by_alias=True, exclude_none=True, exclude={"snapshot"}, warnings=False))
