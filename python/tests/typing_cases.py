"""What a type checker must infer. mypy reads this file, and nothing runs it."""

from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel
from typing_extensions import assert_type

from json_sofar import Parser, Reply, Report, Schema, ask, loads


class Grade(BaseModel):
    score: float


@dataclass
class Issue:
    severity: int


assert_type(Reply(Grade).finish().content.value, Grade)
assert_type(Reply(Schema(Grade), request={}, pick="last").finish(), Report[Grade])
assert_type(Reply({"type": "object"}).finish().content.value, Any)
assert_type(Reply(request={}).finish(), Report[Any])
assert_type(Parser(list[Issue]).finish(), list[Issue])
assert_type(Parser(Issue).complete().validate(), Issue)
assert_type(Reply(Grade, pick="all").finish().content.value, list[Grade])
assert_type(ask(print, {}, Grade, rounds=2).content.value, Grade)
assert_type(loads("", Grade, strict=True), Grade)

# Under --strict an ignore that is not needed is an error, so each of these lines must be refused.
Parser(Grade, pick="best")  # type: ignore[call-overload]
Reply(Grade).finish().outcome == "done"  # type: ignore[comparison-overlap]  # noqa: B015
