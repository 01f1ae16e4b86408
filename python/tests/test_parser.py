import asyncio
import contextlib
import dataclasses
import datetime
import decimal
import enum
import ipaddress
import json
import pathlib
import random
import typing
from typing import Annotated, Literal

import pydantic
import pytest
from wire import CUT, GRADE, WHOLE, Grade, pieces

from json_sofar import Error, Event, Mark, Note, Parser, Schema, loads


@dataclasses.dataclass
class Issue:
    severity: int
    day: datetime.date | None = None


class Tree(typing.TypedDict):
    name: str
    children: "list[Tree]"


class Labels(typing.TypedDict, total=False):
    topic: str
    tree: Tree | None


class Colour(enum.Enum):
    RED = "red"


@pytest.mark.parametrize(
    ("schema", "text", "value", "refused"),
    [
        (Grade, f"Sure!\n```json\n{WHOLE}\n```", GRADE, WHOLE.replace("4.5", "6")),
        (Issue, '{"severity": 2, "day": "2024-02-29"}', Issue(2, datetime.date(2024, 2, 29)), "{}"),
        (list[Issue], '[{"severity": 2}]', [Issue(2)], '[{"severity": 2.5}]'),
        (Tree, '{"name": "a", "children": []}', {"name": "a", "children": []}, '{"name": "a", "children": [{}]}'),
        (list[Labels], '[{}, {"tree": null}]', [{}, {"tree": None}], '[{"tree": {}}]'),
        (Grade | Issue, '{"severity": 1}', Issue(1), '{"score": 1}'),
        (Annotated[int, pydantic.Field(lt=3), []], "2", 2, "3"),
        (Literal["yes", "no"], '"no"', "no", '"maybe"'),
        (pydantic.TypeAdapter(list[Issue]), '[{"severity": 2}]', [Issue(2)], "[{}]"),
        (dict[str, pydantic.StrictInt], '{"a": 4}', {"a": 4}, '{"a": "4"}'),
        (pydantic.NaiveDatetime, '"2024-02-29T09:00:00"', datetime.datetime(2024, 2, 29, 9), '"yesterday"'),
        (datetime.time, '"09:00:00"', datetime.time(9), '"noon"'),
        (datetime.timedelta, '"-PT1H1.5S"', -datetime.timedelta(seconds=3601.5), '"an hour"'),
        (pydantic.AnyUrl, '"https://a.example/Köln"', pydantic.AnyUrl("https://a.example/Köln"), '"Köln"'),
        (Colour, '"red"', Colour.RED, '"blue"'),
        ({"items": {"enum": [Colour.RED]}}, '["red"]', ["red"], '["blue"]'),
        ({"type": "object", "required": ["a"]}, "{'a': None,}", {"a": None}, '{"b": 1}'),
        (Schema({"format": "date", "type": "string"}, formats=False), '"soon"', "soon", "[]"),
        (Schema({"$ref": "urn:list"}, resources={"urn:list": {"maxItems": 1}}), "[1]", [1], "[1, 2]"),
    ],
)
def test_each_kind_of_schema_checks_and_gives_its_type(schema, text, value, refused):
    assert loads(text, schema) == value
    with pytest.raises(Error) as raised:
        loads(refused, schema)
    assert raised.value.kind == "violation"


def test_a_type_is_compiled_once():
    compilations = []

    class Counted(pydantic.BaseModel):
        model_config = {"json_schema_extra": lambda schema: compilations.append(schema)}

    for _ in range(3):
        Parser(Counted)
    assert len(compilations) == 1


def test_unions_in_another_order_are_not_confused():
    first, second = (pydantic.create_model(name, x=int) for name in "AB")
    assert [type(loads('{"x": 1}', union)) for union in (first | second, second | first)] == [first, second]


def test_only_a_strict_type_turns_coercion_off():
    class Lax(pydantic.BaseModel):
        count: int
        price: decimal.Decimal | None = None
        host: ipaddress.IPv4Address | None = None
        path: pathlib.Path | None = None
        options: dict[str, bool] = {"strict": True}

    class Strict(Lax, strict=True): ...

    assert loads('{"count": "4"}', Lax).count == loads('{"count": "4"}', Strict, coerce=True).count == 4
    with pytest.raises(Error):
        loads('{"count": "4"}', Strict)


@pytest.mark.parametrize(
    ("text", "pointer"), [('{"price": "12', "/price"), ('{"hosts": ["10.0.0.1', "/hosts/0"), ('{"count": 12', "/count")]
)
def test_a_type_makes_nothing_of_a_value_that_was_cut(text, pointer):
    class Order(pydantic.BaseModel):
        price: decimal.Decimal = decimal.Decimal(0)
        hosts: list[ipaddress.IPv4Address] = []
        count: int = 0

    parser = Parser(Order)
    parser.push(text)
    with pytest.raises(Error) as raised:
        parser.complete().validate()
    assert (raised.value.kind, raised.value.pointer) == ("unfinished", pointer)


def test_a_dict_that_changes_is_compiled_anew():
    schema = {"const": 1}
    assert loads("1", schema) == 1
    schema["const"] = True
    with pytest.raises(Error):
        loads("1", schema)


def test_a_schema_keeps_the_order_of_its_members():
    source = {"type": "object", "properties": {"why": {}, "score": {}, "advice": {}}}
    assert json.dumps(Schema(source).json_schema) == json.dumps(source)


def test_a_validator_of_the_model_raises_our_error():
    class Even(pydantic.BaseModel):
        numbers: list[Annotated[int, pydantic.AfterValidator(lambda n: n if n % 2 == 0 else int("odd\n"))]]

    with pytest.raises(Error) as raised:
        loads('{"numbers": [2, 3]}', Even)
    assert (raised.value.kind, raised.value.pointer) == ("wrong-type", "/numbers/1")
    assert isinstance(raised.value.__cause__, pydantic.ValidationError)


def test_an_error_has_its_fields():
    with pytest.raises(Error, match=r"^/score: .*line 2") as raised:
        Parser(Grade).push('{\n"score": 7,')
    error = raised.value
    assert (error.kind, error.pointer, error.keyword, error.found) == ("violation", "/score", "maximum", "7")
    assert (error.offset, error.line, error.column, error.schema_location) == (11, 2, 10, "#/properties/score/maximum")
    assert isinstance(error, ValueError)


def test_numbers_are_those_of_json_loads():
    text = "[0, -0, -0.0, 4.0, 1e2, 0.1, 9007199254740993, -9223372036854775809, 1" + "0" * 300 + "]"
    parser = Parser(on_event=lambda event: None)
    parser.push(text)
    assert repr(parser.partial) == repr(parser.finish()) == repr(json.loads(text))


def test_partial_is_updated_in_place_and_holds_a_number_back():
    parser = Parser(Grade)
    assert parser.partial is None
    parser.push('{"issues": ["a", "b')
    partial, issues = parser.partial, parser.partial["issues"]
    parser.push('c"], "score": 4')
    assert partial == {"issues": ["a", "bc"]}
    parser.push(".5,")
    assert partial == {"issues": ["a", "bc"], "score": 4.5}
    assert parser.partial is partial and partial["issues"] is issues
    assert parser.missing == ["/verdict"]


def random_value(generator, depth=0):
    kind = generator.randrange(0 if depth else 5, 8 if depth < 4 else 6)
    if kind >= 6:
        items = [random_value(generator, depth + 1) for _ in range(generator.randrange(4))]
        return items if kind == 6 else {generator.choice(["a", "b", "é/~", ""]): item for item in items}
    return [None, True, -3, 2.5, "4", 'é"\n😀' * generator.choice([0, 1, 90])][kind]


def rough_texts():
    generator = random.Random(1)
    slips = ["", "", ",", "}", "]", '"', " see [1] ", "\n</think>\n", '"a": 1, "a": 1,', "'", "\n{", "/", "null"]
    for _ in range(400):
        text = json.dumps(random_value(generator), ensure_ascii=False)
        place = generator.randrange(len(text) + 1)
        text = text[:place] + generator.choice(slips) + text[place:]
        yield generator.choice(["", "", "So {x} [2] ", '{"a": "draft"}\n']) + text + generator.choice(["", "\n" + text])
    yield '{"a": {"b": [1, "x"]}, "c": 2, "a": {"b": [1, "x"]}, "d": 3}'
    yield '{"a": "text", "a": "text", "a": "other"}'
    yield '({"a": 1, "b": [.5, None]}, 2) {{"a": "7", "b": null}}'
    yield '[{"a": 1, "b": "[{\\"c\\": \\"text\\"}, 2]"}]'
    yield '{"answer": {"a": "4", "b": "[1, \\"2\\"]"}}'


NUMBERS = {"type": "object", "properties": {"a": {"type": "integer"}, "b": {"type": "array"}}, "required": ["a"]}


def push_all(parser, chunks):
    for chunk in chunks:
        with contextlib.suppress(Error):
            parser.push(chunk)


@pytest.mark.parametrize("options", [{}, {"pick": "last"}, {"pick": "first"}, {"pick": "all"}, {"keep_going": True}])
@pytest.mark.parametrize("schema", [None, NUMBERS])
def test_partial_kept_up_by_events_is_what_a_first_look_gives(schema, options):
    for number, text in enumerate(rough_texts()):
        chunks = pieces(text.encode(), 1 + len(text) // 25)
        watched = Parser(schema, on_event=(lambda event: None) if number % 2 else None, **options)
        for count, chunk in enumerate(chunks, 1):
            fresh = Parser(schema, **options)
            push_all(watched, [chunk])
            push_all(fresh, chunks[:count])
            if count > number % 5:
                assert repr(watched.partial) == repr(fresh.partial), b"".join(chunks[:count])


def test_events_tell_of_each_step():
    events = []
    parser = Parser(on_event=events.append)
    push_all(parser, ['{"a/b": ["x', 'y", 2,', "]}"])
    assert [(event.kind, event.path, event.value) for event in events] == [
        ("begin", (), {}),
        ("begin", ("a/b",), []),
        ("begin", ("a/b", 0), ""),
        ("text", ("a/b", 0), "x"),
        ("text", ("a/b", 0), "y"),
        ("value", ("a/b", 0), "xy"),
        ("value", ("a/b", 1), 2),
        ("note", ("a/b",), parser.notes[0]),
        ("value", ("a/b",), ["xy", 2]),
        ("value", (), {"a/b": ["xy", 2]}),
    ]
    assert events[6] == Event("value", ("a/b", 1), 2, "/a~1b/1", None, None)
    assert parser.notes == [Note("trailing-comma", "/a~1b", parser.notes[0].offset)]


def test_prose_and_reasoning_have_events():
    texts = {"prose": "", "reasoning": ""}
    parser = Parser(
        on_event=lambda event: event.kind in texts and texts.update({event.kind: texts[event.kind] + event.value})
    )
    push_all(parser, pieces('<think>Hm, 4.</think>Here: {"score": 4} Bye.'))
    assert (parser.finish(), texts) == ({"score": 4}, {"prose": "Here:  Bye.", "reasoning": "Hm, 4."})


def test_a_long_string_grows_to_its_end():
    parser, text = Parser(), "é" + "x" * 20_000
    for chunk in pieces(json.dumps({"list": [text], "member": text}), 999):
        parser.push(chunk)
        partial = parser.partial
    assert partial == {"list": [text], "member": text}


def test_a_restart_and_the_end_have_events():
    events = []
    parser = Parser(on_event=events.append, pick="last")
    parser.push('{"a": 1}\n{"a": 2}')
    assert "restart" in [event.kind for event in events]
    assert parser.partial == {"a": 2}

    parser = Parser(on_event=events.append)
    parser.push("42")
    assert (parser.finish(), events[-1].value) == (42, 42)


def test_a_completion_marks_and_refuses_what_is_not_the_models():
    parser = Parser(Grade)
    parser.push(CUT)
    completion = parser.complete()
    assert completion.value == {"score": 4.5, "issues": ["The date is wrong", "It cites "], "verdict": "fail"}
    assert completion.marks == [
        Mark("cut", ""),
        Mark("cut", "/issues"),
        Mark("cut", "/issues/1"),
        Mark("invented", "/verdict"),
    ]
    assert (completion.get("/issues/0"), completion.get("/verdict", None)) == ("The date is wrong", None)
    assert completion.validate(filled=True) == Grade(**completion.value)
    for refused, kind in [
        (lambda: completion.get("/issues"), "unfinished"),
        (lambda: completion.get("score", None), "absent"),
        (completion.validate, "absent"),
        (parser.finish, "cut"),
    ]:
        with pytest.raises(Error) as raised:
            refused()
        assert raised.value.kind == kind


def test_rules_are_decided_early():
    parser = Parser(Grade)
    high, low = (
        parser.rule({"required": ["score"], "properties": {"score": {key: 4}}}) for key in ("minimum", "maximum")
    )
    parser.push('{"score": 4.5')
    assert (high.decision, low.decision) == ("pending", "pending")
    parser.push(",")
    assert (high.decision, low.decision) == ("accept", "reject")
    with pytest.raises(RuntimeError, match="before the first push"):
        parser.rule({})


def test_options_reach_the_crate():
    for text, options in [("[1,]", {"strict": True}), ("[[1]]", {"limits": {"depth": 1}}), ("[1]\n[2]", {})]:
        with pytest.raises(Error):
            loads(text, **options)
    assert loads("[1]\n[2]", pick="first", limits=None) == [1]
    assert loads('{"severity": 1}\n{"severity": "2"}', Issue, pick="all") == [Issue(1), Issue(2)]
    with pytest.raises(Error):
        loads('{"severity": "2"}', Issue, coerce=False)
    parser = Parser(list[int], keep_going=True)
    parser.push("[1.5, 2, 3.5]")
    assert [error.pointer for error in parser.violations] == ["/0", "/2"]


@pytest.mark.parametrize(
    ("make", "raises", "says"),
    [
        (lambda: Parser(pick="best"), ValueError, "pick must be one of 'only', "),
        (lambda: Parser(strict="yes"), TypeError, "strict: "),
        (lambda: Parser(stritc=True), TypeError, "unexpected keyword argument 'stritc'"),
        (lambda: Parser(limits={"deep": 1}), TypeError, "unknown limit 'deep'"),
        (lambda: Parser(limits={"depth": 10**6}), ValueError, "at most 1000"),
        (lambda: Parser(on_event=[]), TypeError, "callable"),
        (lambda: Parser('{"type": "object"}'), TypeError, "not str"),
        (lambda: Parser(on_event=asyncio.sleep), TypeError, "not awaited"),
        (lambda: Parser(GRADE), TypeError, "not Grade"),
        (lambda: Parser({"type": "text"}), Error, "#/type"),
        (lambda: Parser({"maximum": float("inf")}), Error, "cannot be read as JSON"),
        (lambda: Parser().push({"choices": []}), TypeError, "not dict"),
        (lambda: Parser().push('["\ud83d"]'), Error, "not valid UTF-8"),
    ],
)
def test_a_mistake_gets_a_clear_message(make, raises, says):
    with pytest.raises(raises, match=says):
        make()


def test_any_buffer_and_none_can_be_pushed():
    parser = Parser()
    for chunk in [b'["\xc3', None, bytearray(b'\xa9"'), memoryview(b"]")]:
        parser.push(chunk)
    assert (parser.finish(), parser.bytes_read) == (["é"], 6)
