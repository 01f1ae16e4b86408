//! Drives the lexer over a long chunk of valid UTF-8, where tokens taken whole and piece by piece take turns.
//!
//! Both go through the same [`round`](Lexer::round). The compiler makes a copy for each, and the first stays small.

use super::input::{BLOCK, Ending, Input};
use super::word::BareKey;
use super::{Exit, Lexer, Sink, State, Step, Stop};

impl Lexer {
    /// As [`read`](Self::read), and faster on a long text. The lexer must be between characters.
    #[inline(always)]
    pub(crate) fn read_text<S: Sink>(&mut self, text: &str, sink: &mut S) -> (usize, Stop) {
        assert!(self.is_between_characters());
        let mut ending = Ending::EMPTY;
        ending.copy(text.as_bytes());
        let mut input = Input::of_text(text, self.offset, self.state);
        loop {
            let step = match self.whole_tokens(&mut input, sink) {
                Exit::Declined if input.peek() == Err(Exit::NearEnd) => {
                    input.pad(&ending);
                    continue;
                }
                Exit::Declined => input.taking(false, |input| self.pieces(input, &ending, &mut sink.apart())),
                exit => Err(exit),
            };
            if let Err(Exit::Stop(stop)) = step {
                return (self.leave(input), stop);
            }
        }
    }

    /// Reads a text as long as its tokens can be taken whole.
    #[inline(always)]
    fn whole_tokens<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Exit {
        if !self.may_take_whole(input, sink) {
            return Exit::Declined;
        }
        input.taking(
            true,
            #[inline(always)]
            |input| loop {
                if let Err(exit) = self.round(input, sink) {
                    return exit;
                }
            },
        )
    }

    /// Reads a text piece by piece, until whole tokens are worth another try.
    #[inline(never)]
    fn pieces<'a, S: Sink>(&mut self, input: &mut Input<'a>, ending: &'a Ending, sink: &mut S) -> Step {
        input.taking(
            false,
            #[inline(always)]
            |input| loop {
                match self.round(input, sink) {
                    Err(Exit::NearEnd) => input.pad(ending),
                    step => step?,
                }
                if self.may_take_whole(input, sink) {
                    return Ok(());
                }
            },
        )
    }

    /// The conditions for whole tokens. They are tested here once, and not again for each token.
    #[inline(always)]
    fn may_take_whole<S: Sink>(&self, input: &Input<'_>, sink: &S) -> bool {
        let is_between_tokens = (State::Value as u8..=State::AfterValue as u8).contains(&(input.state as u8));
        // Only the general way ends the value at a scalar, and goes on with white space from the last chunk.
        let is_usual = match input.peek() {
            Ok(b'{' | b'[') => true,
            Ok(b'!'..) => self.nesting.depth > 0,
            _ => self.nesting.depth > 0 && self.blank.end != input.offset(),
        };
        sink.takes_whole()
            && is_between_tokens
            && is_usual
            && self.bare_key == BareKey::None
            && self.limits.white_space.min(self.limits.number) >= BLOCK
    }
}
