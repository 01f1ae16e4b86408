//! What each thread does: reads the replies of a job, each against its request.

use std::io::{self, Read};

use foldhash::HashMap;
use json_sofar::{ErrorKind, Outcome, Reply, ReplyOptions, Report, SchemaCache};

use super::envelope::{self, Body, Envelope, id_of_result};
use super::jobs::{Job, LogFile, Work};
use super::requests::{Found, Requests};
use super::rows::{Block, without_filler};
use super::settings::{Settings, join};
use super::tally::{Entry, Place, Tally, Verdict};

/// How many different requests, and compiled schemas, a thread keeps ready.
const KEPT: usize = 256;

#[derive(Clone)]
pub(super) struct Judge<'a> {
    /// What the arguments ask for, with no request; and the same for a reply that has no request of its own.
    base: ReplyOptions,
    fallback: ReplyOptions,
    /// The arguments give a schema or a request, so a reply with no request is checked all the same.
    has_fallback: bool,
    requests: Option<&'a Requests>,
    writes_lines: bool,
    /// The text of the current request, and the options of recent ones by their text.
    request: Vec<u8>,
    options: HashMap<Vec<u8>, ReplyOptions>,
    /// Each thread makes its own, since threads that share a schema contend for its count of references.
    schemas: Option<SchemaCache>,
}

/// What a job has found.
#[derive(Default)]
pub(super) struct Findings {
    pub(super) tally: Tally,
    /// The output of `--json`.
    pub(super) lines: Vec<u8>,
    /// The numbers of the requests that were answered.
    pub(super) answered: Vec<u32>,
}

/// Whether a reply has a request, which is then in [`Judge::request`].
enum Asked {
    Yes,
    No,
    /// It should have one, and this says why it has none.
    Unknown(&'static str),
}

impl<'a> Judge<'a> {
    pub(super) fn new(
        base: ReplyOptions,
        fallback: Option<ReplyOptions>,
        requests: Option<&'a Requests>,
        writes_lines: bool,
    ) -> Self {
        let (has_fallback, fallback) = (fallback.is_some(), fallback.unwrap_or_else(|| base.clone()));
        let (request, options) = (Vec::new(), HashMap::default());
        Self { base, fallback, has_fallback, requests, writes_lines, request, options, schemas: None }
    }

    pub(super) fn run(&mut self, (file, work): Job) -> Findings {
        let mut findings = Findings::default();
        let place = Place { path: &file.path, position: None };
        match work {
            Work::Rows(block) => self.rows(&file, &block, &mut findings),
            Work::Body(body) => self.body(&file, place, body, &mut findings),
            Work::Unreadable(error) => {
                self.record(&Entry::unreadable(place, None, &cannot_read(&error)), &mut findings)
            }
        }
        findings
    }

    fn body(&mut self, file: &LogFile, place: Place<'_>, mut body: impl Read, findings: &mut Findings) {
        let asked = self.request_for(file, None);
        let report = self.reply(&asked).and_then(|mut reply| match io::copy(&mut body, &mut reply) {
            // That kind of error is the reply's own, and is in the report.
            Err(error) if error.kind() != io::ErrorKind::InvalidData => Err(cannot_read(&error)),
            _ => Ok(reply.finish()),
        });
        self.conclude(place, None, &asked, report, file.request.is_some(), findings);
    }

    fn rows(&mut self, file: &LogFile, block: &Block, findings: &mut Findings) {
        let ids: Vec<_> = block.rows().map(|(_, line)| id_of_result(line.ok()?)).collect();
        // Each look-up waits for memory several times, and in a loop of their own those waits overlap.
        let found: Vec<_> = ids.iter().map(|id| self.requests?.find(id.as_ref()?)).collect();
        let mut settings = Settings::new();
        for (((position, line), id), found) in block.rows().zip(&ids).zip(found) {
            let place = Place { path: &file.path, position: Some(position) };
            if let (Ok(line), Some(id)) = (line, id) {
                let asked = self.request_for(file, found);
                // If it fails, the line may be broken. The slower way below tells.
                if let Ok(mut reply) = self.reply(&asked)
                    && reply.push_json(line).is_ok()
                {
                    self.conclude(place, Some(id), &asked, Ok(reply.finish()), false, findings);
                    findings.answered.extend(found.map(|found| found.number));
                    continue;
                }
            }
            envelope::for_each(line, &mut settings, |envelope, settings| match envelope {
                Ok(envelope) => self.row(file, place, &envelope, settings, findings),
                Err(message) => self.record(&Entry::unreadable(place, None, &message), findings),
            });
        }
    }

    fn row(
        &mut self,
        file: &LogFile,
        place: Place<'_>,
        envelope: &Envelope<'_>,
        settings: &Settings,
        findings: &mut Findings,
    ) {
        let id = envelope.id();
        let found = self.requests.zip(id.as_deref()).and_then(|(requests, id)| requests.find(id));
        findings.answered.extend(found.map(|found| found.number));
        let mut asked = self.request_for(file, found);
        if envelope.has_request {
            join(settings.members().iter().map(Vec::as_slice), &mut self.request);
            asked = Asked::Yes;
        }
        let body = match envelope.body() {
            Body::Bare(body) => body.into(),
            Body::Wrapped(body) => body,
            Body::Unusable(message) => return self.record(&Entry::unreadable(place, id.as_deref(), message), findings),
        };
        // JSON of no dialect is more likely a model's text that was logged than a provider's fault.
        let is_response = !matches!(body.trim_ascii_start(), [b'{' | b'[' | b'`', ..]);
        let report = self.reply(&asked).map(|mut reply| {
            // The error of a push is in the report.
            _ = reply.push(body);
            reply.finish()
        });
        self.conclude(place, id.as_deref(), &asked, report, is_response, findings);
    }

    /// Looks for a reply's request outside its row.
    fn request_for(&mut self, file: &LogFile, found: Option<Found>) -> Asked {
        if let Some((requests, found)) = self.requests.zip(found) {
            let written = requests.write_settings(found, &mut self.request);
            return written
                .map_or(Asked::Unknown("Several different requests have the id of this reply"), |()| Asked::Yes);
        }
        match &file.request {
            Some(text) => {
                without_filler(text).clone_into(&mut self.request);
                Asked::Yes
            }
            None if self.requests.is_none() || self.has_fallback => Asked::No,
            None => Asked::Unknown("No request has the id of this reply"),
        }
    }

    fn reply(&mut self, asked: &Asked) -> Result<Reply, String> {
        let built = match (asked, self.options.get(&self.request)) {
            (Asked::No | Asked::Unknown(_), _) => self.fallback.build(),
            (Asked::Yes, Some(options)) => options.build(),
            (Asked::Yes, None) => {
                if self.options.len() == KEPT {
                    self.options.clear();
                }
                let text = str::from_utf8(&self.request).map_err(|_| "Its request is not UTF-8.")?;
                let schemas = self.schemas.get_or_insert_with(|| SchemaCache::new(KEPT));
                let options = self.base.clone().cache(schemas).request_json(text);
                self.options.entry(self.request.clone()).or_insert(options).build()
            }
        };
        built.map_err(|error| format!("Its request cannot be used: {error}."))
    }

    /// `is_response` tells that the body surely came from the server, so that even an error page is a reply.
    fn conclude(
        &self,
        place: Place<'_>,
        id: Option<&str>,
        asked: &Asked,
        report: Result<Report, String>,
        is_response: bool,
        findings: &mut Findings,
    ) {
        let report = match &report {
            Ok(report) => report,
            Err(message) => return self.record(&Entry::unreadable(place, id, message), findings),
        };
        if let Some(error) = report.error().filter(|error| error.kind() == ErrorKind::Wire && !is_response) {
            return self
                .record(&Entry::unreadable(place, id, &format!("It cannot be read as one reply: {error}.")), findings);
        }
        findings.tally.without_request += u64::from(matches!(asked, Asked::No) && !self.has_fallback);
        let (id, verdict) = (id.or(report.id()), Verdict::Read(report.outcome()));
        let entry = Entry { place, id, verdict, message: report.message(), report: Some(report) };
        match asked {
            Asked::Unknown(reason) if report.outcome() == Outcome::Complete => {
                let message = format!("{reason}, so it was not checked against its schema.");
                self.record(&Entry { verdict: Verdict::Unchecked, message: &message, ..entry }, findings);
            }
            _ => self.record(&entry, findings),
        }
    }

    fn record(&self, entry: &Entry<'_>, findings: &mut Findings) {
        findings.tally.add(entry);
        if self.writes_lines {
            entry.write_json(&mut findings.lines);
        }
    }
}

fn cannot_read(error: &io::Error) -> String {
    format!("The file cannot be read: {error}.")
}
