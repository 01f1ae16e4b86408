import json
import multiprocessing
import pickle

import pytest
import wire
from pydantic import BaseModel
from wire import CUT, GRADE, WHOLE, Grade

from json_sofar import Error, Parser, Reply, Round, Schema, check_request, loads


class Pay(BaseModel):
    amount: int
    to: str


def report_of(body, schema=Grade, **options):
    reply = Reply(schema, **options)
    reply.push(body)
    return reply.finish()


def test_a_cut_reply_has_no_value_and_the_error_says_why():
    report = report_of(wire.chat(CUT, cut=True).data, request={"messages": [], "max_tokens": 4096})
    assert (report.outcome, report.cause, report.dialect) == ("cut", "hidden-limit", "openai-chat")
    assert (report.finish_reason, report.output_tokens, report.tokens_asked) == ("length", 64, 4096)
    with pytest.raises(Error, match="4096") as raised:
        _ = report.content.value
    assert (raised.value.kind, raised.value.cause) == ("cut", "hidden-limit")
    assert report.rounds == [Round(None, "cut", "hidden-limit", 64)]
    assert report.content.marks[-1].kind == "invented"
    assert report.to_dict()["content"]["value"] == report.content.completion.value


def test_an_invalid_part_lists_its_violations_and_keeps_what_came_first():
    report = report_of(wire.chat('{"score": 4, "issues": [[]], "verdict": "maybe"}').data)
    assert [error.pointer for error in report.content.violations] == ["/issues/0", "/verdict"]
    assert (report.outcome, report.model, report.content.salvage.get("/score")) == ("invalid", "m", 4)


def test_a_number_that_json_lacks_matters_only_in_a_value():
    chunk = {**wire.chat_chunk({"content": '["NaN"]'}, "stop"), "logprobs": [float("-inf"), float("nan")]}
    assert report_of(chunk, None).content.value == ["NaN"]
    call = {"function": {"name": "pay", "arguments": {"amount": float("inf")}}}
    assert (
        report_of({"message": {"tool_calls": [call]}, "done": True, "done_reason": "stop"}, None).outcome == "invalid"
    )


def test_a_providers_error_is_in_the_exception():
    report = report_of('{"error": {"message": "Rate limit reached", "type": "requests"}}')
    with pytest.raises(Error, match="Rate limit reached") as raised:
        _ = report.content.value
    assert (report.outcome, raised.value.cause) == ("failed", "provider-error")


def test_an_unreadable_body_raises_and_what_came_before_stays():
    reply = Reply(Grade)
    with pytest.raises(Error) as raised:
        reply.push(wire.sse([wire.chat_chunk({"content": CUT})], "data: {broken}\n\n").data)
    report = reply.finish()
    assert (raised.value.kind, report.error.kind) == ("wire", "wire")
    assert reply.partial["score"] == report.content.completion.get("/score") == 4.5


def test_calls_stream_and_only_whole_ones_have_a_value():
    events, seen = [], []
    reply = Reply(tools={"pay": Pay}, on_event=events.append)
    small, other = reply.call_rule("pay", {"properties": {"amount": {"maximum": 9}}}), reply.call_rule("ask", {})
    for chunk in wire.chat_calls(
        ("pay", '{"amount": 5, "to": "Ann"}'), ("pay", '{"amount": 50, "to": "B'), reason="length"
    ):
        reply.push(chunk)
        seen.append([json.dumps(call.partial) for call in reply.calls])
    assert ['{"amount": 5}'] in seen
    first, second = reply.calls
    assert (second.id, second.name, second.partial) == ("call_1", "pay", {"amount": 50, "to": "B"})
    assert (first.decision(small), second.decision(small), second.decision(other)) == ("accept", "reject", None)
    assert second.complete().validate() == Pay(amount=50, to="B")
    assert (events[-1].call, events[-1].tool, events[-1].value) == (1, "pay", "B")

    report = reply.finish()
    assert report.parts == report.calls
    assert report.calls[0].value == Pay(amount=5, to="Ann")
    with pytest.raises(Error):
        _ = report.calls[1].value


def test_options_reach_the_crate():
    assert report_of(WHOLE, source="text").content.value == GRADE
    assert report_of(wire.chat(CUT, cut=True).data, max_tokens=999).cause == "hidden-limit"
    assert report_of(wire.chat(WHOLE[:-1]).data, stop="}").cause == "stop-sequence"
    assert report_of(wire.chat(WHOLE[:-1]).data, stop=["x", "}"]).cause == "stop-sequence"
    assert report_of(wire.chat("Sure: " + WHOLE).data, strict=True).outcome != "complete"
    choices = [{"index": n, "message": {"content": f"[{n}]"}, "finish_reason": "stop"} for n in range(2)]
    assert report_of({"choices": choices}, None, choice=1).content.value == [1]
    written = wire.chat('<tool_call>{"name": "pay", "arguments": {"amount": 5, "to": "Ann"}}</tool_call>').data
    assert report_of(written, None, tools={"pay": Pay}).outcome == "invalid"
    assert report_of(written, None, tools={"pay": Pay}, text_calls=True).calls[0].value == Pay(amount=5, to="Ann")
    assert Reply(server="vllm").server == "vllm"
    with pytest.raises(TypeError, match="goes in the request"):
        Reply(tools=[{"name": "pay"}])


def test_check_request():
    request = {"model": "gpt-4o", "messages": [], "stop": ["}"], "max_completion_tokens": 2}
    assert [finding.kind for finding in check_request(request)] == ["stop-sequence"]
    assert [finding.kind for finding in check_request(request, Grade)] == ["stop-sequence", "limit-too-small"]
    assert check_request(json.dumps(request).encode()) == check_request(request)
    assert "Remove it" in str(check_request(request)[0])


def test_every_repr_shows_what_matters():
    reply = Reply(Grade)
    rule, call_rule = reply.rule({}), reply.call_rule("pay", {})
    reply.push(wire.sse([wire.chat_chunk({"content": '{"score": 4,'}), *wire.chat_calls(("pay", '{"to": "\x1b'))]).data)
    report = reply.finish()
    for value, shows in [
        (Schema(list[int]), "Schema(list[int])"),
        (Schema({"type": "array"}), "Schema({'type': 'array'})"),
        (Parser(), "Parser(None, partial=None)"),
        (reply, "Reply(Schema(Grade), partial={'score': 4})"),
        (reply.calls[0], "Call(name='pay', id='call_0', partial={'to': '\\x1b'})"),
        (rule, "Rule(decision="),
        (call_rule, "CallRule(tool='pay')"),
        (report, "Report(outcome='cut', cause="),
        (report.calls[0], "PartReport(name='pay', id='call_0', outcome='cut', text="),
        (report.calls[0].completion, "Completion({'to': '\\x1b'}, marks={'': 'cut', '/to': 'cut'})"),
        (report.content.error, "kind='cut'"),
    ]:
        assert shows in repr(value)


def test_schemas_and_errors_pickle():
    for schema in (
        Schema(Grade),
        Schema({"maxItems": 1}),
        Schema({"$ref": "urn:a"}, resources={"urn:a": {"maxItems": 1}}),
    ):
        copy = pickle.loads(pickle.dumps(schema))
        assert copy in {schema}
        assert loads(WHOLE, copy) == loads(WHOLE, schema)
        with pytest.raises(Error) as raised:
            loads("[1, 2]", copy)
        error = pickle.loads(pickle.dumps(raised.value))
        assert (str(error), vars(error)) == (str(raised.value), vars(raised.value))


def test_reports_come_back_from_other_processes():
    jobs = [(wire.chat(WHOLE).data, Schema(Grade)), (wire.chat(CUT, cut=True).data, Grade)]
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        whole, cut = pool.starmap(report_of, jobs)
    assert whole.content.value == GRADE
    assert cut == report_of(*jobs[1]) == pickle.loads(pickle.dumps(cut, protocol=0))
    assert cut.content.completion != whole.content.completion
    assert (cut.content.completion.get("/score"), cut.content.completion.get("/verdict", None)) == (4.5, None)
    for refused in cut.content.completion.validate, lambda: cut.content.value:
        with pytest.raises(Error):
            refused()
