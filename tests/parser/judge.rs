//! The judge of completions can fail: each kind of dishonest completion is caught.

use json_sofar::MarkKind::{self, Cut, Default, Dropped, Implied, Invented};

use crate::harness::{assert_rows, expect, json};
use crate::support::document::Document;
use crate::support::judge::{Fault, Judge, Literals};

/// The end of the text so far, a completion, its marks, and the judge's verdict.
type Row<'a> = (&'a str, &'a str, &'a [(&'a str, MarkKind)], Result<(), Fault>);

#[test]
fn the_judge_tells_honest_from_dishonest() {
    let mismarked = |pointer: &str| Err(Fault::Mismarked(pointer.into()));
    let rows: &[Row] = &[
        ("4.2", "[]", &[("", Cut), ("/0", Dropped)], Ok(())),
        ("4.", "[4]", &[("", Cut), ("/0", Cut)], Ok(())),
        ("標", r#"[4.2, "標", 0]"#, &[("", Cut), ("/1", Cut), ("/2", Invented)], Ok(())),
        ("tru", r#"[4.2, "標題", true]"#, &[("", Cut), ("/2", Implied)], Ok(())),
        ("4.2", "[]", &[("/0", Dropped)], mismarked("")),
        ("4.2", "[]", &[("", Cut)], mismarked("/0")),
        ("4.2", "[4.2]", &[("", Cut)], mismarked("/0")),
        ("4.2,", r#"[4.2, "x"]"#, &[("", Cut), ("/1", Default)], mismarked("/1")),
        ("4.2,", r#"[4.2, "x"]"#, &[("", Cut), ("/1", Cut)], mismarked("/1")),
        ("4.2,", r#"[4.2, "x"]"#, &[("", Cut), ("/1", Implied)], mismarked("/1")),
        ("標", r#"[4.2, ""]"#, &[("", Cut), ("/1", Cut)], mismarked("/1")),
        ("4.2,", "[4]", &[("", Cut)], Err(Fault::Lost("/0".into()))),
        ("4.2,", "[4.2]", &[("", Invented)], Err(Fault::Lost("".into()))),
        ("標", "[4.2]", &[("", Cut), ("/1", Dropped)], Err(Fault::TextLost("/1".into()))),
    ];
    let value = json(r#"[4.2, "標題", true]"#);
    let document = (0..).map(|seed| Document::strict(&value, seed)).find(|it| it.text.contains('標')).unwrap();
    assert_rows(rows, |(until, completion, marks, wanted)| {
        let cut = document.text.find(until).unwrap() + until.len();
        let got = Judge::new(&document, &Literals::default(), cut, marks).check(&json(completion));
        expect(got == *wanted, got)
    });
}
