#!/usr/bin/env python3
"""Times `json-sofar audit` on a Batch with its requests, against a loop that only decodes the results.

    cargo build --release --features cli && python3 benches/audit.py target/release/json-sofar [ROWS...]
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

Json = dict[str, Any]
RUNS = 5
WORDS = "the answer names both causes but gives no source for the second and misses one step of the proof".split()
SCHEMA: Json = {
    "type": "object",
    "properties": {
        "score": {"type": "number", "minimum": 0, "maximum": 5},
        "issues": {"type": "array", "items": {"type": "string"}},
        "summary": {"type": "string"},
        "verdict": {"type": "string", "enum": ["pass", "fail"]},
    },
    "required": ["score", "issues", "summary", "verdict"],
    "additionalProperties": False,
}
LOOP = """
import json, sys
for line in open(sys.argv[1], encoding="utf-8"):
    try:
        json.loads(json.loads(line)["response"]["body"]["choices"][0]["message"]["content"])
    except ValueError:
        pass
"""


def words(rng: random.Random, count: int) -> str:
    return " ".join(rng.choices(WORDS, k=count))


def request(rng: random.Random, number: int) -> Json:
    messages = [{"role": "system", "content": "You grade answers."}, {"role": "user", "content": words(rng, 100)}]
    response_format = {"type": "json_schema", "json_schema": {"name": "grade", "strict": True, "schema": SCHEMA}}
    body = {"model": "judge", "messages": messages, "max_completion_tokens": 256, "response_format": response_format}
    return {"custom_id": f"answer-{number}", "method": "POST", "url": "/v1/chat/completions", "body": body}


def result(rng: random.Random, number: int) -> Json:
    """One in ten is cut."""
    issues = [words(rng, 8) for _ in range(rng.randrange(4))]
    text = json.dumps({"score": rng.randrange(51) / 10, "issues": issues, "summary": words(rng, 30), "verdict": "pass"})
    is_cut = rng.random() < 0.1
    message = {"role": "assistant", "content": text[: rng.randrange(1, len(text))] if is_cut else text, "refusal": None}
    choice = {"index": 0, "message": message, "logprobs": None, "finish_reason": "length" if is_cut else "stop"}
    tokens = 256 if is_cut else len(text) // 4
    body = {
        "id": f"chatcmpl-{rng.getrandbits(112):028x}",
        "object": "chat.completion",
        "created": 1798761600 + number,
        "model": "judge",
        "choices": [choice],
        "usage": {"prompt_tokens": 130, "completion_tokens": tokens, "total_tokens": 130 + tokens},
        "system_fingerprint": "fp_0123456789",
    }
    response = {"status_code": 200, "request_id": f"{rng.getrandbits(128):032x}", "body": body}
    return {"id": f"batch_req_{number:032x}", "custom_id": f"answer-{number}", "response": response, "error": None}


def write_batch(folder: Path, rows: int) -> tuple[Path, Path]:
    rng, requests, results = random.Random(1), folder / "requests.jsonl", folder / "results.jsonl"
    with requests.open("w") as asked, results.open("w") as answered:
        for number in range(rows):
            print(json.dumps(request(rng, number)), file=asked)
            # A provider returns the results in an order of its own.
            print(json.dumps(result(rng, number * 7919 % rows)), file=answered)
    return requests, results


def measure(command: list[str | Path], exit_code: int) -> tuple[float, float]:
    """The seconds and the peak megabytes of one run."""
    start = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if os.waitstatus_to_exitcode(status) != exit_code:
        sys.exit(f"{command[0]} failed")
    return time.perf_counter() - start, usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)


def main() -> None:
    binary, *sizes = sys.argv[1:]
    for rows in map(int, sizes or ["100000", "1000000"]):
        with tempfile.TemporaryDirectory() as folder:
            requests, results = write_batch(Path(folder), rows)
            megabytes = [round(path.stat().st_size / 1e6) for path in (results, requests)]
            print(f"{rows} rows: {megabytes[0]} MB of results, {megabytes[1]} MB of requests; {os.cpu_count()} cores")
            loop, _ = min(measure([sys.executable, "-c", LOOP, results], 0) for _ in range(RUNS))
            print(f"  {'the Python loop':<28}{loop:7.3f} s")
            joined: list[str | Path] = ["--requests", requests]
            for name, options in [("audit", []), ("audit --requests", joined), ("audit --requests --json", [*joined, "--json"])]:
                seconds, peak = min(measure([binary, "audit", *options, results], 1) for _ in range(RUNS))
                print(f"  {name:<28}{seconds:7.3f} s{loop / seconds:6.1f}x{peak:6.0f} MB")


if __name__ == "__main__":
    main()
