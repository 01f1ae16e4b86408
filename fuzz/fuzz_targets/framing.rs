//! Each framing: however a body is damaged, a split of it changes nothing, and the report agrees with itself.

#![no_main]

use json_sofar::{Limits, Outcome, Reply, Source};
use json_sofar_fuzz::bodies::pieces;
use json_sofar_fuzz::wire::{damaged_body, report};
use libfuzzer_sys::fuzz_target;

fuzz_target!(|data: &[u8]| {
    let Some((&[choice, seed], rest)) = data.split_first_chunk() else { return };
    let mut rng = fastrand::Rng::with_seed(seed.into());
    let body = if choice & 1 == 0 { rest.to_vec() } else { damaged_body(rest) };
    let mut limits = Limits::default();
    if choice & 2 != 0 {
        (limits.event, limits.calls, limits.text) = (rng.usize(..600), rng.usize(..4), rng.usize(..400));
    }
    let options = Reply::options().limits(limits).source(if choice & 4 == 0 { Source::Provider } else { Source::Auto });

    let whole = report(&options, [&body[..]]);
    let text = whole.to_string();
    assert_eq!(report(&options, pieces(&body, rng.usize(1..400), &mut rng)).to_string(), text);
    serde_json::from_str::<serde::de::IgnoredAny>(&text).expect("a report is JSON");
    assert!(!whole.message().contains(char::is_control));
    if whole.outcome() == Outcome::Complete {
        assert!(whole.cause().is_none() && whole.parts().all(|part| part.value().is_ok() && part.marks().is_empty()));
    }
});
