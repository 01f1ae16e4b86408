//! A schema compiled by this crate and by `jsonschema`, and the verdicts of the two compared.

use json_sofar::{Error, Limits, Parser, ParserOptions, Schema};
use jsonschema::{Registry, Validator};
use serde_json::{Map, Value};

use super::dice::{Dice, chunks};
use super::document::Document;
use super::judge::Literals;
use super::schemas::{Keywords, schema_around};
use super::values::{self, same};

#[derive(Debug)]
pub struct Trial {
    pub source: Value,
    pub schema: Schema,
    pub oracle: Validator,
    pub literals: Literals,
    /// Values to read under the schema, valid or not.
    pub values: Vec<Value>,
    /// For the parsers that complete.
    pub options: ParserOptions,
}

impl Trial {
    /// A schema, the value that it was written around, and three near that.
    pub fn generate(dice: &mut Dice, keywords: Keywords) -> Self {
        let value = if dice.one_in(8) { values::value(dice, 0) } else { values::container(dice, 2) };
        let mut values: Vec<_> = (0..3).map(|_| values::near(dice, &value)).collect();
        let source = schema_around(dice, &value, keywords);
        values.push(value);
        Self::new(source, values)
    }

    pub fn new(source: Value, values: Vec<Value>) -> Self {
        Self::with_options(source.clone(), values, true, &Map::new())
            .unwrap_or_else(|| panic!("jsonschema refuses {source}"))
    }

    /// `None` where `jsonschema` refuses the schema.
    pub fn with_options(
        source: Value,
        values: Vec<Value>,
        formats: bool,
        resources: &Map<String, Value>,
    ) -> Option<Self> {
        let registry = Registry::new().extend(resources.clone()).ok()?.prepare().ok()?;
        let oracle = jsonschema::options().offline().should_validate_formats(formats).with_registry(&registry);
        let oracle = oracle.build(&source).ok()?;
        let options = Schema::options().formats(formats);
        let options = resources.iter().fold(options, |options, (uri, value)| options.resource(uri, value.clone()));
        let schema = options.build(&source).unwrap_or_else(|error| panic!("{error}\nschema: {source}"));
        let literals = Literals::of(resources.values().chain([&source]));
        Some(Self { source, schema, oracle, literals, values, options: Parser::options() })
    }

    /// Gives up on a completion sooner. A fuzzer would take a hundred full searches in a row for a hang.
    #[allow(clippy::field_reassign_with_default, reason = "outside the crate there is no other way to set a limit")]
    pub fn with_few_steps(self) -> Self {
        let mut limits = Limits::default();
        limits.steps = 10_000;
        Self { options: self.options.limits(limits), ..self }
    }

    pub fn documents(&self, seed: u64) -> impl Iterator<Item = Document<'_>> {
        self.values.iter().zip(seed..).map(|(value, seed)| Document::strict(value, seed))
    }

    pub fn is_valid(&self, document: &Document) -> bool {
        self.oracle.is_valid(document.root.value)
    }

    /// The schema and the text so far, for a failure's message.
    pub fn at(&self, document: &Document, cut: usize) -> String {
        let (read, rest) = document.text.as_bytes().split_at(cut);
        let [read, rest] = [read, rest].map(String::from_utf8_lossy);
        format!("\nschema: {}\nread: {read}\nrest: {rest}", self.source)
    }

    /// The verdict is the oracle's in both modes without coercion, and a valid value comes through unchanged.
    pub fn check_verdict(&self, document: &Document, seed: u64) {
        let valid = self.is_valid(document);
        for mut parser in [Parser::strict(&self.schema), Parser::options().coerce(false).build(&self.schema)] {
            let result = read(&mut parser, &chunks(document.text.as_bytes(), 7, seed));
            let right = result.as_ref().map_or(!valid, |value| valid && same(value, document.root.value));
            assert!(right, "valid is {valid}, but got {result:?}{}", self.at(document, document.text.len()));
        }
    }

    /// An alarm comes no later than it is due, and no earlier than the text is beyond help.
    pub fn check_alarm(&self, document: &Document) {
        let mut parser = Parser::strict(&self.schema);
        let alarm = document.text.bytes().position(|byte| parser.push([byte]).is_err()).map(|index| index + 1);
        if let Some(due) = self.due(document) {
            assert!(alarm.is_some_and(|alarm| alarm <= due), "late alarm{}", self.at(document, due));
        }
        let Some(alarm) = alarm else { return };
        for value in document.continuations(alarm).iter().chain([document.root.value]) {
            assert!(!self.oracle.is_valid(value), "false alarm, since {value} is valid{}", self.at(document, alarm));
        }
    }

    /// One byte past the first inner value that fails whatever follows it.
    pub fn due(&self, document: &Document) -> Option<usize> {
        const CONDITIONAL: [&str; 6] =
            ["then", "else", "dependencies", "dependentSchemas", "unevaluatedProperties", "unevaluatedItems"];
        let root = &document.root;
        self.oracle
            .iter_errors(root.value)
            .filter(|error| !error.evaluation_path().as_str().split('/').any(|step| CONDITIONAL.contains(&step)))
            .filter_map(|error| Some(root.find(error.instance_path().as_str())?.span.end + 1))
            .filter(|&due| due < root.span.end)
            .min()
    }
}

pub fn read(parser: &mut Parser, chunks: &[&[u8]]) -> Result<Value, Error> {
    chunks.iter().try_for_each(|chunk| parser.push(chunk))?;
    Ok(parser.finish()?.to_value())
}
