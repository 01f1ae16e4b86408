"""Response bodies in each provider's format, and the answer that most tests use."""

import json
import struct
import zlib
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field


class Grade(BaseModel):
    score: float = Field(le=5)
    issues: list[str]
    verdict: Literal["pass", "fail"]


GRADE = Grade(score=4.5, issues=["The date is wrong", "It cites no source \N{THINKING FACE}"], verdict="fail")
WHOLE = GRADE.model_dump_json()
CUT = WHOLE[: WHOLE.index("no source")]
REST = json.dumps({"issues": GRADE.issues, "verdict": "fail"})
"""What a model answers when it is asked for what `CUT` lacks."""


@dataclass
class Body:
    data: bytes
    content_type: str = "application/json"
    status: int = 200
    lost: int = 0
    """How many more bytes the server promises than it sends."""


def pieces(text, size=5):
    return [text[start : start + size] for start in range(0, len(text), size)]


def plain(value):
    return Body(json.dumps(value).encode())


def sse(events, end=""):
    named = (f"event: {event['type']}\n" if "type" in event else "" for event in events)
    text = "".join(f"{name}data: {json.dumps(event)}\n\n" for name, event in zip(named, events, strict=True))
    return Body((text + end).encode(), "text/event-stream")


def chat_chunk(delta, reason=None):
    choice = {"index": 0, "delta": delta, "finish_reason": reason}
    return {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": [choice]}


def chat_calls(*calls, reason="tool_calls"):
    """The chunks of a reply with these `(name, arguments)`."""
    for index, (name, arguments) in enumerate(calls):
        head = {"index": index, "id": f"call_{index}", "type": "function", "function": {"name": name, "arguments": ""}}
        yield chat_chunk({"tool_calls": [head]})
        for piece in pieces(arguments):
            yield chat_chunk({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})
    yield chat_chunk({}, reason)


def chat(text, cut=False, stream=True):
    reason, usage = "length" if cut else "stop", {"prompt_tokens": 9, "completion_tokens": 64, "total_tokens": 73}
    if not stream:
        choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": reason}
        return plain({**chat_chunk({}), "object": "chat.completion", "choices": [choice], "usage": usage})
    chunks = [chat_chunk({"role": "assistant"}), *(chat_chunk({"content": piece}) for piece in pieces(text))]
    return sse([*chunks, chat_chunk({}, reason), {**chat_chunk({}), "choices": [], "usage": usage}], "data: [DONE]\n\n")


def responses(text, cut=False, stream=True):
    status, part = "incomplete" if cut else "completed", {"type": "output_text", "text": text, "annotations": []}
    item = {"type": "message", "id": "m", "role": "assistant", "status": status, "content": [part]}
    response = {"id": "r", "object": "response", "status": status, "output": [item], "usage": {"output_tokens": 64}}
    response["incomplete_details"] = {"reason": "max_output_tokens"} if cut else None
    if not stream:
        return plain(response)
    place = {"item_id": "m", "output_index": 0, "content_index": 0}
    events = [
        {"type": "response.created", "response": {"id": "r", "object": "response", "output": []}},
        {"type": "response.output_item.added", **place, "item": {**item, "status": "in_progress", "content": []}},
        {"type": "response.content_part.added", **place, "part": {**part, "text": ""}},
        *({"type": "response.output_text.delta", **place, "delta": piece, "logprobs": []} for piece in pieces(text)),
        {"type": "response.output_item.done", **place, "item": item},
        {"type": f"response.{status}", "response": response},
    ]
    return sse([{**event, "sequence_number": number} for number, event in enumerate(events)])


def anthropic(text, cut=False, stream=True):
    stop, usage = {"stop_reason": "max_tokens" if cut else "end_turn"}, {"input_tokens": 9, "output_tokens": 64}
    message = {"id": "m", "type": "message", "role": "assistant", "model": "m", "content": [], "usage": usage}
    if not stream:
        return plain({**message, "content": [{"type": "text", "text": text}], **stop})
    deltas = [{"type": "text_delta", "text": piece} for piece in pieces(text)]
    return sse(
        [
            {"type": "message_start", "message": message},
            {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
            *({"type": "content_block_delta", "index": 0, "delta": delta} for delta in deltas),
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": stop, "usage": usage},
            {"type": "message_stop"},
        ]
    )


def gemini(text, cut=False, stream=True):
    texts = pieces(text) if stream and text else [text]
    events = [{"candidates": [{"content": {"role": "model", "parts": [{"text": text}]}}]} for text in texts]
    events[-1]["candidates"][0]["finishReason"] = "MAX_TOKENS" if cut else "STOP"
    events[-1]["usageMetadata"] = {"candidatesTokenCount": 64}
    return sse(events) if stream else plain(events[0])


def ollama(text, cut=False, stream=True):
    texts = pieces(text) if stream and text else [text]
    events = [{"model": "m", "message": {"role": "assistant", "content": text}, "done": False} for text in texts]
    events[-1].update(done=True, done_reason="length" if cut else "stop", eval_count=64)
    return Body("".join(json.dumps(event) + "\n" for event in events).encode(), "application/x-ndjson")


def bedrock(text, cut=False, stream=True):
    stop, usage = {"stopReason": "max_tokens" if cut else "end_turn"}, {"usage": {"outputTokens": 64}}
    if not stream:
        return plain({"output": {"message": {"role": "assistant", "content": [{"text": text}]}}, **stop, **usage})
    deltas = [("contentBlockDelta", {"contentBlockIndex": 0, "delta": {"text": piece}}) for piece in pieces(text)]
    return amazon_stream([("messageStart", {"role": "assistant"}), *deltas, ("messageStop", stop), ("metadata", usage)])


def amazon_stream(events):
    data = b""
    for name, payload in events:
        fields = {b":message-type": b"event", b":event-type": name.encode(), b":content-type": b"application/json"}
        headers = b"".join(bytes([len(k)]) + k + struct.pack(">BH", 7, len(v)) + v for k, v in fields.items())
        payload = json.dumps(payload).encode()
        frame = struct.pack(">II", len(headers) + len(payload) + 16, len(headers))
        frame += struct.pack(">I", zlib.crc32(frame)) + headers + payload
        data += frame + struct.pack(">I", zlib.crc32(frame))
    return Body(data, "application/vnd.amazon.eventstream")
