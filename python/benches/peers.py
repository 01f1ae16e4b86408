"""Times json-sofar beside its peers, and prints how many times as fast it is.

    maturin develop --release --uv && python benches/peers.py [JOB ...]

Both sides must give the same value. They take turns, and each is rated by its fastest run in processor time.
"""

import json
import random
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any, Literal

import httpx2
import jiter
import json_repair
import openai
from pydantic import BaseModel, Field

import json_sofar

Run = Callable[[], object]
SIZES = {"300 B": 300, "4 KB": 4_000, "64 KB": 64_000}
ENGLISH = "the answer cites a source but gets its date wrong and leaves out two of the steps that follow"
CHINESE = "这个 回答 引用了 来源 但是 日期 错误 而且 遗漏了 两个 步骤"


class Issue(BaseModel):
    line: int
    severity: Literal["low", "medium", "high"]
    detail: str
    fixed: bool


class Grade(BaseModel):
    score: float = Field(ge=0, le=5)
    summary: str
    issues: list[Issue]
    tags: list[str]
    weights: list[float]
    verdict: Literal["pass", "fail"]


def documents(size: int) -> Iterator[tuple[str, str]]:
    """A grade of about this many bytes in each shape, by the member that makes up its bulk."""
    generator = random.Random(size)

    def words(count: int, source: str = ENGLISH) -> str:
        return " ".join(generator.choices(source.split(), k=count))

    def issue() -> list[object]:
        severity = generator.choice(["low", "medium", "high"])
        return [{"line": generator.randrange(900), "severity": severity, "detail": words(6), "fixed": False}]

    shapes: list[tuple[str, str, Callable[[], Any], int | None]] = [
        ("records", "issues", issue, None),
        ("indented records", "issues", issue, 2),
        ("short strings", "tags", lambda: [words(2)], None),
        ("numbers", "weights", lambda: [round(generator.random(), 3)], None),
        ("prose", "summary", lambda: f'{words(9)} "{words(2)}".\n', None),
        ("Chinese prose", "summary", lambda: words(9, CHINESE), None),
    ]
    for name, member, more, indent in shapes:
        grade: dict[str, Any] = {
            "score": 4.5,
            "summary": "",
            "issues": [],
            "tags": [],
            "weights": [],
            "verdict": "fail",
        }
        while len((text := json.dumps(grade, indent=indent, ensure_ascii=False)).encode()) < size:
            for _ in range(1 + size // 5000):
                grade[member] += more()
        yield name, text


def tokens(text: str) -> list[str]:
    return [text[start : start + 4] for start in range(0, len(text), 4)]


def partial(text: str) -> tuple[Run, Run]:
    """`push` and `partial` after every chunk, against jiter's partial mode on the buffer."""
    chunks = [token.encode() for token in tokens(text)]

    def ours() -> object:
        parser = json_sofar.Parser(Grade)
        for chunk in chunks:
            parser.push(chunk)
            value = parser.partial
        return value

    def theirs() -> object:
        buffer = b""
        for chunk in chunks:
            buffer += chunk
            value = jiter.from_json(buffer, partial_mode="trailing-strings")
        return value

    return ours, theirs


def stream(text: str, from_bytes: bool) -> tuple[Run, Run]:
    """A chat stream to a `Grade`, with the partial value after every event, against the SDK's own helper."""
    head = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": "gpt-4o"}
    deltas = [{"role": "assistant"}, *({"content": token} for token in tokens(text)), {}]
    choices = [{"index": 0, "delta": delta, "finish_reason": None if delta else "stop"} for delta in deltas]
    events = [f"data: {json.dumps({**head, 'choices': [choice]})}\n\n".encode() for choice in choices]
    events.append(b"data: [DONE]\n\n")
    transport = httpx2.MockTransport(lambda _: httpx2.Response(200, content=iter(events)))
    chat = openai.OpenAI(api_key="none", http_client=httpx2.Client(transport=transport)).chat.completions
    form = {"type": "json_schema", "json_schema": {"name": "grade", "schema": Grade.model_json_schema()}}
    request: dict[str, Any] = {"model": "gpt-4o", "messages": [], "response_format": form, "stream": True}

    def read(chunks: Iterator[object]) -> Grade:
        reply = json_sofar.Reply(Grade, request=request)
        for chunk in chunks:
            reply.push(chunk)
            _ = reply.partial
        return reply.finish().content.value

    def ours() -> object:
        if not from_bytes:
            return read(chat.create(**request))
        with chat.with_streaming_response.create(**request) as response:
            return read(response.iter_bytes())

    def theirs() -> object:
        with chat.stream(model="gpt-4o", messages=[], response_format=Grade) as helper:
            return helper.get_final_completion().choices[0].message.parsed

    return ours, theirs


def whole(text: str) -> tuple[Run, Run]:
    """A whole fenced reply to a dict, checked, against `json_repair.loads` with no schema."""
    schema = json_sofar.Schema(Grade.model_json_schema())

    def fenced() -> str:
        """A new string each time, since a string remembers its UTF-8."""
        return f"Here is my grade:\n```json\n{text}\n```"

    return lambda: json_sofar.loads(fenced(), schema), lambda: json_repair.loads(fenced())


JOBS: dict[str, tuple[Callable[[str], tuple[Run, Run]], list[str]]] = {
    "partial": (partial, [*SIZES]),
    "bytes": (lambda text: stream(text, True), ["300 B", "4 KB"]),
    "objects": (lambda text: stream(text, False), ["300 B", "4 KB"]),
    "whole": (whole, [*SIZES]),
}


def seconds(run: Run, times: int) -> float:
    start = time.process_time()
    for _ in range(times):
        run()
    return (time.process_time() - start) / times


def fastest(ours: Run, theirs: Run) -> tuple[float, float]:
    assert ours() == theirs()
    first = [max(seconds(run, 1), 1e-6) for run in (ours, theirs)]
    turns = max(1, min(15, int(1.5 / sum(first))))
    batches = [1 + int(0.005 / once) for once in first]
    runs = [(seconds(ours, batches[0]), seconds(theirs, batches[1])) for _ in range(turns)]
    return min(run[0] for run in runs), min(run[1] for run in runs)


def main() -> None:
    for job in sys.argv[1:] or JOBS:
        make, sizes = JOBS[job]
        for size in sizes:
            ratios = []
            for shape, text in documents(SIZES[size]):
                ours, theirs = fastest(*make(text))
                ratios.append(theirs / ours)
                each = ours / len(tokens(text)) * 1e9
                print(f"  {shape:17} {ours * 1e6:10.1f} µs, {each:7.0f} ns a token {theirs / ours:8.1f}x")
            mean = statistics.geometric_mean(ratios)
            print(f"{job}, {size}: {mean:.1f}x ({min(ratios):.1f}x to {max(ratios):.1f}x)", flush=True)


if __name__ == "__main__":
    main()
