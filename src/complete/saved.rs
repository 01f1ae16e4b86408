//! A completion as text, to carry it to another process.
//!
//! The value is a flat list of tokens, since a `serde_json::Value` would lose the order of members and the spelling of
//! numbers. A token is a bracket, a literal, a number, or a key or string after one `"`.

use serde_json::{Value, json};

use super::{Completion, Mark, MarkKind};
use crate::base::error::{Error, ErrorKind};
use crate::base::kind::{Container, Kind, Literal};
use crate::tape::{Tape, Tip, View};

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// Writing a value recurses, so text from elsewhere must not choose the depth.
const DEEPEST: usize = 2048;

/// A mark's pointer, its kind and its flags.
type SavedMark = (String, String, [bool; 4]);

impl Completion<'_> {
    /// All of it as text, marks and error included, which [`restore`](Completion::restore) reads in the same version of
    /// this crate.
    ///
    /// ```
    /// use json_sofar::{Completion, Parser, Schema};
    ///
    /// let mut parser = Parser::new(&Schema::any());
    /// parser.push(r#"{"score": 4.20, "reason": "It is wr"#)?;
    /// let copy = Completion::restore(&parser.complete()?.save())?;
    /// assert_eq!(copy.to_string(), r#"{"score":4.20,"reason":"It is wr"}"#);
    /// assert!(copy.get::<&str>("/reason").is_err());
    /// # Ok::<(), json_sofar::Error>(())
    /// ```
    pub fn save(&self) -> String {
        let mut tokens = Vec::new();
        write_tokens(self.view(), &mut tokens);
        let flags = |mark: &Mark| [mark.extended, mark.had_begun, mark.is_closed_only, mark.is_doubted];
        let marks: Vec<_> = self.marks().iter().map(|mark| (&mark.pointer, mark.kind.as_str(), flags(mark))).collect();
        json!([VERSION, tokens, marks, self.error()]).to_string()
    }

    /// The completion that [`save`](Self::save) wrote.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Syntax`] if the text is damaged, is from another version, or nests more than 2,048 deep.
    pub fn restore(saved: &str) -> Result<Completion<'static>, Error> {
        let message = || format!("this is not a completion that json-sofar {VERSION} can restore");
        read(saved).ok_or_else(|| Error::new(ErrorKind::Syntax, message()))
    }
}

fn write_tokens(value: View<'_>, tokens: &mut Vec<String>) {
    match value.kind() {
        Kind::Object => {
            tokens.push("{".to_owned());
            for (key, member) in value.members() {
                tokens.push(format!("\"{key}"));
                write_tokens(member, tokens);
            }
            tokens.push("}".to_owned());
        }
        Kind::Array => {
            tokens.push("[".to_owned());
            value.items().for_each(|item| write_tokens(item, tokens));
            tokens.push("]".to_owned());
        }
        _ => tokens.push(value.as_str().map_or_else(|| value.to_string(), |text| format!("\"{text}"))),
    }
}

fn read(saved: &str) -> Option<Completion<'static>> {
    let (version, tokens, marks, error): (String, Vec<String>, Vec<SavedMark>, Value) =
        serde_json::from_str(saved).ok()?;
    let marks = marks.into_iter().map(read_mark).collect::<Option<_>>()?;
    let error = if error.is_null() { None } else { Some(Error::from_fields(&error)?) };
    let tape = read_tape(&tokens).filter(|_| version == VERSION)?;
    Some(Completion::owned(Box::new(tape), marks, error))
}

fn read_mark((pointer, kind, [extended, had_begun, is_closed_only, is_doubted]): SavedMark) -> Option<Mark> {
    let kinds = [MarkKind::Cut, MarkKind::Implied, MarkKind::Default, MarkKind::Invented, MarkKind::Dropped];
    let kind = kinds.into_iter().find(|known| known.as_str() == kind)?;
    Some(Mark { pointer, kind, extended, had_begun, is_closed_only, is_doubted })
}

fn read_tape(tokens: &[String]) -> Option<Tape> {
    let (mut tape, mut tokens) = (Tape::default(), tokens.iter().map(String::as_str));
    while !tape.is_finished() {
        let mut token = tokens.next()?;
        match (tape.top().container, token) {
            (Some(Container::Object), "}") | (Some(Container::Array), "]") => {
                tape.end_container();
                continue;
            }
            (Some(Container::Object), _) => {
                tape.push_key(token.strip_prefix('"')?);
                token = tokens.next()?;
            }
            _ => {}
        }
        match token {
            "{" | "[" if tape.depth() == DEEPEST => return None,
            "{" => tape.open(Container::Object),
            "[" => tape.open(Container::Array),
            "null" => tape.push_literal(Literal::Null),
            "true" => tape.push_literal(Literal::True),
            "false" => tape.push_literal(Literal::False),
            _ if token.starts_with('"') => tape.push_scalar(Tip::String, &token[1..], ""),
            _ => tape.push_scalar(Tip::Number, token.parse::<serde_json::Number>().is_ok().then_some(token)?, ""),
        }
    }
    tokens.next().is_none().then_some(tape)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Parser, Schema};

    #[test]
    fn a_restored_completion_answers_as_the_first_does_at_any_cutoff() {
        let schema = json!({
            "required": ["z", "kind", "day", "given"],
            "properties": {"kind": {"const": "k"}, "day": {"minLength": 4, "type": "string"}, "given": {"default": 1}},
            "additionalProperties": {"maximum": 5},
        });
        let schema = Schema::new(&schema).unwrap();
        let start = r#"{"z": 4.20, "\"{": [true, null, {}, "]", -1e2, false], "day": "Monday", "#;
        for text in [r#""n": 7}"#, r#""n": 1,000}"#, r#""kind": "k", "given": 2}"#].map(|end| [start, end].concat()) {
            for length in 1..=text.len() {
                let mut parser = Parser::new(&schema);
                _ = parser.push(&text[..length]);
                let first = parser.complete().unwrap();
                let copy = Completion::restore(&first.save()).unwrap();
                assert_eq!(
                    (copy.to_string(), copy.marks(), copy.error()),
                    (first.to_string(), first.marks(), first.error())
                );
                for pointer in ["", "/z", "/\"{/3", "/day", "/kind", "/n"] {
                    assert_eq!(copy.get::<Value>(pointer), first.get::<Value>(pointer));
                }
                assert_eq!(copy.deserialize::<Value>(), first.deserialize::<Value>());
            }
        }
    }

    #[test]
    fn damaged_text_is_refused() {
        let restore = |version, tokens: &[&str]| Completion::restore(&json!([version, tokens, [], null]).to_string());
        assert!(restore(VERSION, &["[", "1", "]"]).is_ok());
        assert!(restore("0.0.0", &["[", "1", "]"]).is_err());
        let deep = [["["; DEEPEST + 1], ["]"; DEEPEST + 1]].concat();
        for tokens in [
            &[][..],
            &["["],
            &["]"],
            &["[", "}"],
            &["{", "1", "1", "}"],
            &["{", "\"a", "}"],
            &["+1"],
            &["1", "2"],
            &deep,
        ] {
            assert!(restore(VERSION, tokens).is_err(), "{tokens:?}");
        }
    }
}
