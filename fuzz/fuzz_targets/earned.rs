//! Promise 8: a reply that has been tampered with is never complete with another value.

#![no_main]

use json_sofar_fuzz::bodies::{Format, earned};
use libfuzzer_sys::fuzz_target;

fuzz_target!(|data: &[u8]| {
    let Some((&[format, ref seed @ ..], word)) = data.split_first_chunk::<9>() else { return };
    let (formats, mut rng) = (Format::all(), fastrand::Rng::with_seed(u64::from_le_bytes(*seed)));
    // No provider's finish reason begins with an x.
    earned::check(
        formats[usize::from(format) % formats.len()],
        &format!("x{}", String::from_utf8_lossy(word)),
        &mut rng,
    );
});
