"""Turns an SDK's keyword arguments into the request body that the crate reads, and a follow-up's body back."""

from __future__ import annotations

import base64
import itertools
import json
import re
from collections.abc import Collection, Mapping
from typing import Any

from . import _types
from ._json import dumps, dumps_request
from ._schema import Schema, to_schema

# What google-genai takes in `config` but sends beside `generationConfig`.
_GEMINI_TOP_LEVEL = ("systemInstruction", "tools", "toolConfig", "safetySettings", "cachedContent", "continuationToken")


class Request:
    """A request as the caller gave it: a body, or the arguments of an SDK's method."""

    def __init__(self, given: Mapping[str, Any] | str | bytes) -> None:
        given = json.loads(given) if isinstance(given, str | bytes) else given
        if not isinstance(given, Mapping):
            raise TypeError(f"a request is a dict or its JSON, not {type(given).__name__}")
        self.given = _copy(given)
        self.schema: Schema[Any] | None = None
        """The type that the request names for the content, if it names one."""
        self.body = self._to_body()
        """In the shape of the wire, but still with the caller's objects in it."""
        self.json = dumps_request(self.body)

    def _to_body(self) -> dict[str, Any]:
        body: dict[str, Any] = dict(self.given)
        if _is_invoke_model(body):
            return dict(json.loads(body["body"]))
        body.update(body.pop("extra_body", None) or {})
        if "contents" in body:
            self._from_genai(body)
        if schema := self._type_in(body, "response_format"):
            body["response_format"] = {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}
        if schema := self._type_in(body, "text_format"):
            form = {"type": "json_schema", "name": "answer", "schema": schema, "strict": False}
            body["text"] = {**(body.get("text") or {}), "format": form}
        if schema := self._type_in(body, "output_format"):
            form = {"type": "json_schema", "schema": schema}
            body["output_config"] = {**(body.get("output_config") or {}), "format": form}
        if isinstance(body.get("tools"), list):
            body["tools"] = [_declare(tool, "contents" in body) if callable(tool) else tool for tool in body["tools"]]
        return body

    def _type_in(self, members: dict[str, Any], name: str) -> Any:
        """Takes out a type that stands for a schema, and returns that schema."""
        if not _types.is_type(members.get(name)):
            return None
        self.schema = to_schema(members.pop(name))
        return self.schema.json_schema

    def _from_genai(self, body: dict[str, Any]) -> None:
        body["contents"] = _turns(body["contents"])
        config = {
            _camel(key): value for key, value in dict(body.pop("config", None) or {}).items() if value is not None
        }
        body.update({key: config.pop(key) for key in _GEMINI_TOP_LEVEL if key in config})
        if schema := self._type_in(config, "responseSchema"):
            config["responseJsonSchema"] = schema
        if config:
            body["generationConfig"] = config

    def follow_up(self, body_json: str, sdk: str, parameters: Collection[str]) -> dict[str, Any]:
        """A follow-up's body in the form of this request.

        `sdk` is the package that the replies came from, and `parameters` are those of the method that will send it, as
        far as they are known.
        """
        body: dict[str, Any] = _restore(self.body, json.loads(self.json), json.loads(body_json))
        if _is_invoke_model(self.given):
            return {**self.given, "body": dumps(body)}
        if "contents" in body:
            is_loose = any(isinstance(turn, _LooseParts) for turn in self.body["contents"])
            if is_loose or "config" in self.given or "config" in parameters or sdk == "google":
                return _to_genai(body)
        if "modelId" in body:
            decode_redacted(body.get("messages", []))
        if "extra_body" in self.given or "extra_body" in parameters or sdk in ("openai", "anthropic"):
            direct = {*parameters, *self.given} - {*(self.given.get("extra_body") or ())}
            if extra := {key: body.pop(key) for key in list(body) if key not in direct}:
                body["extra_body"] = extra
        return body


def _copy(value: Any) -> Any:
    """Callers go on to append to their `messages`, so dicts and lists are copied."""
    if isinstance(value, Mapping):
        return {key: _copy(member) for key, member in value.items()}
    return [_copy(item) for item in value] if isinstance(value, list | tuple) else value


def _restore(original: Any, first: Any, new: Any) -> Any:
    """`new`, with the caller's own objects, such as an image's bytes, wherever it is what they were as JSON."""
    if isinstance(original, _Declared | _LooseParts) and new == first:
        return original.tool if isinstance(original, _Declared) else original
    if isinstance(original, dict) and isinstance(new, dict):
        return {
            key: _restore(original[key], first[key], member) if key in original else member
            for key, member in new.items()
        }
    if isinstance(original, list) and isinstance(new, list):
        return [*map(_restore, original, first, new), *new[len(original) :]]
    return original if new == first and type(new) is type(first) else new


def _is_invoke_model(request: Mapping[str, Any]) -> bool:
    return "modelId" in request and isinstance(request.get("body"), str | bytes)


def decode_redacted(messages: list[Any]) -> list[Any]:
    """boto3 wants bytes where Bedrock's wire has base64."""
    for block in (block for message in messages for block in message.get("content", ())):
        reasoning = block.get("reasoningContent", {})
        if isinstance(reasoning.get("redactedContent"), str):
            reasoning["redactedContent"] = base64.b64decode(reasoning["redactedContent"])
    return messages


class _Declared(dict[str, Any]):
    """The declaration of a function that ollama or google-genai was given as a tool."""

    tool: object


def _declare(function: Any, is_gemini: bool) -> _Declared:
    name, schema = function.__name__, _types.adapter(function).json_schema()
    if is_gemini:
        declared = _Declared(functionDeclarations=[{"name": name, "parametersJsonSchema": schema}])
    else:
        declared = _Declared(type="function", function={"name": name, "parameters": schema})
    declared.tool = function
    return declared


class _LooseParts(dict[str, Any]):
    """The user's turn that google-genai makes of strings, files and parts that stand in `contents` by themselves."""

    given: list[Any]


def _turns(contents: Any) -> list[Any]:
    def is_turn(item: Any) -> bool:
        return "parts" in item if isinstance(item, dict) else hasattr(item, "parts")

    turns: list[Any] = []
    for are_turns, items in itertools.groupby(contents if isinstance(contents, list) else [contents], is_turn):
        given = list(items)
        if are_turns:
            turns += given
        else:
            loose = _LooseParts(role="user", parts=[{"text": it} if isinstance(it, str) else it for it in given])
            loose.given = given
            turns.append(loose)
    return turns


def _to_genai(body: dict[str, Any]) -> dict[str, Any]:
    arguments = {"model": body.pop("model")} if "model" in body else {}
    turns = body.pop("contents")
    contents = [item for turn in turns for item in (turn.given if isinstance(turn, _LooseParts) else [turn])]
    config = {**body.pop("generationConfig", {}), **body}
    return {**arguments, "contents": contents, "config": {_snake(key): value for key, value in config.items()}}


def _camel(name: str) -> str:
    return re.sub("_([a-z])", lambda match: match[1].upper(), name)


def _snake(name: str) -> str:
    return re.sub("[A-Z]", lambda match: "_" + match[0].lower(), name)
