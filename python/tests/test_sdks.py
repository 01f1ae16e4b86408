"""The objects of the real SDKs, which talk to a mock provider on loopback."""

import base64
import json
import os
import re
from pathlib import Path

import httpx
import pytest
import requests
import sdks
import wire
from wire import CUT, GRADE, WHOLE, Grade

from json_sofar import Error, Reply

RECORDINGS = Path(os.environ.get("JSON_SOFAR_RECORDINGS", Path(__file__).parents[3] / "shared/recordings"))


def read(chunks, *arguments, **options):
    reply = Reply(*arguments, **options)
    for chunk in chunks:
        reply.push(chunk)
    return reply.finish()


@pytest.mark.filterwarnings("error:Pydantic serializer")
@pytest.mark.parametrize("stream", [True, False])
@pytest.mark.parametrize("sdk", sdks.FORMATS)
def test_a_whole_reply_and_a_cut_one(server, sdk, stream):
    create, request = sdk(server.url, stream)
    server.bodies = [sdks.FORMATS[sdk](WHOLE, False, stream), sdks.FORMATS[sdk](CUT, True, stream)]

    whole = read(sdks.chunks(create(**request), stream), Grade, request=request)
    assert (whole.outcome, whole.content.value) == ("complete", GRADE)

    cut = read(sdks.chunks(create(**request), stream), Grade, request=request)
    assert (cut.outcome, cut.cause, cut.tokens_asked, cut.output_tokens) == ("cut", "token-limit", 64, 64)
    assert cut.content.completion.get("/score") == 4.5


@pytest.mark.parametrize("sdk", [sdk for sdk in sdks.FORMATS if sdk is not sdks.boto3_converse])
def test_the_schema_is_found_in_the_arguments(server, sdk):
    _, request = sdk(server.url, True)
    report = read([sdks.FORMATS[sdk](WHOLE.replace("4.5", "7")).data], request=request)
    assert (report.outcome, report.content.error.pointer) == ("invalid", "/score")


def test_a_type_in_the_request_gives_its_instances():
    assert read([wire.chat(WHOLE).data], request={"messages": [], "response_format": Grade}).content.value == GRADE


def test_the_stream_helpers(server):
    server.bodies = [wire.chat(WHOLE), wire.responses(WHOLE), wire.anthropic(WHOLE)]
    openai, anthropic = sdks.openai_client(server.url), sdks.anthropic_client(server.url)
    for method, request in [
        (openai.chat.completions.stream, {"messages": sdks.MESSAGES, "response_format": Grade}),
        (openai.responses.stream, {"input": "Grade it.", "text_format": Grade}),
        (anthropic.messages.stream, {"messages": sdks.MESSAGES, "max_tokens": 99, "output_format": Grade}),
    ]:
        with method(model="m", **request) as stream:
            report = read(stream, request=request)
        assert (report.outcome, report.content.value) == ("complete", GRADE)


def test_the_finish_reason_that_litellm_replaces_counts(server):
    create, request = sdks.litellm_completion(server.url, False)
    server.bodies = [wire.Body(wire.chat(WHOLE, stream=False).data.replace(b'"stop"', b'"out_of_memory"'))]
    report = read([create(**request)], Grade)
    assert (report.outcome, report.cause) == ("cut", "provider-error")


def test_a_surrogate_pair_may_be_split_between_chunks(server):
    create, request = sdks.openai_chat(server.url, True)
    chunks = [wire.chat_chunk({"content": '["\ud83e'}), wire.chat_chunk({"content": '\udd14"]'}, "stop")]
    server.bodies = [wire.sse(chunks)]
    assert read(create(**request)).content.value == ["\N{THINKING FACE}"]


def test_a_message_that_the_sdk_put_together_from_half_a_stream_is_not_complete(server):
    data = wire.anthropic(WHOLE).data
    server.bodies = [wire.Body(data[: data.index(b"event: content_block_stop")], "text/event-stream")]
    with sdks.anthropic_client(server.url).messages.stream(model="m", messages=sdks.MESSAGES, max_tokens=99) as stream:
        assert read([stream.get_final_message()], Grade).cause == "dropped"


def test_invoke_model(server):
    lines = wire.anthropic(CUT, cut=True).data.splitlines()
    events = [{"bytes": base64.b64encode(line[6:]).decode()} for line in lines if line.startswith(b"data: ")]
    server.bodies = [wire.amazon_stream([("chunk", event) for event in events])]
    request = {"modelId": "m", "body": json.dumps({"max_tokens": 4096, "messages": sdks.MESSAGES})}
    response = sdks.bedrock_client(server.url).invoke_model_with_response_stream(**request)
    report = read(response["body"], Grade, request=request)
    assert (report.cause, report.content.text) == ("hidden-limit", CUT)


def test_the_bytes_of_httpx_and_requests(server):
    server.bodies = [wire.chat(WHOLE), wire.bedrock(WHOLE)]
    with httpx.stream("POST", server.url, json={}) as response:
        assert read(response.iter_bytes(7), Grade).content.value == GRADE
    with requests.post(server.url, json={}, stream=True) as response:
        assert read(response.iter_content(7), Grade).content.value == GRADE


def test_a_function_as_a_tool_has_its_arguments_checked():
    def pay(amount: int, to: str = "me") -> None: ...

    def outcome(arguments):
        call = {"function": {"name": "pay", "arguments": arguments}}
        chunk = {"message": {"tool_calls": [call]}, "done": True, "done_reason": "stop"}
        return read([chunk], request={"model": "m", "messages": [], "tools": [pay]}).outcome

    assert (outcome({"amount": 5}), outcome({"to": "you"})) == ("complete", "invalid")


def test_what_is_never_sent_is_passed_over():
    import openai

    request = {"messages": [], "max_tokens": openai.omit, "stop": openai.NOT_GIVEN, "timeout": httpx.Timeout(3)}
    assert read([wire.chat(CUT, cut=True).data], request={**request, "extra_body": {"n_predict": 9}}).tokens_asked == 9


def test_a_generator_in_the_request_is_not_used_up():
    messages = iter(sdks.MESSAGES)
    with pytest.raises(TypeError, match="make it a list"):
        Reply(request={"messages": messages})
    assert list(messages) == sdks.MESSAGES


def test_a_whole_stream_is_no_chunk(server):
    server.bodies = [wire.chat(WHOLE), wire.bedrock(WHOLE)]
    for sdk in sdks.openai_chat, sdks.boto3_converse:
        create, request = sdk(server.url, True)
        with pytest.raises(TypeError, match="Stream"):
            Reply().push(create(**request))


SENDERS = {
    "openai-chat": sdks.openai_chat,
    "openai-responses": sdks.openai_responses,
    "anthropic": sdks.anthropic_messages,
    "gemini": sdks.google_genai,
    "ollama": sdks.ollama_chat,
    "bedrock": sdks.boto3_converse,
}
STREAMS = {".sse": "text/event-stream", ".ndjson": "application/x-ndjson", ".bin": "application/vnd.amazon.eventstream"}


def essence(report):
    parts = [report.content, *report.calls]
    values = [(part.name, part.outcome, part.completion and part.completion.value) for part in parts]
    return report.outcome, report.cause, report.content.text, values


def recordings(dialect):
    """Each recording of a reply in this dialect: its case, its body, and the report on its bytes."""
    for line in (RECORDINGS / "cases.jsonl").read_text().splitlines():
        case = json.loads(line)
        path = RECORDINGS / case["file"]
        if path.parent.name != dialect:
            continue
        body = wire.Body(path.read_bytes(), STREAMS.get(path.suffix, "application/json"))
        try:
            report = read([body.data], request=case.get("request"))
        except Error:
            continue
        # Bedrock also wraps other dialects, and Gemini also streams as one array. These methods read neither.
        if report.cause != "provider-error" and report.dialect == dialect and not body.data.startswith(b"["):
            yield case, body, report


@pytest.mark.skipif(not RECORDINGS.exists(), reason="there is no folder of recordings")
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("dialect", "sdk"), [*SENDERS.items(), ("openai-chat", sdks.litellm_completion)])
def test_recordings_read_the_same_through_an_sdk_as_from_their_bytes(server, dialect, sdk):
    cases, compared, differences = list(recordings(dialect)), 0, {}
    for case, body, expected in cases:
        stream, server.bodies = body.content_type != "application/json", [body]
        create, request = sdk(server.url, stream)
        if dialect == "ollama" and b'"response"' in body.data:
            create, request = sdks.ollama_client(server.url).generate, {"model": "m", "stream": stream}
        # The openai SDK keeps `[DONE]` to itself, so without a finish reason the stream must count as dropped.
        if stream and expected.finish_reason is None and sdk is sdks.openai_chat:
            expected = read([body.data.replace(b"data: [DONE]", b"")], request=case.get("request"))
        # litellm itself loses a streamed refusal, and content that comes as a list of parts.
        if sdk is sdks.litellm_completion and (expected.cause == "refused" or re.search(rb'"content": ?\[', body.data)):
            continue
        try:
            chunks = list(sdks.chunks(create(**request), stream))
        except Exception:  # The SDK refuses it, so nothing of it would reach a reply.
            continue
        report = read(chunks, request=case.get("request"))
        compared += 1
        if essence(report) != essence(expected):
            differences[case["id"]] = essence(report), essence(expected)
    assert differences == {}
    assert compared > len(cases) * 0.8
