//! Cuts a file into blocks of whole rows, holding no more of it than one block.

use std::io::{self, Read};
use std::ops::Range;

use memchr::{memchr, memchr_iter, memrchr};

use super::members::value_length;

/// Enough rows to be worth handing to another thread, and few enough to stay in its cache.
const BLOCK: usize = 256 << 10;
/// The most bytes of one row.
const LONGEST_ROW: usize = 64 << 20;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// How files begin that must be unpacked or converted first, and what to say of them.
const SIGNATURES: [(&[u8], &str); 11] = [
    (b"\x1f\x8b", "compressed with gzip; pipe it through `zcat`"),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd; pipe it through `zstdcat`"),
    (b"\xfd7zXZ", "compressed with xz; pipe it through `xzcat`"),
    (b"BZh", "compressed with bzip2; pipe it through `bzcat`"),
    (b"\x04\x22\x4d\x18", "compressed with lz4; pipe it through `lz4cat`"),
    (b"PK\x03\x04", "a compressed zip archive; unpack it"),
    (b"PAR1", "Parquet; export it as JSON Lines"),
    (b"\xff\xfe", "UTF-16; convert it to UTF-8"),
    (b"\xfe\xff", "UTF-16; convert it to UTF-8"),
    (b"{\0", "UTF-16; convert it to UTF-8"),
    (b"[\0", "UTF-16; convert it to UTF-8"),
];

/// Where a row begins. Both count from 1, and the column in bytes.
#[derive(Debug, Clone, Copy)]
pub(super) struct Position {
    pub(super) line: u64,
    /// `None` for the first row of its line.
    pub(super) column: Option<u64>,
}

#[derive(Default)]
pub(super) struct Block {
    text: Vec<u8>,
    rows: Vec<(Position, Result<Range<usize>, &'static str>)>,
}

impl Block {
    /// Each row, or why there is none where one should be.
    pub(super) fn rows(&self) -> impl Iterator<Item = (Position, Result<&[u8], &'static str>)> {
        self.rows.iter().map(|(position, range)| (*position, range.clone().map(|range| &self.text[range])))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Layout {
    /// A row on each line, which is found without parsing.
    Lines,
    /// One value after another on any number of lines, perhaps in an array.
    Values,
}

pub(super) struct Rows {
    source: Box<dyn Read + Send>,
    /// What has been read and is in no block yet.
    pending: Vec<u8>,
    is_at_end: bool,
    layout: Layout,
    is_in_array: bool,
    /// The line at which `pending` begins, and the bytes of that line before it.
    line: u64,
    column: u64,
    line_of_last_row: u64,
}

impl Rows {
    /// Fails if the file is of a kind that cannot hold rows as it is.
    pub(super) fn new(source: Box<dyn Read + Send>) -> io::Result<Self> {
        let (pending, layout) = (Vec::new(), Layout::Lines);
        let mut rows = Self {
            source,
            pending,
            is_at_end: false,
            layout,
            is_in_array: false,
            line: 1,
            column: 0,
            line_of_last_row: 0,
        };
        rows.read_more()?;
        if let Some((_, what)) = SIGNATURES.iter().find(|(signature, _)| rows.pending.starts_with(signature)) {
            return Err(io::Error::other(format!("it is {what}")));
        }
        rows.layout = layout_of(rows.head());
        Ok(rows)
    }

    /// The beginning of the file, until a block is taken.
    pub(super) fn head(&self) -> &[u8] {
        without_filler(&self.pending)
    }

    /// The file from its start, if `first` is the only block that was taken.
    pub(super) fn into_reader(self, first: Block) -> Box<dyn Read + Send> {
        Box::new(io::Cursor::new(first.text).chain(io::Cursor::new(self.pending)).chain(self.source))
    }

    pub(super) fn has_read_all(&self) -> bool {
        self.is_at_end
    }

    pub(super) fn is_exhausted(&self) -> bool {
        self.is_at_end && self.pending.is_empty() && !self.is_in_array
    }

    /// The next rows; none only at the end of the file, or where it has a whole block of blank lines.
    pub(super) fn next_block(&mut self) -> io::Result<Block> {
        if self.pending.len() < BLOCK {
            self.read_more()?;
        }
        let mut rows = Vec::new();
        let taken = loop {
            let taken = self.cut(&mut rows);
            if taken > 0 || self.is_at_end {
                break taken;
            } else if self.pending.len() >= LONGEST_ROW {
                return self.skip_long_row();
            }
            self.read_more()?;
        };
        if self.is_at_end && std::mem::take(&mut self.is_in_array) {
            let position = Position { line: self.line, column: None };
            rows.push((position, Err("The file ends before its array does, so rows may be missing.")));
        }
        let pending = self.pending.split_off(taken);
        Ok(Block { text: std::mem::replace(&mut self.pending, pending), rows })
    }

    /// Reading as much again as is pending keeps the work on a long row linear.
    fn read_more(&mut self) -> io::Result<()> {
        if !self.is_at_end {
            let wanted = self.pending.len().max(BLOCK);
            self.pending.reserve_exact(wanted + 1);
            self.is_at_end = self.source.by_ref().take(wanted as u64).read_to_end(&mut self.pending)? < wanted;
        }
        Ok(())
    }

    /// Lists the whole rows that are pending, and returns the length of the text that is done with.
    fn cut(&mut self, rows: &mut Vec<(Position, Result<Range<usize>, &'static str>)>) -> usize {
        let mut at = 0;
        loop {
            let start = self.pass_separators(at);
            let rest = &self.pending[start..];
            let length = match self.layout {
                _ if rest.is_empty() => return start,
                Layout::Lines => memchr(b'\n', rest),
                Layout::Values => value_or_wreck(rest, self.indent_at(start)),
            };
            let Some(length) = length.or(self.is_at_end.then_some(rest.len())) else { return start };
            let row = start..start + rest[..length].trim_ascii_end().len();
            rows.push((self.position(), Ok(row)));
            at = start + length;
            self.count_lines(start..at);
        }
    }

    fn pass_separators(&mut self, from: usize) -> usize {
        let mut at = from;
        loop {
            let rest = without_filler(&self.pending[at..]);
            at = self.pending.len() - rest.len();
            match (self.layout, rest.first()) {
                (Layout::Values, Some(b',')) => {}
                (Layout::Values, Some(b'[')) if !self.is_in_array => self.is_in_array = true,
                (Layout::Values, Some(b']')) if self.is_in_array => self.is_in_array = false,
                _ => break,
            }
            at += 1;
        }
        self.count_lines(from..at);
        at
    }

    /// The columns before the row at `start`, if it is the first of its line.
    fn indent_at(&self, start: usize) -> Option<usize> {
        let before = &self.pending[start.saturating_sub(self.column as usize)..start];
        let is_first = self.line > self.line_of_last_row && before.iter().all(u8::is_ascii_whitespace);
        is_first.then_some(self.column as usize)
    }

    fn position(&mut self) -> Position {
        let is_first = std::mem::replace(&mut self.line_of_last_row, self.line) < self.line;
        Position { line: self.line, column: (!is_first).then_some(self.column + 1) }
    }

    fn count_lines(&mut self, range: Range<usize>) {
        let text = &self.pending[range];
        match memrchr(b'\n', text) {
            Some(last) => {
                self.line += memchr_iter(b'\n', text).count() as u64;
                self.column = (text.len() - last - 1) as u64;
            }
            None => self.column += text.len() as u64,
        }
    }

    fn skip_long_row(&mut self) -> io::Result<Block> {
        if self.layout == Layout::Values {
            return Err(io::Error::other(format!("the row on line {} is longer than 64 MiB", self.line)));
        }
        let rows = vec![(self.position(), Err("The row is longer than 64 MiB."))];
        while memchr(b'\n', &self.pending).is_none() && !self.is_at_end {
            self.pending = Vec::new();
            self.read_more()?;
        }
        self.pending.drain(..memchr(b'\n', &self.pending).unwrap_or(self.pending.len()));
        Ok(Block { text: Vec::new(), rows })
    }
}

/// Passes over white space, and over the byte order marks that joined files have in their midst.
pub(super) fn without_filler(mut text: &[u8]) -> &[u8] {
    while let Some(rest) = text.trim_ascii_start().strip_prefix(BYTE_ORDER_MARK) {
        text = rest;
    }
    text.trim_ascii_start()
}

fn layout_of(head: &[u8]) -> Layout {
    let (first, others) = head.split_at(memchr(b'\n', head).unwrap_or(head.len()));
    let is_array = head.strip_prefix(b"[").is_some_and(|items| matches!(items.trim_ascii_start(), [b'{' | b']', ..]));
    let has_others = !others.trim_ascii().is_empty();
    let is_lines = match value_length(first) {
        Ok(length) if without_filler(&first[length..]).is_empty() => !is_array || has_others,
        _ if is_array => false,
        // The first line may be a broken row, or a title. The second line of an indented row opens no object.
        _ => others.trim_ascii_start().starts_with(b"{") || !head.starts_with(b"{"),
    };
    if is_lines { Layout::Lines } else { Layout::Values }
}

/// The length of the value that opens `text`; `None` if its end is not in sight. A broken one reaches to where another
/// row seems to begin: at the same indent or, within a line, with the same first key.
fn value_or_wreck(text: &[u8], indent: Option<usize>) -> Option<usize> {
    let error = match value_length(text) {
        Ok(length) => return (length < text.len()).then_some(length),
        Err(error) if error.is_eof() => return None,
        Err(error) => error,
    };
    let line = error.line().checked_sub(2).and_then(|breaks| memchr_iter(b'\n', text).nth(breaks));
    let opening = &text[..memchr_iter(b'"', text).nth(1).map_or(1, |quote| quote + 1).min(64)];
    let from = line.unwrap_or(error.column().saturating_sub(opening.len())).max(1);
    memchr_iter(b'{', text.get(from..)?).map(|at| from + at).find(|&at| {
        let (before, trimmed) = (&text[..at], text[..at].trim_ascii_end());
        let starts_line = |indent: usize| before[trimmed.len()..].iter().nth_back(indent) == Some(&b'\n');
        indent.is_some_and(starts_line) || trimmed.ends_with(b",") && text[at..].starts_with(opening)
    })
}
