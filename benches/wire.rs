//! `Reply`, from bytes to report, against the ways in which a gateway would read the same bodies without it.

#[path = "../tests/reply/bodies/mod.rs"]
mod bodies;
#[path = "wire/peers.rs"]
mod peers;
#[path = "wire/requests.rs"]
mod requests;
mod support;

use std::hint::black_box;

use fastrand::Rng;
use json_sofar::{Dialect, Outcome, Reply, Schema, SchemaCache};

use bodies::{Format, Script, Step};
use support::pool::{self, Pool};
use support::race::Race;
use support::{documents, schemas};

/// The bodies of a pool's documents, and the length of each event.
struct Traffic {
    bodies: Vec<(Vec<u8>, Vec<usize>)>,
    events: usize,
}

/// Bodies beyond this would time the machine's memory, where a gateway reads a buffer that is in its cache.
const MAX_TRAFFIC: usize = 4 << 20;

impl Traffic {
    fn new(scripts: impl Iterator<Item = Script>, format: Format) -> Self {
        let (mut traffic, mut rng, mut bytes) = (Self { bodies: Vec::new(), events: 0 }, Rng::with_seed(1), 0);
        for script in scripts {
            let events = script.events(format, &mut rng);
            traffic.events += events.len();
            traffic.bodies.push((events.concat(), events.iter().map(Vec::len).collect()));
            bytes += events.iter().map(Vec::len).sum::<usize>();
            if bytes > MAX_TRAFFIC {
                break;
            }
        }
        traffic
    }

    /// Each body in pieces of `size`, or else an event at a time.
    fn pieces(&self, size: Option<usize>) -> Vec<Vec<&[u8]>> {
        let pieces = self.bodies.iter().map(|(body, lengths)| match size {
            Some(size) => body.chunks(size).collect(),
            None => lengths.iter().scan(&body[..], |rest, &length| rest.split_off(..length)).collect(),
        });
        pieces.collect()
    }
}

fn as_content(pool: &Pool) -> impl Iterator<Item = Script> {
    pool.documents.iter().map(|document| Script::of_content(document.deltas()))
}

/// Each document as two calls whose pieces alternate, so that no event is like the one before.
fn as_interleaved_calls(pool: &Pool) -> impl Iterator<Item = Script> {
    pool.documents.iter().map(|document| {
        let pieces = document.deltas().flat_map(|delta| [0, 1].map(|call| Step::Arguments(call, delta.into())));
        Script { steps: [Step::Begin(0), Step::Begin(1)].into_iter().chain(pieces).collect(), stops_for_length: false }
    })
}

fn ours(schema: &Schema, pieces: &[&[u8]]) {
    let mut reply = Reply::new(schema);
    for piece in pieces {
        reply.push(piece).unwrap();
    }
    assert_eq!(black_box(reply.finish()).outcome(), Outcome::Complete);
}

fn against_peers(race: &mut Race, pool: &Pool, dialect: Dialect) {
    let schema = Schema::new(&pool.schema).unwrap();
    let validator = jsonschema::validator_for(&pool.schema).unwrap();
    let traffic = Traffic::new(as_content(pool), Format::Stream(dialect));
    for (label, size) in [("event", None), ("1400B", Some(1400)), ("16KB", Some(16 << 10))] {
        let (case, bodies) = (format!("{dialect}/{}/{label}", pool.name), traffic.pieces(size));
        let mut time = |name, read: &dyn Fn(&[&[u8]])| {
            race.time(&format!("peers/{case}"), name, traffic.events, || bodies.iter().for_each(|pieces| read(pieces)))
        };
        let base = time("json-sofar", &|pieces| ours(&schema, pieces));
        let sonic = time("sonic-rs", &|pieces| peers::memchr_and_sonic(dialect, &validator, pieces));
        let usual = time("eventsource", &|pieces| peers::eventsource_and_serde(dialect, &validator, pieces));
        race.compare("ns an event: Reply, and memchr with sonic_rs::get", &case, base, sonic);
        race.compare("ns an event: Reply, and eventsource-stream with serde_json", &case, base, usual);
    }
}

/// The cost of a delta in a usual reply, and in one ten times as long.
fn scaling(race: &mut Race) {
    let pools = [17, 170].map(|steps| Pool::generate("plan", schemas::plan(), 16, |rng| documents::plan(rng, steps)));
    let schema = Schema::new(&pools[0].schema).unwrap();
    let cases = Format::all().into_iter().map(|format| (format, false));
    for (format, is_interleaved) in cases.chain([(Format::Stream(Dialect::OpenAiChat), true)]) {
        let case = match format {
            Format::Stream(dialect) if is_interleaved => format!("{dialect}/interleaved"),
            Format::Stream(dialect) => format!("{dialect}/stream"),
            Format::Plain(dialect) => format!("{dialect}/plain"),
            Format::GeminiArray => "gemini/array".to_owned(),
        };
        let [usual, tenfold] = [("4KB", &pools[0]), ("40KB", &pools[1])].map(|(size, pool)| {
            let scripts: Vec<_> =
                if is_interleaved { as_interleaved_calls(pool).collect() } else { as_content(pool).collect() };
            let traffic = Traffic::new(scripts.iter().cloned(), format);
            let deltas = scripts[..traffic.bodies.len()].iter().map(|script| script.steps.len()).sum();
            let bodies = traffic.pieces(Some(1400));
            race.time(&format!("scaling/{case}"), size, deltas, || {
                bodies.iter().for_each(|pieces| ours(&schema, pieces))
            })
        });
        race.compare("ns a delta: a value of 4 KB, and one of 40 KB", &case, usual, tenfold);
    }
}

/// From the request to the report, beside what it takes only to parse the request.
fn from_a_request(race: &mut Race) {
    for count in [50, 500] {
        let (request, cache) = (requests::with_tools(count), SchemaCache::new(64));
        let text = request.to_string();
        let mut time = |name, work: &dyn Fn()| race.time(&format!("request/{count}-tools"), name, 1, work);
        let parse = time("serde_json", &|| drop(black_box(serde_json::from_str::<serde_json::Value>(&text))));
        let ways = [
            ("value", time("value", &|| requests::read_one_call(&Reply::options().request(&request)))),
            ("cached", time("cached", &|| requests::read_one_call(&Reply::options().cache(&cache).request(&request)))),
            ("text", time("text", &|| requests::read_one_call(&Reply::options().request_json(&text)))),
        ];
        for (way, cost) in ways {
            race.compare("ns a request: Reply, and serde_json::from_str", &format!("{count} tools/{way}"), cost, parse);
        }
    }
}

fn main() {
    let mut race = Race::from_args();
    for pool in [pool::verdicts(), pool::tool_arguments(), pool::source_code(), pool::chinese()] {
        for dialect in [Dialect::OpenAiChat, Dialect::OpenAiResponses, Dialect::Anthropic] {
            against_peers(&mut race, &pool, dialect);
        }
    }
    scaling(&mut race);
    from_a_request(&mut race);
    race.finish();
}
