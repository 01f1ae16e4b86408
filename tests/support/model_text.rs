//! Replies as models write them: wrapped in prose, with slips, second thoughts and damage.

use serde_json::Value;

use super::dice::Dice;
use super::document::Document;

/// Text before and after a value that leaves no doubt about which is the answer.
pub const WRAPPINGS: [(&str, &str); 9] = [
    ("", ""),
    ("\u{feff}", "\n"),
    ("Here it is:\n", "\nThat's all."),
    ("```json\n", "\n```"),
    ("Sure é😀.\r\n```\r\n", ""),
    ("<think>Perhaps\n{\"a\": 1}\nor [2]</think>\n", ""),
    ("<thinking>\n```json\n[]\n```\n</thinking>", "<think>or {\"b\": 2}"),
    ("A draft:\n{\"a\": [tru\n</think>\n", ""),
    ("See [the guide](guide.md) for {name}.\n", "\n\n[More](more.md)"),
];

#[rustfmt::skip]
const FRAGMENTS: [&str; 51] = [
    "[THINK]", "[/THINK]", "[T", "<|channel|>analysis<|message|>", "<|channel|>final<|message|>", "<|end|>", ")",
    "\n", " ", "Note ", "é", "\u{feff}", "```json\n", "\n```\n", "`", "<think>", "</think>", "\n</think>\n",
    "<thinking>", "</thinking>", "<thi", "[1]", "[text](url)", "{name}", "{}", "{", "}", "[", "]", ",", ":", "\"", "'",
    "\\", "\\q", "\\n", "\\ud83d", "\\ude00", "\\u00", "//", "/*", "*/", "#", "True", "nul", "-", "4.", "1e999",
    "\"a\":1,", "\"a\":[1],", "                                        ",
];

/// Any reply at all: some of `values` among fragments, perhaps damaged, perhaps cut.
pub fn reply(dice: &mut Dice, values: &[Value]) -> Vec<u8> {
    let mut text = Vec::new();
    for _ in 0..=dice.below(3) {
        for _ in 0..dice.below(3) {
            text.extend(dice.pick(&FRAGMENTS).bytes());
        }
        let (value, (before, after)) = (&values[values.len() - 1 - dice.below(values.len())], dice.pick(&WRAPPINGS));
        let spell = dice.pick(&[Document::strict, Document::sloppy]);
        text.extend([before, &spell(value, dice.seed()).text, after].concat().bytes());
    }
    damage(dice, &mut text);
    text
}

/// Up to two insertions, changes or cuts.
pub fn damage(dice: &mut Dice, text: &mut Vec<u8>) {
    for _ in 0..dice.below(3) {
        let place = dice.place(text.len());
        match dice.below(5) {
            0 => text.truncate(place),
            1 => text.insert(place, dice.below(256) as u8),
            2 if place < text.len() => _ = text.remove(place),
            _ => _ = text.splice(place..place, dice.pick(&FRAGMENTS).bytes()),
        }
    }
}
