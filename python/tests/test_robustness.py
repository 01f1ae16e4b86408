"""Threads, listeners that misbehave, hostile input, and leaks."""

import contextlib
import gc
import json
import os
import random
import signal
import subprocess
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import wire
from wire import CUT, Grade

from json_sofar import Error, Parser, Reply, loads


def test_threads_can_share_a_parser():
    parser = Parser({"items": {"type": "array"}})
    parser.push("[")
    short, long = "[1],", json.dumps(["x"] * 5000) + ","

    def work(chunk):
        parser.push(chunk)
        return len(parser.partial)

    with ThreadPoolExecutor(4) as pool:
        assert max(pool.map(work, [short, long] * 40)) == 80
    parser.push("[]]")
    assert parser.partial == parser.finish()


def test_a_long_push_releases_the_gil():
    go, has_run, text = threading.Event(), [], "[" + "1," * 100_000
    thread = threading.Thread(target=lambda: has_run.append(go.wait()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # Now the other thread runs only if the GIL is given up.
    try:
        thread.start()
        go.set()
        for _ in range(200):
            if not has_run:
                Parser().push(text)
        assert has_run
    finally:
        sys.setswitchinterval(interval)
        thread.join()


def test_a_listener_that_raises_loses_nothing():
    heard = []

    def listen(event):
        if event.kind == "value":
            heard.append(event.value)
            if event.value == 1:
                raise KeyError("mine")

    parser = Parser(on_event=listen)
    with pytest.raises(KeyError, match="mine"):
        parser.push("[1, 2, ")
    parser.push("3]")
    assert heard == [1, 2, 3, [1, 2, 3]]
    assert parser.finish() == [1, 2, 3]


def test_a_listener_may_use_its_parser():
    stops = []
    parser = Parser(
        on_event=lambda event: event.path == (0,) and (stops.append(parser.complete().value), parser.push("2]"))
    )
    parser.push("[1, ")
    assert (stops, parser.finish()) == ([[1]], [1, 2])


def test_changing_partial_does_not_change_the_value():
    parser = Parser()
    parser.push('{"list": ["a')
    parser.partial["list"].clear()
    parser.push('b", "c"]}')
    assert (parser.partial, parser.finish()) == ({"list": ["c"]}, {"list": ["ab", "c"]})


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="there are no timer signals")
def test_a_signal_handler_cannot_deadlock_a_push():
    parser, refusals = Parser(), []

    def handle(*_):
        try:
            _ = parser.bytes_read
        except RuntimeError as error:
            refusals.append(error)

    parser.push('["' + "x" * 10_000)
    assert parser.partial
    previous = signal.signal(signal.SIGALRM, handle)
    signal.setitimer(signal.ITIMER_REAL, 0.001, 0.001)
    try:
        while not refusals and parser.bytes_read < 1_000_000:
            parser.push("x")
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
    assert refusals
    assert parser.partial == ["x" * (parser.bytes_read - 2)]


def test_the_deepest_value_fits_a_threads_stack():
    def work():
        parser = Parser(limits={"depth": 1000})
        parser.push("[" * 1000)
        values = [parser.partial, parser.complete().value]
        parser.push("]" * 1000)
        return len([*values, parser.finish()])

    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(work).result() == 3
    with pytest.raises(Error, match="256"):
        loads("[" * 100_000)


def test_objects_that_are_circular_or_too_deep_raise():
    circular, deep = {}, {}
    circular["items"] = circular
    for _ in range(100_000):
        deep = {"items": deep}
    for value in circular, deep:
        for use in Parser, Reply().push, lambda request: Reply(request=request):
            with pytest.raises((ValueError, RecursionError)):
                use(value)


def test_damaged_bodies_raise_only_our_error():
    generator, outcomes = random.Random(2), set()
    bodies = [make(wire.WHOLE).data for make in (wire.chat, wire.anthropic, wire.gemini, wire.ollama, wire.bedrock)]
    for _ in range(1500):
        body = bytearray(generator.choice(bodies))
        for _ in range(generator.randrange(3)):
            body[generator.randrange(len(body))] = generator.choice(b'{}[]",:\\\n0\xff')
        reply = Reply(Grade, on_event=repr)
        with contextlib.suppress(Error):
            for chunk in wire.pieces(body, 200):
                reply.push(chunk)
        report = reply.finish()
        outcomes.add(report.outcome)
        assert report.to_dict()["outcome"] == report.outcome
    assert {"complete", "cut", "invalid"} <= outcomes


def test_a_cycle_through_the_listener_is_collected():
    class Screen:
        def show(self, event): ...

    screen = Screen()
    screen.reply = Reply(on_event=screen.show)
    gone = weakref.ref(screen)
    del screen
    gc.collect()
    assert gone() is None


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_replies_leak_nothing():
    count = int(os.environ.get("JSON_SOFAR_REPLIES", 10_000))
    head = wire.sse([wire.chat_chunk({"content": CUT})]).data
    tail = wire.chat_chunk({"content": "x"}, "length")

    def memory_after(count):
        for _ in range(count):
            reply = Reply(Grade, request={"messages": []}, on_event=id)
            reply.push(head)
            reply.push(tail)
            report = reply.finish()
            with contextlib.suppress(Error):
                _ = reply.partial, report.content.completion.value, report.content.marks, report.content.value
        gc.collect()
        return sys.getallocatedblocks(), int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf(
            "SC_PAGESIZE"
        )

    (blocks, resident), (later_blocks, later_resident) = memory_after(500), memory_after(count)
    assert later_blocks - blocks < 200
    assert later_resident - resident < 256 << 10


def test_nothing_else_needs_to_be_installed():
    program = """
import sys
sys.modules["pydantic"] = sys.modules["typing_extensions"] = None
import json_sofar
assert json_sofar.loads("[1,]", {"type": "array"}) == [1]
json_sofar.Parser(list[int])
"""
    errors = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    assert errors.endswith("needs pydantic: pip install pydantic\n")
