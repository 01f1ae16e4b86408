//! The bounds on what is read, and on the work spent.

/// Bounds on input and work. Passing one is an error that names it.
///
/// ```
/// use json_sofar::{ErrorKind, Limits, Parser, Schema};
///
/// let mut limits = Limits::default();
/// limits.depth = 2;
/// let mut parser = Parser::options().limits(limits).build(&Schema::any());
/// assert_eq!(parser.push("[[[").unwrap_err().kind(), ErrorKind::Limit);
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Objects and arrays open at once. Default: 256.
    pub depth: usize,
    /// Bytes of model text, prose included. Default: 64 MiB. A parser reads at most 512 MiB, whatever is set.
    pub text: usize,
    /// Bytes of one event on the wire. Default: 32 MiB.
    pub event: usize,
    /// Bytes of one number. Default: 1,024.
    pub number: usize,
    /// Bytes in a run of white space outside strings, until the value has ended. Default: 16 KiB.
    pub white_space: usize,
    /// Tool calls in one reply. Default: 1,024.
    pub calls: usize,
    /// Steps for compiling a schema, and for each completion. A step is about one subschema or one supplied value.
    /// Default: 1,000,000.
    pub steps: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            depth: 256,
            text: 64 << 20,
            event: 32 << 20,
            number: 1024,
            white_space: 16 << 10,
            calls: 1024,
            steps: 1_000_000,
        }
    }
}
