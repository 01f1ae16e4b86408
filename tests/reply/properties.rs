//! What holds for every reply in every format.

use fastrand::Rng;
use json_sofar::{Cause, Dialect, Event, Outcome, Part, Reply, Report, Source};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::bodies::{Format, Script, earned, pieces};
use super::driver::replay;

fn for_every_format(seed: u64, mut check: impl FnMut(&Script, Format, Vec<u8>, &mut Rng)) {
    let mut rng = Rng::with_seed(seed);
    let script = Script::random(&mut rng);
    for format in Format::all() {
        check(&script, format, script.body(format, &mut rng), &mut rng);
    }
}

fn values(report: &Report) -> Vec<Option<String>> {
    let parts = [report.content()].into_iter().chain(report.calls());
    parts.map(|part| part.value().ok().map(|value| value.to_string())).collect()
}

/// Damages a body with bytes that mean something to a framer or to JSON.
fn damage(body: &mut Vec<u8>, rng: &mut Rng) {
    const SCRAPS: [&str; 12] = ["\"", "\\", "\n", "\r", " ", "}", "{", "1", "0", ",", "\\ud83d", "\",\"error\":\"x"];
    for _ in 0..rng.usize(1..4) {
        let at = rng.usize(..body.len());
        body.splice(at..at + rng.usize(0..2), SCRAPS[rng.usize(..SCRAPS.len())].bytes());
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_format_gives_back_the_script_with_its_interleaved_calls(seed: u64) {
        for_every_format(seed, |script, format, body, _| {
            for source in [Source::Provider, Source::Auto, Source::Live, Source::Dialect(format.dialect())] {
                let report = replay(&Reply::options().source(source), [&body[..]]);
                assert_eq!((report.outcome(), report.dialect()), (Outcome::Complete, Some(format.dialect())), "{report}");
                assert_eq!(report.finish_reason(), Some(script.finish_reason(format.dialect())));
                assert_eq!(report.output_tokens(), Some(script.tokens()));
                assert_eq!(report.content().text(), script.content());
                assert_eq!(report.calls().iter().map(|call| call.text()).collect::<Vec<_>>(), script.arguments());
                for (number, call) in report.calls().iter().enumerate() {
                    assert_eq!(call.id().zip(call.name()), Some((&*format!("call_{number}"), &*format!("tool_{number}"))));
                    assert_eq!(call.value().unwrap().to_value(), call.text().parse::<serde_json::Value>().unwrap());
                }
            }
        });
    }

    #[test]
    fn a_stop_for_length_cuts_a_reply_with_calls_and_a_last_call_that_came_as_an_object(seed: u64) {
        for_every_format(seed, |script, format, _, rng| {
            let script = Script { stops_for_length: true, ..script.clone() };
            let report = replay(&Reply::options(), [&script.body(format, rng)[..]]);
            let Some((last, others)) = report.calls().split_last() else {
                return assert_eq!((report.outcome(), report.cause()), (Outcome::Complete, None));
            };
            let came_as_object = matches!(format.dialect(), Dialect::Gemini | Dialect::Ollama)
                || matches!(format, Format::Plain(Dialect::Anthropic | Dialect::Bedrock | Dialect::GeminiInteractions))
                // A server sends `{}` for arguments that were cut, too.
                || last.text() == "{}";
            assert_eq!((report.outcome(), report.cause()), (Outcome::Cut, Some(Cause::TokenLimit)));
            assert_eq!(last.outcome(), if came_as_object { Outcome::Cut } else { Outcome::Complete });
            assert!(others.iter().all(|call| call.outcome() == Outcome::Complete));
        });
    }

    #[test]
    fn any_split_gives_the_same_report(seed: u64, is_damaged: bool, is_auto: bool) {
        let options = Reply::options().source(if is_auto { Source::Auto } else { Source::Provider });
        for_every_format(seed, |_, _, mut body, rng| {
            if is_damaged {
                damage(&mut body, rng);
            }
            let whole = replay(&options, [&body[..]]).to_string();
            for longest in [9, 700] {
                assert_eq!(replay(&options, pieces(&body, longest, rng)).to_string(), whole);
            }
        });
    }

    #[test]
    fn no_truncated_body_is_complete_with_another_value(seed: u64) {
        for_every_format(seed, |_, _, body, rng| {
            let whole = values(&replay(&Reply::options(), [&body[..]]));
            for _ in 0..12 {
                let report = replay(&Reply::options(), [&body[..rng.usize(..body.len())]]);
                if report.outcome() == Outcome::Complete {
                    assert_eq!(values(&report), whole);
                } else {
                    assert_eq!(report.cause(), Some(Cause::Dropped), "{report}");
                    assert!(values(&report).iter().zip(&whole).all(|(part, whole)| part.is_none() || part == whole));
                }
            }
        });
    }

    #[test]
    fn complete_is_earned(seed: u64, word in "x[a-zA-Z_]{0,12}") {
        let mut rng = Rng::with_seed(seed);
        Format::all().into_iter().for_each(|format| earned::check(format, &word, &mut rng));
    }

    #[test]
    fn chunks_read_as_the_body_does(seed: u64) {
        for_every_format(seed, |_, format, body, _| {
            let text = String::from_utf8_lossy(&body);
            let chunks: Vec<&str> = match format {
                Format::Plain(_) => vec![&text],
                Format::Stream(Dialect::Ollama) => text.lines().collect(),
                Format::Stream(Dialect::Bedrock) | Format::GeminiArray => return,
                Format::Stream(_) => text.lines().filter_map(|line| line.strip_prefix("data: ")).collect(),
            };
            let mut reply = Reply::options().build().unwrap();
            chunks.iter().for_each(|chunk| reply.push_json(chunk).unwrap());
            assert_eq!(reply.finish().to_string(), replay(&Reply::options(), [&body[..]]).to_string());
        });
    }

    #[test]
    fn learned_frames_agree_with_the_full_parse(seed: u64) {
        for_every_format(seed, |_, _, mut body, rng| {
            for _ in 0..4 {
                let parsed = replay(&Reply::options().parse_every_event(), [&body[..]]);
                assert_eq!(replay(&Reply::options(), pieces(&body, 900, rng)).to_string(), parsed.to_string());
                damage(&mut body, rng);
            }
        });
    }

    #[test]
    fn each_part_gets_one_event_with_its_whole_value(seed: u64) {
        for_every_format(seed, |script, _, body, rng| {
            let mut roots = vec![None; 1 + script.arguments().len()];
            let mut on_event = |part: Part<'_>, event: Event<'_>| {
                if let Event::Value { path, value } = event && path.depth() == 0 {
                    let slot = if let Part::Call { position, .. } = part { position + 1 } else { 0 };
                    assert_eq!(roots[slot].replace(value.to_string()), None);
                }
            };
            let mut reply = Reply::options().build().unwrap();
            pieces(&body, 300, rng).into_iter().for_each(|piece| reply.push_with(piece, &mut on_event).unwrap());
            let report = reply.finish_with(&mut on_event);
            assert_eq!(roots, values(&report));
        });
    }
}

#[test]
fn ten_thousand_interleaved_replies_read_as_they_do_alone() {
    let (mut rng, formats, options) = (Rng::with_seed(7), Format::all(), Reply::options());
    let bodies: Vec<_> =
        formats.iter().cycle().take(10_000).map(|&format| Script::random(&mut rng).body(format, &mut rng)).collect();
    let mut open: Vec<_> = bodies.iter().map(|body| (options.build().unwrap(), &body[..], &body[..])).collect();
    while !open.is_empty() {
        let turn = rng.usize(..open.len());
        let (reply, rest, body) = &mut open[turn];
        reply.push(rest.split_off(..rng.usize(..1500).min(rest.len())).unwrap()).unwrap();
        if rest.is_empty() {
            assert_eq!(reply.finish().to_string(), replay(&options, [*body]).to_string());
            open.swap_remove(turn);
        }
    }
}
