//! Opens the input, and reads the files that the options name.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use json_sofar::{Parser, Reply, ReplyOptions, Schema, Source};
use serde_json::Value;

use crate::args::Input;
use crate::exit::Failure;

/// A file or standard input.
pub(crate) struct Reader {
    name: String,
    source: Box<dyn Read + Send>,
    buffer: Vec<u8>,
}

impl Reader {
    pub(crate) fn open(path: Option<&Path>) -> Result<Self, Failure> {
        let (name, source): (_, Box<dyn Read + Send>) = match path.filter(|&path| path != Path::new("-")) {
            Some(path) => {
                let file = File::open(path).map_err(|error| Failure::about(path.display(), error))?;
                (path.display().to_string(), Box::new(file))
            }
            None => ("standard input".to_owned(), Box::new(io::stdin())),
        };
        Ok(Self { name, source, buffer: vec![0; 64 << 10] })
    }

    /// Whatever has arrived, as soon as anything has; `None` at the end.
    pub(crate) fn next_chunk(&mut self) -> Result<Option<&[u8]>, Failure> {
        loop {
            match self.source.read(&mut self.buffer) {
                Ok(length) => return Ok((length > 0).then(|| &self.buffer[..length])),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(Failure::about(&self.name, error)),
            }
        }
    }

    /// Its name, and all of it as JSON. `what` says what it should be.
    fn into_json(mut self, what: &str) -> Result<(String, Value), Failure> {
        let text = io::read_to_string(&mut self.source).map_err(|error| match error.kind() {
            io::ErrorKind::InvalidData => Failure::about(&self.name, "it is not UTF-8; if it is UTF-16, convert it"),
            _ => Failure::about(&self.name, error),
        })?;
        match serde_json::from_str(text.trim_start_matches('\u{feff}')) {
            Ok(json) => Ok((self.name, json)),
            Err(error) => Err(Failure::about(&self.name, format_args!("the {what} is not JSON: {error}"))),
        }
    }
}

pub(crate) fn schema(path: &Path) -> Result<Schema, Failure> {
    let (name, json) = Reader::open(Some(path))?.into_json("schema")?;
    Schema::new(&json).map_err(|error| Failure::about(name, error))
}

/// The options that the arguments ask for, with the request read from `request`.
pub(crate) fn options(input: &Input, request: Option<Reader>, source: Source) -> Result<ReplyOptions, Failure> {
    let parser = Parser::options().strict(input.strict).pick(input.pick.unwrap_or_default());
    let mut options = Reply::options().parser(parser).source(source);
    if let Some(path) = &input.schema {
        options = options.schema(&schema(path)?);
    }
    if let Some(reader) = request {
        let (name, body) = reader.into_json("request")?;
        if !body.is_object() {
            return Err(Failure::about(name, "a request body is a JSON object"));
        }
        options = options.request(&body);
    }
    Ok(options)
}

pub(crate) fn reply(input: &Input, source: Source) -> Result<Reply, Failure> {
    let request = input.request.as_deref().map(|path| Reader::open(Some(path))).transpose()?;
    options(input, request, source)?.build().map_err(|error| Failure::Message(error.to_string()))
}
