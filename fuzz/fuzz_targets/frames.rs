//! Learned frames against the full parse.

#![no_main]

use json_sofar::Reply;
use json_sofar_fuzz::wire::{damaged_body, report, stream_of_lookalikes};
use libfuzzer_sys::fuzz_target;

fuzz_target!(|data: &[u8]| {
    let Some((&choice, rest)) = data.split_first() else { return };
    let body = if choice & 1 == 0 { stream_of_lookalikes(rest) } else { damaged_body(rest) };
    let learned = report(&Reply::options(), body.chunks(usize::from(choice) * 8 + 1));
    let parsed = report(&Reply::options().parse_every_event(), [&body[..]]);
    assert_eq!(learned.to_string(), parsed.to_string(), "{}", String::from_utf8_lossy(&body));
});
