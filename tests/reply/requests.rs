//! Reading a request in every dialect, and checking it.

use json_sofar::{ErrorKind, Reply, Schema, SchemaCache, Server, check_request};
use serde_json::{Value, json};

use super::driver::{call, content, finish, read_for, read_with, sse, summary};

#[test]
fn the_contents_schema_is_found_in_every_dialect() {
    let schema = json!({"type": "object", "required": ["k"], "properties": {"k": {"const": 7}}});
    for request in [
        json!({"response_format": {"type": "json_schema", "json_schema": {"name": "n", "schema": schema}}}),
        json!({"response_format": {"type": "json_object", "schema": schema}}),
        json!({"response_format": {"type": "json_object", "json_schema": schema}}),
        json!({"structured_outputs": {"json": schema}}),
        json!({"text": {"format": {"schema": schema}}}),
        json!({"output_config": {"format": {"schema": schema}}}),
        json!({"output_format": {"schema": schema}}),
        json!({"generationConfig": {"responseJsonSchema": schema, "responseSchema": null}}),
        json!({"generation_config": {"response_schema": schema}}),
        json!({"format": schema}),
        json!({"response_format": schema}),
        json!({"sampling_params": {"json_schema": schema.to_string()}}),
        json!({"parameters": {"grammar": {"type": "json", "value": schema}}}),
        json!({"response_format": {"type": "json", "value": schema}}),
        json!({"response_format": [{"type": "text", "schema": schema}]}),
        json!({"generationConfig": {"responseFormat": [{"text": {"schema": schema}}]}}),
        json!({"additionalModelRequestFields": {"output_config": {"format": {"schema": schema}}}}),
        json!({"custom_id": "r", "body": {"extra_body": {"guided_json": schema}}}),
        json!({"model": "m", "next_years_name": {"shape": schema}}),
        json!({"outputConfig": {"textFormat": {"structure": {"jsonSchema": {"schema": schema.to_string()}}}}}),
    ] {
        assert_eq!(summary(&read_for(request.clone(), sse([content("{")]))), r#"cut dropped | {"k":7}"#, "{request}");
    }
    assert_eq!(summary(&read_for(json!({"format": "json"}), sse([content("{")]))), "cut dropped | {}");
    assert_eq!(
        Reply::options().request(&json!({"format": {"type": 7}})).build().unwrap_err().kind(),
        ErrorKind::Schema
    );
}

#[test]
fn a_tools_schema_is_found_in_every_dialect() {
    let schema = json!({"type": "object", "required": ["k"], "properties": {"k": {"const": 7}}});
    let function = json!({"name": "f", "parameters": schema});
    for request in [
        json!({"tools": [{"type": "web_search"}, {"function": function}]}),
        json!({"functions": [function]}),
        json!({"tools": [function]}),
        json!({"tools": [{"type": "namespace", "name": "n", "tools": [function]}]}),
        json!({"input": [{"type": "additional_tools", "tools": [function]}]}),
        json!({"messages": [{"content": [{"type": "tool_addition", "tool": {"definition": function}}]}]}),
        json!({"model": "m", "next_years_name": [function]}),
        json!({"tools": [{"name": "f", "input_schema": schema}]}),
        json!({"tools": [{"functionDeclarations": [function]}]}),
        json!({"tools": {"function_declarations": [{"name": "f", "parameters_json_schema": schema}]}}),
        json!({"toolConfig": {"tools": [{"toolSpec": {"name": "f", "inputSchema": {"json": schema}}}]}}),
    ] {
        let report = read_for(request.clone(), sse([call(json!({"function": {"name": "f", "arguments": "{"}}))]));
        assert_eq!(summary(&report), r#"cut dropped | - | f cut {"k":7}"#, "{request}");
    }
}

#[test]
fn the_limit_and_the_stop_sequences_are_found_in_every_dialect() {
    for request in [
        json!({"max_completion_tokens": 9, "stop": "}"}),
        json!({"max_tokens": 9, "stop_sequences": ["}"]}),
        json!({"generationConfig": {"maxOutputTokens": 9, "stopSequences": ["}"]}}),
        json!({"generation_config": {"max_output_tokens": 9.0, "stop_sequences": ["}"]}}),
        json!({"options": {"num_predict": 9, "stop": ["}"]}}),
        json!({"inferenceConfig": {"maxTokens": 9, "stopSequences": ["}"]}}),
    ] {
        let report = read_for(request.clone(), sse([content("{"), finish("stop")]));
        assert_eq!((&*summary(&report), report.tokens_asked()), ("cut stop-sequence | {}", Some(9)), "{request}");
    }
}

#[test]
fn a_prefill_is_read_before_the_content() {
    for request in [
        json!({"messages": [{"role": "user", "content": "?"}, {"role": "assistant", "content": "{\"a\":"}]}),
        json!({"messages": [{"role": "assistant", "content": [{"type": "text", "text": "{\"a\":"}]}]}),
        json!({"contents": [{"role": "model", "parts": [{"text": "{\"a\":"}]}]}),
    ] {
        let report = read_for(request.clone(), sse([content("1}"), finish("stop")]));
        assert_eq!((&*summary(&report), report.content().text()), (r#"complete | {"a":1}"#, "1}"));
        assert_eq!(summary(&read_for(request, r#"{"error": "no"}"#)), "failed provider-error | -");
    }
}

#[test]
fn a_request_is_checked_for_what_risks_a_cut() {
    let with_schema = |mut request: Value, property: Value| {
        let schema = json!({"type": "object", "required": ["verdict"], "properties": {"verdict": property}});
        request["response_format"] = json!({"json_schema": {"name": "n", "schema": schema}});
        request
    };
    let cases = [
        (json!({"model": "gpt-4o", "max_tokens": 500, "stop": ["<|end|>", "\nUser:"]}), ""),
        (json!({"stop": ["}", "\n\n", "```", "END"]}), "stop-sequence stop-sequence stop-sequence stop-sequence"),
        (
            with_schema(json!({"stop": ["END", "verd", "ail"]}), json!({"enum": ["fail"]})),
            "stop-sequence stop-sequence",
        ),
        (json!({"messages": [], "max_output_tokens": 500}), "limit-name"),
        (json!({"input": "?", "max_output_tokens": 500, "stream": true}), ""),
        (json!({"input": "?", "max_tokens": 500}), "limit-name"),
        (json!({"options": {"seed": 1}, "max_tokens": 500}), "limit-name"),
        (json!({"contents": [], "generation_config": {"max_output_tokens": 500}}), ""),
        (json!({"model": "deepseek-chat", "max_completion_tokens": 500}), "limit-name"),
        (json!({"model": "gpt-5", "max_completion_tokens": 500}), ""),
        (json!({"model": "o3", "max_tokens": 500}), "limit-name"),
        (json!({"model": "gpt-4o", "max_tokens": 500, "max_completion_tokens": 500}), "both-limit-names"),
        (json!({"model": "deepseek-chat", "max_tokens": 500, "max_completion_tokens": 500}), ""),
        (with_schema(json!({"max_tokens": 20}), json!({"type": "string", "minLength": 100})), "limit-too-small"),
        (with_schema(json!({"max_tokens": 40}), json!({"type": "string", "minLength": 100})), ""),
        (json!({"model": "gpt-6-sol", "max_completion_tokens": 500}), ""),
        (json!({"model": "gpt-6-sol", "max_tokens": 500}), "limit-name"),
        (json!({"model": "openai/gpt-5", "max_completion_tokens": 500}), ""),
        (json!({"messages": [], "n_predict": 500}), ""),
        (json!({"prompt": "?", "n_predict": 500, "stream": true}), ""),
        (json!({"custom_id": "r", "body": {"model": "gpt-4o", "max_tokens": 500}}), ""),
        (json!({"model": "mistral-large-latest", "stream": true}), ""),
        (json!({"guided_json": {"type": "object"}}), "ignored-schema"),
        (json!({"messages": [{"tool_calls": [{"function": {"arguments": "{\"a\": "}}]}]}), "cut-call"),
        (json!({"input": [{"type": "function_call", "arguments": "{}"}]}), ""),
        (json!({"model": "claude-opus-5", "messages": []}), "limit-name"),
        (json!({"input": "?", "response_format": {"type": "json_object"}}), "ignored-schema"),
        (json!({"stream": true}), "no-usage"),
        (json!({"stream": true, "stream_options": {"include_usage": true}}), ""),
        (json!({"model": "claude-sonnet-4-5", "max_tokens": 500, "stream": true}), ""),
    ];
    for (request, expected) in cases {
        let kinds: Vec<_> = check_request(&request).unwrap().iter().map(|finding| finding.kind().as_str()).collect();
        assert_eq!(kinds.join(" "), expected, "{request}");
    }
}

#[test]
fn the_server_is_the_callers_else_the_bodys_else_the_requests() {
    let server = |options: json_sofar::ReplyOptions, body: Value| {
        let mut reply = options.build().unwrap();
        reply.push(body.to_string()).unwrap();
        reply.server()
    };
    let asking = |model: &str| Reply::options().request(&json!({"model": model, "messages": []}));
    let (plain, mut built) = (content("{}"), content("{}"));
    built["system_fingerprint"] = "b9222-3c585b3".into();
    assert_eq!(server(asking("demo"), plain.clone()), None);
    assert_eq!(server(asking("gpt-6"), plain.clone()), Some(Server::OpenAi));
    assert_eq!(server(asking("gpt-oss-20b"), plain.clone()), None);
    assert_eq!(server(asking("mistral-large-latest"), plain), Some(Server::Mistral));
    assert_eq!(server(asking("gpt-6"), built.clone()), Some(Server::LlamaCpp));
    assert_eq!(server(asking("gpt-6").server("vllm".parse().unwrap()), built), Some(Server::Vllm));
}

#[test]
fn a_reply_can_be_shared_between_threads() {
    let reply = Reply::options().build().unwrap();
    assert!(std::thread::scope(|scope| scope.spawn(|| reply.calls().is_empty()).join().unwrap()));
}

#[test]
fn what_is_no_request_is_refused() {
    for text in [r#"{"type": "object", "required": []}"#, "[]", "{\"model\": "] {
        let error = Reply::options().request_json(text).build().unwrap_err();
        assert!(error.kind() == ErrorKind::Request && error.message().contains("request"), "{error}");
    }
}

#[test]
fn a_request_as_text_reads_as_its_value_does() {
    let tool = json!({"name": "f", "parameters": {"required": ["k"], "properties": {"k": {"const": 7}}}});
    let request = json!({"model": "m\u{e9}", "options": {"num_predict": 9, "stop": ["}"]}, "tools": [tool]});
    let body = sse([call(json!({"function": {"name": "f", "arguments": "{"}})), finish("stop")]);
    let from_text = read_with(&Reply::options().request_json(&format!("\u{feff}{request:#}")), &body);
    assert_eq!(summary(&from_text), r#"cut stop-sequence | - | f cut {"k":7}"#);
    assert_eq!(from_text.to_string(), read_for(request, &body).to_string());
}

#[test]
fn a_wrapper_stands_for_the_schema_inside_it() {
    let inner = json!({"type": "object", "required": ["score"]});
    let (format, tool) = (json!({"name": "g", "schema": inner}), json!({"name": "g", "parameters": inner}));
    for wrapper in [
        format.clone(),
        json!({"type": "json_schema", "json_schema": format}),
        json!({"format": {"type": "json_schema", "schema": inner}}),
        json!({"type": "function", "function": tool}),
        json!({"name": "g", "description": "Grades.", "input_schema": inner}),
        json!({"toolSpec": {"name": "g", "inputSchema": {"json": inner}}}),
        json!({"functionDeclarations": [tool]}),
        json!({"model": "m", "messages": [], "response_format": {"json_schema": format}}),
        json!({"model": "m", "messages": [], "tools": [tool]}),
    ] {
        assert_eq!(Schema::new(&wrapper).unwrap().as_json(), &inner, "{wrapper}");
    }
    for request in [json!({"model": "m", "messages": []}), json!({"tools": [tool, tool]})] {
        assert_eq!(Schema::new(&request).unwrap_err().kind(), ErrorKind::Schema);
    }
    let annotated = json!({"title": "Anything", "$defs": {"unused": inner}});
    assert_eq!(Schema::new(&annotated).unwrap().as_json(), &annotated);
}

#[test]
fn geminis_style_of_schema_is_understood() {
    let room = json!({"type": "integer", "format": "enum", "enum": ["101"], "nullable": null});
    let schema = json!({"any_of": [{"type": "ARRAY", "max_items": "1", "items": {"ref": "#/defs/Room"}}], "defs": {"Room": room}});
    let request = json!({"generationConfig": {"responseSchema": schema}});
    for (text, outcome) in [("[101]", "complete"), ("[102]", "invalid"), ("[101, 101]", "invalid")] {
        assert_eq!(read_for(request.clone(), sse([content(text), finish("stop")])).outcome().as_str(), outcome);
    }
}

#[test]
fn a_cache_keeps_the_schemas_that_were_used_last() {
    let cache = SchemaCache::new(2);
    let compiled = |bound: u8| {
        let reply = Reply::options().cache(&cache).request(&json!({"format": {"maximum": bound}})).build().unwrap();
        reply.content().schema().clone()
    };
    let is_same = |one: &Schema, other: &Schema| std::ptr::eq(one.as_json(), other.as_json());
    let (first, second) = (compiled(1), compiled(2));
    assert!(is_same(&first, &compiled(1)));
    compiled(3);
    assert!(is_same(&first, &compiled(1)) && !is_same(&second, &compiled(2)));
    assert_eq!(cache.len(), 2);
}
