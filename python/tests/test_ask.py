"""Follow-ups, through the real SDKs."""

import asyncio
import base64
import functools
import json

import httpx
import pytest
import requests
import sdks
import wire
from wire import CUT, GRADE, REST, WHOLE, Grade

from json_sofar import Error, Reply, ask, ask_async, loads

INVALID = WHOLE.replace("4.5", "7")


@pytest.mark.filterwarnings("error:Pydantic serializer")
@pytest.mark.parametrize("stream", [True, False])
@pytest.mark.parametrize("sdk", sdks.FORMATS)
@pytest.mark.parametrize(
    ("way", "first", "second"),
    [("rest", (CUT, True), REST), ("correct", (INVALID, False), WHOLE), ("again", ("", True), WHOLE)],
    ids=["rest", "correct", "again"],
)
def test_each_sdk_sends_the_body_that_the_crate_made(server, sdk, stream, way, first, second):
    create, request = sdk(server.url, stream)
    body = sdks.FORMATS[sdk](*first, stream)
    if (sdk, way) == (sdks.ollama_chat, "rest"):  # Ollama takes a prefill.
        way, second = "continue", WHOLE[len(CUT.rstrip()) :]
    server.bodies = [body, sdks.FORMATS[sdk](second, False, stream)]
    report = ask(create, request, Grade)
    assert (report.content.value, [round.way for round in report.rounds]) == (GRADE, [None, way])

    # From the first body as the SDK put it on the wire, the follow-up needs no conversion.
    reply = Reply(Grade, request=server.requests[0])
    reply.push(body.data)
    reply.finish()
    expected = reply.follow_up().request
    if sdk in (sdks.google_genai, sdks.litellm_completion):  # These rewrite a type's schema in their own way.
        key = "contents" if sdk is sdks.google_genai else "messages"
        assert [turn["role"] for turn in server.requests[1][key]] == [turn["role"] for turn in expected[key]]
    else:
        assert server.requests[1] == expected


@pytest.mark.parametrize("wrap", [lambda create: create, lambda create: lambda **arguments: create(**arguments)])
def test_members_that_openai_does_not_name_go_in_extra_body(server, wrap):
    create, request = sdks.openai_chat(server.url, True)
    request.update(extra_body={"top_k": 5}, extra_headers={"x-trace": "1"}, timeout=9)
    server.bodies = [wire.chat(CUT, cut=True), wire.chat(WHOLE[len(CUT.rstrip()) :])]
    assert ask(wrap(create), request, Grade, server="vllm").content.value == GRADE
    sent = server.requests[1]
    assert (sent["continue_final_message"], sent["top_k"], sent["messages"][-1]["content"]) == (True, 5, CUT.rstrip())
    assert not sent.keys() & {"extra_body", "extra_headers", "timeout"}


def test_litellm_passes_extra_members_on(server):
    create, request = sdks.litellm_completion(server.url, True)
    server.bodies = [wire.chat(WHOLE[:50], cut=True), wire.chat(WHOLE[50:])]
    assert ask(create, {**request, "model": "hosted_vllm/qwen3"}, server="vllm").content.value == GRADE
    assert server.requests[1]["continue_final_message"] is True


def test_google_genai_gets_a_narrowed_schema_in_its_config(server):
    create, request = sdks.google_genai(server.url, True)
    config = {"system_instruction": "Be fair.", "temperature": 0, "response_schema": Grade, "max_output_tokens": 64}
    server.bodies = [wire.gemini(CUT, cut=True), wire.gemini(REST)]
    assert ask(create, {**request, "config": config}).content.value == GRADE
    first, second = server.requests
    assert (second["systemInstruction"], second["contents"][0]) == (first["systemInstruction"], first["contents"][0])
    assert second["generationConfig"].keys() >= {"temperature", "maxOutputTokens"}
    assert list(second["generationConfig"]["responseJsonSchema"]["properties"]) == ["issues", "verdict"]


def test_signatures_go_back_as_the_bytes_that_they_were(server):
    secret, needs_amount = b"\xfb\xff\x00signed", {"type": "object", "required": ["amount"]}
    signature = base64.b64encode(secret).decode()

    part = {"functionCall": {"name": "pay", "args": {}}, "thoughtSignature": signature}
    call = {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
    server.bodies = [wire.plain(call), wire.gemini("[]", stream=False)]
    create, request = sdks.google_genai(server.url, False)
    tools = [{"function_declarations": [{"name": "pay", "parameters_json_schema": needs_amount}]}]
    ask(create, {**request, "config": {"tools": tools}})
    assert base64.urlsafe_b64decode(server.requests[1]["contents"][1]["parts"][0]["thoughtSignature"]) == secret

    blocks = [
        {"reasoningContent": {"redactedContent": signature}},
        {"toolUse": {"toolUseId": "a", "name": "pay", "input": {}}},
    ]
    call = {"output": {"message": {"role": "assistant", "content": blocks}}, "stopReason": "tool_use"}
    server.bodies = [wire.plain(call), wire.bedrock("[]", stream=False)]
    create, request = sdks.boto3_converse(server.url, False)
    ask(
        create,
        {**request, "toolConfig": {"tools": [{"toolSpec": {"name": "pay", "inputSchema": {"json": needs_amount}}}]}},
    )
    assert server.requests[3]["messages"][1]["content"] == blocks


def test_the_loop_by_hand_keeps_events_rules_and_partial(server):
    create, request = sdks.openai_chat(server.url, True)
    server.bodies, ended = [wire.chat(WHOLE[:50], cut=True), wire.chat(WHOLE[50:])], []
    reply = Reply(
        Grade, request=request, server="vllm", on_event=lambda e: e.kind == "value" and ended.append(e.pointer)
    )
    rule = reply.rule({"required": ["verdict"]})
    for _ in range(3):
        for chunk in create(**request):
            reply.push(chunk)
        report = reply.finish()
        if not (follow_up := reply.follow_up()):
            break
        assert (follow_up.way, rule.decision) == ("continue", "pending")
        assert repr(follow_up).startswith("FollowUp(way='continue', reason=")
        reply.resume(follow_up)
        request = follow_up.request
        with pytest.raises(ValueError, match="has been used"):
            reply.resume(follow_up)
    assert (report.content.value, reply.partial, rule.decision) == (GRADE, json.loads(WHOLE), "accept")
    assert ended == ["/score", "/issues/0", "/issues/1", "/issues", "/verdict", ""]


@pytest.mark.parametrize(("first", "second"), [((CUT, True), REST), ((INVALID, False), WHOLE), (("{", True), WHOLE)])
def test_partial_follows_every_way(first, second):
    reply = Reply(Grade, request=sdks.openai_chat("http://127.0.0.1", True)[1])
    reply.push(wire.chat(*first).data)
    assert reply.partial is not None
    reply.finish()
    reply.resume(reply.follow_up())
    reply.push(wire.chat(second).data)
    assert (reply.finish().content.value, reply.partial) == (GRADE, json.loads(WHOLE))


def test_a_narrowed_schema_keeps_the_order_of_the_dict(server):
    schema = {"type": "object", "properties": {key: {"type": "integer"} for key in "zyxba"}, "required": [*"zyxba"]}
    request = {"model": "gpt-4o", "messages": sdks.MESSAGES, "response_format": {"json_schema": {"schema": schema}}}
    server.bodies = [wire.chat('{"z": 1, "y', cut=True), wire.chat('{"y": 2, "x": 3, "b": 4, "a": 5}')]
    report = ask(lambda **body: httpx.post(server.url, json=body), request, server="openai")
    narrowed = server.requests[1]["response_format"]["json_schema"]["schema"]
    assert (list(narrowed["properties"]), list(report.content.value)) == ([*"yxba"], [*"zyxba"])


def test_every_form_of_response(server):
    completions = sdks.openai_client(server.url).chat.completions
    _, request = sdks.openai_chat(server.url, True)
    for create in [
        lambda **body: httpx.stream("POST", server.url, json=body),
        lambda **body: requests.post(server.url, json=body, stream=True),
        lambda **body: httpx.post(server.url, json=body).content,
        completions.with_raw_response.create,
        completions.with_streaming_response.create,
    ]:
        server.bodies = [wire.chat(CUT, cut=True), wire.chat(REST)]
        assert ask(create, request, Grade).content.value == GRADE


def test_invoke_model_gets_its_body_as_text(server):
    body = {"anthropic_version": "bedrock-2023-05-31", "max_tokens": 64, "messages": sdks.MESSAGES}
    server.bodies = [wire.anthropic(INVALID, stream=False), wire.anthropic(WHOLE, stream=False)]
    report = ask(sdks.bedrock_client(server.url).invoke_model, {"modelId": "m", "body": json.dumps(body)}, Grade)
    assert (report.content.value, len(server.requests[1]["messages"])) == (GRADE, 3)


def test_ask_async(server):
    import anthropic
    import litellm
    import ollama
    import openai
    from google import genai

    async def run():
        keys = {"base_url": server.url, "api_key": "none"}
        chat, gemini = (
            openai.AsyncOpenAI(**keys).chat.completions,
            genai.Client(api_key="none", http_options={"base_url": server.url}),
        )
        http = httpx.AsyncClient()
        for create, sdk, stream in [
            (chat.create, sdks.openai_chat, True),
            (chat.create, sdks.openai_chat, False),
            (chat.with_streaming_response.create, sdks.openai_chat, True),
            (anthropic.AsyncAnthropic(**keys).messages.create, sdks.anthropic_messages, True),
            (gemini.aio.models.generate_content_stream, sdks.google_genai, True),
            (ollama.AsyncClient(server.url).chat, sdks.ollama_chat, True),
            (litellm.acompletion, sdks.litellm_completion, True),
            (lambda **body: http.post(server.url, json=body), sdks.openai_chat, True),
            (lambda **body: http.stream("POST", server.url, json=body), sdks.openai_chat, True),
        ]:
            server.bodies = [sdks.FORMATS[sdk](INVALID, False, stream), sdks.FORMATS[sdk](WHOLE, False, stream)]
            report = await ask_async(create, sdk(server.url, stream)[1], Grade)
            assert (report.content.value, len(report.rounds)) == (GRADE, 2)
        await gemini.aio.aclose()
        with pytest.raises(TypeError, match="ask_async"):
            ask(chat.create, sdks.openai_chat(server.url, True)[1])

    asyncio.run(run())


@pytest.mark.parametrize(
    "sdk", [sdks.openai_chat, sdks.anthropic_messages, sdks.google_genai, sdks.ollama_chat, sdks.boto3_converse]
)
def test_a_broken_connection_is_a_dropped_reply(server, sdk):
    broken = sdks.FORMATS[sdk](WHOLE)
    broken.data, broken.lost = broken.data[: len(broken.data) // 2], 99
    server.bodies = [broken]
    report = ask(*sdk(server.url, True), Grade, rounds=1)
    assert (report.outcome, report.cause, report.content.completion.get("/score")) == ("cut", "dropped", 4.5)


def test_an_error_event_ends_in_a_report(server):
    server.bodies = [wire.sse([wire.chat_chunk({"content": CUT}), {"error": {"message": "Overloaded"}}])]
    report = ask(*sdks.openai_chat(server.url, True), Grade)
    assert (report.cause, report.content.completion.get("/score")) == ("provider-error", 4.5)
    assert "Overloaded" in report.message


def test_a_cut_that_the_sdk_raises_for_is_followed_up(server):
    completions = sdks.openai_client(server.url).chat.completions
    request = {"model": "gpt-4o", "messages": sdks.MESSAGES, "response_format": Grade}
    for create, stream in (completions.parse, False), (completions.stream, True):
        server.bodies = [wire.chat(CUT, True, stream), wire.chat(REST, False, stream)]
        assert ask(create, request).content.value == GRADE
    server.bodies = [wire.sse([wire.chat_chunk({"content": CUT})]), wire.chat(REST)]
    report = ask(*sdks.litellm_completion(server.url, True))
    assert (report.rounds[0].cause, report.content.value) == ("dropped", GRADE)


def test_other_exceptions_are_passed_on_with_what_had_arrived(server):
    import openai

    run = functools.partial(ask, *sdks.openai_chat(server.url, True), Grade)
    server.bodies = [wire.chat(CUT, cut=True), wire.Body(b"{}", status=429), wire.chat(WHOLE)]
    with pytest.raises(openai.RateLimitError) as raised:
        run()
    assert raised.value.json_sofar_report.content.completion.get("/score") == 4.5
    with pytest.raises(Error, match="no JSON"):
        run(on_event=lambda event: loads("prose"))


def test_a_connection_that_never_opens_is_no_dropped_reply():
    def create(**request):  # As with ollama and google-genai, nothing is sent until the first chunk is asked for.
        raise httpx.ConnectError("refused")
        yield

    with pytest.raises(httpx.ConnectError):
        ask(create, {"messages": sdks.MESSAGES})


def test_a_model_in_a_loop_is_hung_up_on_and_rounds_are_bounded():
    sent, closed = [], []

    def create(**request):
        sent.append(request)
        try:
            yield wire.chat_chunk({"content": "{"})
            while True:
                yield wire.chat_chunk({"content": " " * 999})
        finally:
            closed.append(True)

    assert ask(create, {"messages": sdks.MESSAGES}, Grade, rounds=2).cause == "looping"
    assert len(sent) == len(closed) == 2


def test_a_tool_turn_has_a_result_for_each_call_that_is_not_whole():
    reply = Reply(request={"messages": sdks.MESSAGES, "tools": [{"type": "function", "function": {"name": "pay"}}]})
    for chunk in wire.chat_calls(("pay", '{"amount": 5}'), ("pay", '{"amount": 5'), reason="length"):
        reply.push(chunk)
    reply.finish()
    turn = reply.tool_turn()
    assert reply.follow_up() is None
    assert [call["function"]["arguments"] for call in turn.messages[0]["tool_calls"]] == ['{"amount":5}', "{}"]
    assert (turn.results[0], turn.results[1]["tool_call_id"]) == (None, "call_1")
    with pytest.raises(ValueError, match="request="):
        Reply().follow_up()
