//! Bodies that are nearly right, which reach deeper than random bytes.

use fastrand::Rng;
use json_sofar::{Dialect, ReplyOptions, Report};

use crate::bodies::{Format, Script, bedrock_frame};

pub fn report<'a>(options: &ReplyOptions, pieces: impl IntoIterator<Item = &'a [u8]>) -> Report {
    let mut reply = options.build().expect("no schema is compiled");
    _ = pieces.into_iter().try_for_each(|piece| reply.push(piece));
    reply.finish()
}

/// The events of a generated reply, chosen by the first two bytes, and the edits that the other bytes spell.
fn events_and_edits(data: &[u8]) -> (Format, Vec<Vec<u8>>, impl Iterator<Item = &[u8]>) {
    let (&[format, seed], edits) = data.split_first_chunk().unwrap_or((&[0, 0], &[]));
    let (formats, mut rng) = (Format::all(), Rng::with_seed(seed.into()));
    let format = formats[usize::from(format) % formats.len()];
    (format, Script::random(&mut rng).events(format, &mut rng), edits.split(|&byte| byte == 0xFE).take(16))
}

/// Replaces up to seven bytes of an event. A Bedrock frame gets new checksums, unless the edit says otherwise.
fn edit(format: Format, event: &mut Vec<u8>, place: u8, cut: u8, new: &[u8]) {
    let splice = |bytes: &mut Vec<u8>| {
        let at = (usize::from(place) + usize::from(cut >> 4) * 256) % (bytes.len() + 1);
        bytes.splice(at..bytes.len().min(at + usize::from(cut & 7)), new.iter().copied());
    };
    let payload_start = event.iter().skip(12).position(|&byte| byte == b'{').map(|at| at + 12);
    match payload_start
        .filter(|start| format == Format::Stream(Dialect::Bedrock) && cut & 8 == 0 && start + 4 < event.len())
    {
        Some(start) => {
            let mut payload = event[start..event.len() - 4].to_vec();
            splice(&mut payload);
            *event = bedrock_frame(&[(":event-type", "contentBlockDelta")], &payload);
        }
        None => splice(event),
    }
}

/// A generated body with some of its events edited.
pub fn damaged_body(data: &[u8]) -> Vec<u8> {
    let (format, mut events, edits) = events_and_edits(data);
    for bytes in edits {
        if let [event, place, cut, new @ ..] = bytes {
            let event = usize::from(*event) % events.len();
            edit(format, &mut events[event], *place, *cut, new);
        }
    }
    events.concat()
}

/// A generated body in which one event is edited again and again, and sent twice after each edit,
/// then once as it was before, and once more.
pub fn stream_of_lookalikes(data: &[u8]) -> Vec<u8> {
    let (format, mut events, mut edits) = events_and_edits(data);
    let at = usize::from(*edits.next().and_then(<[u8]>::first).unwrap_or(&0)) % events.len();
    let (mut event, rest) = (events[at].clone(), events.split_off(at));
    for bytes in edits {
        if let [place, cut, new @ ..] = bytes {
            let before = event.clone();
            edit(format, &mut event, *place, *cut, new);
            events.extend([event.clone(), event.clone(), before, event.clone()]);
        }
    }
    [events, rest].concat().concat()
}
