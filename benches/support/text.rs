//! Random prose, source code and Chinese.

use fastrand::Rng;

#[rustfmt::skip]
const WORDS: [&str; 48] = [
    "the", "answer", "is", "mostly", "correct", "but", "a", "second", "step", "of", "argument", "lacks", "support",
    "and", "source", "in", "table", "does", "not", "match", "claim", "about", "revenue", "for", "quarter", "reader",
    "would", "need", "more", "context", "to", "follow", "summary", "with", "an", "example", "that", "shows", "how",
    "result", "was", "measured", "on", "customer", "invoice", "request", "timeout", "configuration",
];

const HANZI: &str = "的一是在不了有和人这中大为上个国我以要他时来用们生到作地于出就分对成会可主发年动同工也能下过子说产种面而方后多定行学法所民得经十三之进着等部度家电力里如水化高自二理起小物现实加量都两体制机当使点从业本去把性好应开它合还因由其些然前外天政四日那社义事平形相全表间样与关各重新线内数正心反你明看原又么利比或但质气第向道命此变条只没结解问意建月公无系军很情者最立代想已通并提直题";

pub fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

pub fn word(rng: &mut Rng) -> &'static str {
    pick(rng, &WORDS)
}

pub fn identifier(rng: &mut Rng) -> String {
    format!("{}_{}", word(rng), word(rng))
}

/// A sentence of about `words` words, now and then with a quotation or a dash.
pub fn sentence(rng: &mut Rng, words: usize) -> String {
    let words: Vec<_> = (0..rng.usize(words / 2 + 1..=words * 3 / 2))
        .map(|_| match rng.u8(..60) {
            0 => format!("\"{}\"", word(rng)),
            1 => format!("{} \u{2014}", word(rng)),
            _ => word(rng).to_owned(),
        })
        .collect();
    words.join(" ") + "."
}

/// At least `bytes` of code, with the line ends, quotes and backslashes that JSON must escape.
pub fn code(rng: &mut Rng, bytes: usize) -> String {
    let mut code = String::new();
    while code.len() < bytes {
        let (name, other) = (identifier(rng), word(rng));
        let line = match rng.u8(..8) {
            0 => format!("fn {name}({other}: &str) -> Result<usize, Error> {{"),
            1 => format!("let {name} = {other}.get({}).unwrap_or_default();", rng.u8(..)),
            2 => format!("println!(\"{other}: {{}}\\n\", {name});"),
            3 => format!("// {}", sentence(rng, 8)),
            4 => format!("if {name}.len() > {} && {other} != \"{}\" {{", rng.u16(..), word(rng)),
            5 => format!("{other}.push({name}[index]);"),
            6 => "}".into(),
            _ => String::new(),
        };
        code.extend(["    ".repeat(rng.usize(..4)), line, "\n".into()]);
    }
    code
}

/// About `characters` of Chinese, with its punctuation and the odd figure.
pub fn chinese(rng: &mut Rng, characters: usize) -> String {
    let mut text = String::new();
    for _ in 0..rng.usize(characters / 2..=characters * 3 / 2) {
        match rng.u8(..100) {
            0..7 => text.push('，'),
            7..10 => text.push('。'),
            10 => text.push_str(&rng.u16(..3000).to_string()),
            _ => text.push_str(&HANZI[rng.usize(..HANZI.len() / 3) * 3..][..3]),
        }
    }
    text
}
