//! Opens the input, and reads the files that the options name.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use json_sofar::{Parser, Reply, ReplyOptions, Schema, Source};
use serde_json::Value;

use crate::args::Reading;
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

    /// Its name, and all of its text.
    fn into_text(mut self) -> Result<(String, String), Failure> {
        match io::read_to_string(&mut self.source) {
            Ok(text) => Ok((self.name, text.trim_start_matches('\u{feff}').to_owned())),
            Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                Err(Failure::about(self.name, "it is not UTF-8; if it is UTF-16 or compressed, convert it"))
            }
            Err(error) => Err(Failure::about(self.name, error)),
        }
    }
}

/// A request body from a file.
pub(crate) struct Request {
    name: String,
    pub(crate) text: String,
    pub(crate) json: Value,
}

impl Request {
    pub(crate) fn read(path: Option<&Path>) -> Result<Self, Failure> {
        let (name, text) = Reader::open(path)?.into_text()?;
        let json = json(&name, &text, "request")?;
        if !json.is_object() {
            return Err(Failure::about(name, "a request body is a JSON object"));
        }
        Ok(Self { name, text, json })
    }

    /// Fails if it is no request, or if its schema cannot be used.
    pub(crate) fn given_to(&self, options: ReplyOptions) -> Result<ReplyOptions, Failure> {
        let options = options.request(&self.json);
        options.build().map_err(|error| Failure::about(&self.name, error))?;
        Ok(options)
    }
}

/// `what` says what the text should be.
fn json(name: &str, text: &str, what: &str) -> Result<Value, Failure> {
    serde_json::from_str(text).map_err(|error| Failure::about(name, format_args!("the {what} is not JSON: {error}")))
}

pub(crate) fn schema(path: &Path) -> Result<Schema, Failure> {
    let (name, text) = Reader::open(Some(path))?.into_text()?;
    Schema::new(&json(&name, &text, "schema")?).map_err(|error| Failure::about(name, error))
}

/// The request that `--request` names.
pub(crate) fn request(reading: &Reading) -> Result<Option<Request>, Failure> {
    reading.request.as_deref().map(|path| Request::read(Some(path))).transpose()
}

/// The options that the arguments ask for, but for the request.
pub(crate) fn options(reading: &Reading, source: Source) -> Result<ReplyOptions, Failure> {
    let parser =
        Parser::options().strict(reading.strict).coerce(!reading.no_coerce).pick(reading.pick.unwrap_or_default());
    let mut options =
        Reply::options().parser(parser).source(source).choice(reading.choice).text_calls(reading.text_calls);
    if let Some(server) = reading.server {
        options = options.server(server);
    }
    if let Some(path) = &reading.schema {
        options = options.schema(&schema(path)?);
    }
    Ok(options)
}

pub(crate) fn reply(reading: &Reading, request: Option<&Request>, source: Source) -> Result<Reply, Failure> {
    let mut options = options(reading, source)?;
    if let Some(request) = request {
        options = request.given_to(options)?;
    }
    Ok(options.build()?)
}
