//! What the two client examples share: the server, the request, and what is printed.

use std::env;
use std::error::Error;
use std::fmt::Display;

use futures::{Stream, StreamExt};
use json_sofar::{OwnedEvent, Update};
use serde_json::{Value, json};

/// Any server that speaks OpenAI's chat dialect.
pub(crate) struct Server {
    pub(crate) base_url: String,
    pub(crate) model: String,
    pub(crate) key: String,
}

impl Server {
    pub(crate) fn from_env() -> Result<Self, Box<dyn Error>> {
        let needed = |name| env::var(name).map_err(|_| format!("set {name}; the top of this example says how"));
        Ok(Self {
            base_url: needed("OPENAI_BASE_URL")?.trim_end_matches('/').into(),
            model: needed("OPENAI_MODEL")?,
            key: env::var("OPENAI_API_KEY").unwrap_or_default(),
        })
    }

    /// Asks for a grade. The program's arguments are stop sequences: try `}`.
    pub(crate) fn request(&self) -> Value {
        let schema = json!({
            "type": "object",
            "properties": {
                "score": {"type": "integer", "minimum": 0, "maximum": 5},
                "summary": {"type": "string", "maxLength": 80},
                "verdict": {"type": "string", "enum": ["pass", "fail"]},
            },
            "required": ["score", "summary", "verdict"],
            "additionalProperties": false,
        });
        let mut request = json!({
            "model": self.model,
            "messages": [{"role": "user", "content": "Grade this answer from 0 to 5, as JSON: 2 + 2 = 5"}],
            "response_format": {"type": "json_schema", "json_schema": {"name": "grade", "strict": true, "schema": schema}},
            "max_completion_tokens": 200,
            "stream": true,
            "stream_options": {"include_usage": true},
        });
        if env::args().len() > 1 {
            request["stop"] = env::args().skip(1).collect();
        }
        request
    }
}

/// Prints each member as soon as it is final, and then the report.
pub(crate) async fn print(mut updates: impl Stream<Item = Result<Update, impl Display>> + Unpin) {
    while let Some(update) = updates.next().await {
        match update {
            Ok(Update::Event { event: OwnedEvent::Value { pointer, value }, .. }) if !pointer.is_empty() => {
                eprintln!("{pointer} = {value}");
            }
            Ok(Update::Report(report)) => println!("{report}"),
            Ok(_) => {}
            // The report still follows, with what arrived before this.
            Err(error) => eprintln!("the connection failed: {error}"),
        }
    }
}
