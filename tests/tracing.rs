//! The `tracing` feature. A subscriber hears every thread, so this test has a process of its own.

#![cfg(feature = "tracing")]

use std::io::{Read, Seek};
use std::sync::Arc;

use json_sofar::{Delta, Reply};

#[test]
fn a_cut_reply_gives_one_warning_without_the_models_text() {
    let log = Arc::new(tempfile::tempfile().unwrap());
    tracing_subscriber::fmt().without_time().with_writer(Arc::clone(&log)).init();
    for text in ["{\"secret\": \"text", "{}"] {
        let mut reply = Reply::options().max_tokens(4096).build().unwrap();
        for delta in [Delta::Content(text.into()), Delta::Finish("length".into()), Delta::Usage { output_tokens: 256 }]
        {
            reply.push_delta(delta).unwrap();
        }
        reply.finish();
        reply.finish();
    }
    let mut lines = String::new();
    (&*log).rewind().and_then(|()| (&*log).read_to_string(&mut lines)).unwrap();
    assert_eq!(
        lines.trim(),
        "WARN json_sofar: a model's reply was cut outcome=\"cut\" cause=\"hidden-limit\" \
         tokens_asked=4096 output_tokens=256"
    );
}
