"""For each real SDK: the method that sends to a URL, and a request for a `Grade` as its users write one."""

import functools

import wire
from wire import Grade

MESSAGES = [{"role": "user", "content": "Grade it."}]
SCHEMA = Grade.model_json_schema()


@functools.cache
def openai_client(url):
    import openai

    return openai.OpenAI(base_url=url, api_key="none", max_retries=0)


@functools.cache
def anthropic_client(url):
    import anthropic

    return anthropic.Anthropic(base_url=url, api_key="none", max_retries=0)


@functools.cache
def gemini_client(url):
    from google import genai

    return genai.Client(vertexai=False, api_key="none", http_options={"base_url": url})


@functools.cache
def ollama_client(url):
    import ollama

    return ollama.Client(url)


@functools.cache
def bedrock_client(url):
    import boto3

    keys = {"aws_access_key_id": "none", "aws_secret_access_key": "none"}
    return boto3.client("bedrock-runtime", region_name="us-east-1", endpoint_url=url, **keys)


def openai_chat(url, stream):
    form = {"type": "json_schema", "json_schema": {"name": "grade", "schema": SCHEMA}}
    request = {"model": "gpt-4o", "messages": MESSAGES, "max_completion_tokens": 64, "response_format": form}
    return openai_client(url).chat.completions.create, {**request, "stream": stream}


def openai_responses(url, stream):
    text = {"format": {"type": "json_schema", "name": "grade", "schema": SCHEMA}}
    request = {"model": "gpt-4o", "input": "Grade it.", "max_output_tokens": 64, "text": text, "stream": stream}
    return openai_client(url).responses.create, request


def anthropic_messages(url, stream):
    config = {"format": {"type": "json_schema", "schema": SCHEMA}}
    request = {"model": "claude", "messages": MESSAGES, "max_tokens": 64, "output_config": config, "stream": stream}
    return anthropic_client(url).messages.create, request


def google_genai(url, stream):
    from google.genai.types import GenerateContentConfig

    models = gemini_client(url).models
    config = GenerateContentConfig(max_output_tokens=64, response_mime_type="application/json", response_schema=Grade)
    request = {"model": "gemini-3-flash", "contents": "Grade it.", "config": config}
    return models.generate_content_stream if stream else models.generate_content, request


def litellm_completion(url, stream):
    import litellm

    request = {"model": "openai/gpt-4o", "messages": MESSAGES, "max_tokens": 64, "response_format": Grade}
    usage = {"stream_options": {"include_usage": True}} if stream else {}
    return litellm.completion, {**request, **usage, "stream": stream, "api_base": url, "api_key": "none"}


def ollama_chat(url, stream):
    from ollama import Options

    request = {"model": "qwen3", "messages": MESSAGES, "format": SCHEMA, "options": Options(num_predict=64)}
    return ollama_client(url).chat, {**request, "stream": stream}


def boto3_converse(url, stream):
    client = bedrock_client(url)
    content = [{"text": "Grade it."}, {"image": {"format": "png", "source": {"bytes": b"\x89PNG"}}}]
    request = {"modelId": "m", "messages": [{"role": "user", "content": content}], "inferenceConfig": {"maxTokens": 64}}
    return client.converse_stream if stream else client.converse, request


FORMATS = {
    openai_chat: wire.chat,
    openai_responses: wire.responses,
    anthropic_messages: wire.anthropic,
    google_genai: wire.gemini,
    litellm_completion: wire.chat,
    ollama_chat: wire.ollama,
    boto3_converse: wire.bedrock,
}


def chunks(response, stream):
    """What a user's loop pushes."""
    if not stream:
        return [response]
    return response["stream"] if isinstance(response, dict) else response
