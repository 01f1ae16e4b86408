//! Finds the end of a broken value by its brackets, so that its inside is not searched for another.

#[derive(Debug, Clone, Copy)]
pub(crate) struct Skipper {
    depth: usize,
    quote: Option<u8>,
    escaped: bool,
    at_line_start: bool,
}

impl Skipper {
    pub(crate) fn new(depth: usize, quote: Option<u8>, at_line_start: bool) -> Self {
        Self { depth, quote, escaped: false, at_line_start }
    }

    /// Returns how many bytes belong to the value, and whether it has ended. A line that opens with a fence or a tag
    /// ends it too, since its brackets may never match.
    pub(crate) fn skip(&mut self, bytes: &[u8]) -> (usize, bool) {
        for (at, &byte) in bytes.iter().enumerate() {
            if self.depth == 0 || (self.at_line_start && matches!(byte, b'`' | b'<')) {
                return (at, true);
            }
            self.at_line_start = byte == b'\n' || (self.at_line_start && byte.is_ascii_whitespace());
            match (byte, self.quote) {
                _ if std::mem::take(&mut self.escaped) => {}
                (b'\\', Some(_)) => self.escaped = true,
                (b'\n', Some(_)) => self.quote = None,
                (_, Some(quote)) => self.quote = Some(quote).filter(|&quote| quote != byte),
                (b'"', None) => self.quote = Some(byte),
                (b'{' | b'[', None) => self.depth += 1,
                (b'}' | b']', None) => self.depth -= 1,
                (_, None) => {}
            }
        }
        (bytes.len(), false)
    }

    pub(crate) fn at_line_start(&self) -> bool {
        self.at_line_start
    }
}
