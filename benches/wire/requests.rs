//! A reply that is built from a request with many tools, of which one is called.

use json_sofar::{Outcome, ReplyOptions};
use serde_json::{Value, json};

pub(crate) fn with_tools(count: usize) -> Value {
    let tool = |number: usize| {
        let properties = json!({
            "query": {"type": "string", "description": "What to look for, in the words of the user."},
            "limit": {"type": "integer", "minimum": 1, "maximum": 100 + number},
            "order": {"enum": ["newest", "oldest", "relevance"]},
            "tags": {"type": "array", "items": {"type": "string"}, "maxItems": 8},
        });
        let parameters =
            json!({"type": "object", "properties": properties, "required": ["query"], "additionalProperties": false});
        let description = format!("Searches collection {number}, and returns the best matches with their ids.");
        json!({"type": "function", "function": {"name": format!("search_{number}"), "description": description, "parameters": parameters}})
    };
    let tools: Vec<_> = (0..count).map(tool).collect();
    json!({"model": "gpt-4o", "max_tokens": 500, "messages": [{"role": "user", "content": "Find the tide tables."}], "tools": tools})
}

pub(crate) fn read_one_call(options: &ReplyOptions) {
    const BODY: &str = r#"{"id":"1","object":"chat.completion","choices":[{"index":0,"finish_reason":"tool_calls","message":{"tool_calls":[{"id":"c","function":{"name":"search_7","arguments":"{\"query\":\"tide tables\",\"limit\":5}"}}]}}]}"#;
    let mut reply = options.build().unwrap();
    reply.push(BODY).unwrap();
    assert_eq!(reply.finish().outcome(), Outcome::Complete);
}
