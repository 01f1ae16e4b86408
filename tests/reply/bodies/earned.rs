//! Promise 8: a complete reply that has been tampered with is never complete with another value.

use fastrand::Rng;
use json_sofar::{Dialect, Outcome, Reply, Report, Source};
use serde_json::{Value, json};

use super::{Format, Script, Step, pieces, quoted};

/// What an agent would act on: the content's value, and each call's name and value.
fn values(report: &Report) -> Vec<(Option<&str>, Option<Value>)> {
    report.parts().map(|part| (part.name(), part.value().ok().map(|value| value.to_value()))).collect()
}

fn read(body: &[u8], source: Source, rng: &mut Rng) -> Report {
    let mut reply = Reply::options().source(source).build().expect("no schema is compiled");
    _ = pieces(body, 900, rng).into_iter().try_for_each(|piece| reply.push(piece));
    reply.finish()
}

/// Tampers with the reply that `rng` gives, in each way. `word` is a finish reason that no provider has.
pub fn check(format: Format, word: &str, rng: &mut Rng) {
    let script = Script::random(rng);
    let (events, has_calls) = (script.events(format, rng), !script.arguments().is_empty());
    let body = events.concat();
    let whole = read(&body, Source::Provider, rng);
    assert_eq!(whole.outcome(), Outcome::Complete, "{whole}");
    let mut expect = |what: &str, may_be_complete: bool, body: &[u8], source| {
        let report = read(body, source, &mut rng.fork());
        let is_same = may_be_complete && values(&report) == values(&whole);
        assert!(report.outcome() != Outcome::Complete || is_same, "{what}: {report}\n{}", body.escape_ascii());
    };
    let mut rng = Rng::with_seed(body.len() as u64);

    expect("cut", true, &body[..rng.usize(..body.len())], Source::Provider);

    // In Bedrock's stream, a checksum would give the change away.
    if format != Format::Stream(Dialect::Bedrock) {
        let text = String::from_utf8_lossy(&body);
        let reason = quoted(script.finish_reason(format.dialect()));
        expect("unknown reason", false, text.replace(&reason, &quoted(word)).as_bytes(), Source::Auto);
    }

    if let (Format::Plain(_), Ok(inner)) = (format, serde_json::from_slice::<Value>(&body)) {
        let rows = [
            json!({"custom_id": "r1", "response": {"status_code": 200, "body": inner}, "error": null}),
            json!({"custom_id": "r1", "result": {"type": "succeeded", "message": inner}}),
            json!({"key": "r1", "response": inner}),
            json!({"responses": [inner]}),
            json!({"logged_at": 7, word: inner}),
        ];
        rows.iter().for_each(|row| expect("wrapped", true, row.to_string().as_bytes(), Source::Auto));
    }

    let other = Script::random(&mut rng);
    let others =
        Format::all().into_iter().filter(|other| matches!((other, format), (Format::Plain(_), Format::Plain(_))));
    for other_format in others.chain([format]) {
        let second = other.body(other_format, &mut rng);
        expect("two bodies", false, &[&body[..], b"\n", &second].concat(), Source::Provider);
    }

    if !has_calls {
        let mut rival: Value = script.content().parse().expect("a script's content is JSON");
        if let Some(first) = rival.get_mut("k0") {
            *first = "another".into();
            let mut steps = script.steps.clone();
            steps.push(Step::Content(format!("{}{rival}", ["", "\n", " or rather ", "\n```json\n"][rng.usize(..4)])));
            let stops_for_length = rng.bool();
            expect("rival", false, &Script { steps, stops_for_length }.body(format, &mut rng), Source::Provider);
        }
        let steps = [Step::Content("It wrote ".into())].into_iter().chain(script.steps.clone());
        let steps = steps.chain([Step::Content(" but".into())].into_iter().take(rng.usize(0..2))).collect();
        expect("cut prose", false, &Script { steps, stops_for_length: true }.body(format, &mut rng), Source::Provider);
    }
}
