//! Choices drawn from a string of bytes.

/// A zero, and the end of the bytes, always give the simplest choice, so that inputs shrink well.
#[derive(Debug)]
pub struct Dice<'a>(pub &'a [u8]);

impl Dice<'_> {
    /// A number under `bound`, which is at most 256.
    pub fn below(&mut self, bound: usize) -> usize {
        self.0.split_off_first().map_or(0, |&byte| usize::from(byte) % bound)
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == odds - 1
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    /// A place from 0 to `length`, both included.
    pub fn place(&mut self, length: usize) -> usize {
        self.seed() as usize % (length + 1)
    }

    /// For choices that are many and not worth steering, such as where chunks end.
    pub fn seed(&mut self) -> u64 {
        (self.below(256) << 8 | self.below(256)) as u64
    }
}

/// `text` in random pieces of at most `longest` bytes, some of them empty.
pub fn chunks(mut text: &[u8], longest: usize, seed: u64) -> Vec<&[u8]> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut pieces = Vec::new();
    while !text.is_empty() {
        let piece;
        (piece, text) = text.split_at(rng.usize(..=longest).min(text.len()));
        pieces.push(piece);
    }
    pieces
}
