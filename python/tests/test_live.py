"""Against a real llama.cpp server, whose address is in JSON_SOFAR_LIVE_URL, such as http://127.0.0.1:8080."""

import os
from typing import Literal

import pytest
import sdks
from pydantic import BaseModel, Field

from json_sofar import Reply, ask

URL = os.environ.get("JSON_SOFAR_LIVE_URL")

pytestmark = pytest.mark.skipif(not URL, reason="JSON_SOFAR_LIVE_URL is not set")


class Verdict(BaseModel, extra="forbid"):
    score: int = Field(ge=1, le=5)
    reason: str = Field(max_length=40)
    verdict: Literal["pass", "fail"]


REQUEST = {
    "model": "any",
    "messages": [{"role": "user", "content": "Grade this as JSON: 2 + 2 = 5"}],
    "response_format": {"type": "json_schema", "json_schema": {"name": "v", "schema": Verdict.model_json_schema()}},
    "temperature": 0,
}


def test_a_cut_is_diagnosed():
    request = {**REQUEST, "max_tokens": 14, "stream": True, "stream_options": {"include_usage": True}}
    reply = Reply(Verdict, request=request)
    for chunk in sdks.openai_client(f"{URL}/v1").chat.completions.create(**request):
        reply.push(chunk)
    report = reply.finish()
    assert (report.outcome, report.cause, reply.server) == ("cut", "token-limit", "llama.cpp")
    assert report.content.completion.get("/score") == reply.partial["score"]


@pytest.mark.parametrize("cut", [{"max_tokens": 14, "stream": True}, {"max_tokens": 80, "stop": ["}"]}])
def test_a_cut_is_followed_up_to_a_whole_answer(cut):
    report = ask(sdks.openai_client(f"{URL}/v1").chat.completions.create, {**REQUEST, **cut}, Verdict, rounds=5)
    assert isinstance(report.content.value, Verdict)
    assert report.rounds[0].outcome == "cut"
