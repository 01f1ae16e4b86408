//! The schema of each workload, in the style that structured output asks for.

use serde_json::{Value, json};

/// An object with exactly these properties.
pub fn closed(properties: Value) -> Value {
    let required: Vec<_> = properties.as_object().expect("properties are an object").keys().collect();
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

pub fn verdict() -> Value {
    let issue = closed(json!({
        "type": {"type": "string", "enum": ["factual_error", "missing_context", "unclear_wording", "unsupported_claim"]},
        "severity": {"type": "string", "enum": ["low", "medium", "high"]},
        "detail": {"type": "string", "minLength": 1},
    }));
    closed(json!({
        "insight_score": {"type": "number", "minimum": 0, "maximum": 5},
        "quality_issues": {"type": "array", "items": issue, "maxItems": 8},
        "summary": {"type": "string", "maxLength": 400},
        "verdict": {"type": "string", "enum": ["pass", "fail"]},
    }))
}

pub fn plan() -> Value {
    let actions = ["Search", "Edit", "Run", "Ask"].map(|name| json!({"$ref": format!("#/$defs/{name}")}));
    let step = closed(json!({
        "id": {"type": "integer", "minimum": 0},
        "action": {"oneOf": actions},
        "depends_on": {"type": "array", "items": {"type": "integer", "minimum": 0}},
        "note": {"anyOf": [{"type": "string"}, {"type": "null"}], "default": null},
    }));
    let mut plan = closed(json!({
        "goal": {"type": "string"},
        "dry_run": {"type": "boolean", "default": false},
        "steps": {"type": "array", "items": step, "minItems": 1},
    }));
    plan["$defs"] = action_definitions();
    plan
}

fn action_definitions() -> Value {
    let line = json!({"type": "integer", "minimum": 1});
    let filter = closed(json!({
        "field": {"type": "string"},
        "operator": {"enum": ["eq", "lt", "gt"]},
        "value": {"type": ["string", "number"]},
    }));
    json!({
        "Search": closed(json!({
            "kind": {"const": "search"},
            "query": {"type": "string", "minLength": 1},
            "limit": {"type": "integer", "minimum": 1, "maximum": 100},
            "filters": {"type": "array", "items": filter},
        })),
        "Edit": closed(json!({
            "kind": {"const": "edit"},
            "path": {"type": "string"},
            "range": closed(json!({"start": line, "end": line})),
            "replacement": {"type": "string"},
        })),
        "Run": closed(json!({
            "kind": {"const": "run"},
            "command": {"type": "array", "items": {"type": "string"}, "minItems": 1},
            "timeout_seconds": {"type": "number", "exclusiveMinimum": 0},
        })),
        "Ask": closed(json!({"kind": {"const": "ask"}, "question": {"type": "string"}})),
    })
}

pub fn source_file() -> Value {
    closed(json!({
        "path": {"type": "string", "minLength": 1},
        "language": {"enum": ["python", "rust", "typescript"]},
        "content": {"type": "string"},
        "overwrite": {"type": "boolean"},
    }))
}

pub fn readings() -> Value {
    let reading = closed(json!({
        "id": {"type": "integer", "minimum": 1},
        "station": {"type": "string"},
        "latitude": {"type": "number", "minimum": -90, "maximum": 90},
        "longitude": {"type": "number", "minimum": -180, "maximum": 180},
        "samples": {"type": "array", "items": {"type": "number"}},
        "count": {"type": "integer", "minimum": 0},
        "checked": {"type": "boolean"},
    }));
    closed(json!({"records": {"type": "array", "items": reading}}))
}

pub fn article() -> Value {
    let section = closed(json!({"heading": {"type": "string", "maxLength": 60}, "body": {"type": "string"}}));
    closed(json!({
        "title": {"type": "string", "minLength": 1, "maxLength": 120},
        "sections": {"type": "array", "items": section, "minItems": 1},
        "keywords": {"type": "array", "items": {"type": "string"}, "maxItems": 10},
    }))
}
