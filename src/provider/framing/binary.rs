//! The binary event stream of Amazon Bedrock.

use crate::Error;
use crate::provider::unreadable;

const PRELUDE: usize = 12;
const CHECKSUM: usize = 4;

/// Finds the end of a frame from the length in its prelude, once the prelude's checksum has vouched for it.
#[derive(Debug, Clone, Default)]
pub(crate) struct Prelude {
    bytes: [u8; PRELUDE],
    /// How much of the frame has gone by.
    seen: usize,
    has_read_one: bool,
}

impl Prelude {
    pub(super) fn find_end(&mut self, input: &[u8], max_event: usize) -> Result<Option<usize>, Error> {
        let before = self.seen;
        self.seen += input.len();
        if before < PRELUDE {
            let taken = input.len().min(PRELUDE - before);
            self.bytes[before..before + taken].copy_from_slice(&input[..taken]);
            if self.seen < PRELUDE {
                return Ok(None);
            }
            self.check(max_event)?;
        }
        let length = number(&self.bytes, 0);
        if self.seen < length {
            return Ok(None);
        }
        (self.seen, self.has_read_one) = (0, true);
        Ok(Some(length - before))
    }

    fn check(&self, max_event: usize) -> Result<(), Error> {
        let (length, headers_length) = (number(&self.bytes, 0), number(&self.bytes, 4));
        if !ends_in_checksum(&self.bytes) {
            return Err(match self.has_read_one || self.bytes.starts_with(&[0, 0]) {
                true => unreadable::because("the prelude of a Bedrock frame fails its checksum"),
                false => unreadable::foreign(&self.bytes),
            });
        }
        if length > max_event {
            return Err(unreadable::too_large(max_event));
        }
        if length < headers_length.saturating_add(PRELUDE + CHECKSUM) {
            return Err(unreadable::because("a Bedrock frame is shorter than its headers"));
        }
        Ok(())
    }
}

fn number(bytes: &[u8], at: usize) -> usize {
    u32::from_be_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]]) as usize
}

fn ends_in_checksum(bytes: &[u8]) -> bool {
    let end = bytes.len() - CHECKSUM;
    crc32fast::hash(&bytes[..end]) as usize == number(bytes, end)
}

/// What a frame holds between its prelude and its checksum.
#[derive(Debug)]
pub(crate) struct Message<'a> {
    /// The headers, then the payload.
    pub(crate) bytes: &'a [u8],
    pub(crate) headers_length: usize,
}

/// The headers that matter. Those that are missing are empty.
#[derive(Debug, Default)]
pub(crate) struct Headers<'a> {
    pub(crate) event_type: &'a [u8],
    pub(crate) is_failure: bool,
    pub(crate) error_name: &'a [u8],
    pub(crate) error_message: &'a [u8],
}

impl<'a> Message<'a> {
    /// Opens a frame that [`Prelude`] has delimited.
    pub(crate) fn open(frame: &'a [u8]) -> Result<Self, Error> {
        if !ends_in_checksum(frame) {
            return Err(unreadable::because("a Bedrock frame fails its checksum"));
        }
        Ok(Self { bytes: &frame[PRELUDE..frame.len() - CHECKSUM], headers_length: number(frame, 4) })
    }

    pub(crate) fn headers(&self) -> Result<Headers<'a>, Error> {
        let (mut headers, mut rest) = (Headers::default(), &self.bytes[..self.headers_length]);
        while !rest.is_empty() {
            let header = take_header(&mut rest);
            match header.ok_or_else(|| unreadable::because("the headers of a Bedrock frame are malformed"))? {
                (b":event-type", value) => headers.event_type = value,
                (b":message-type", value) => headers.is_failure = matches!(value, b"exception" | b"error"),
                (b":exception-type" | b":error-code", value) => headers.error_name = value,
                (b":error-message", value) => headers.error_message = value,
                _ => {}
            }
        }
        Ok(headers)
    }
}

fn take_header<'a>(rest: &mut &'a [u8]) -> Option<(&'a [u8], &'a [u8])> {
    let name_length = usize::from(*rest.split_off_first()?);
    let name = rest.split_off(..name_length)?;
    let value_length = match rest.split_off_first()? {
        0 | 1 => 0,
        2 => 1,
        3 => 2,
        4 => 4,
        5 | 8 => 8,
        9 => 16,
        6 | 7 => usize::from(u16::from_be_bytes(*rest.split_off(..2)?.first_chunk()?)),
        _ => return None,
    };
    Some((name, rest.split_off(..value_length)?))
}
