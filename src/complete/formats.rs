//! The shape of each format, as a guide to the shortest ending of a cut string.

use std::sync::{Arc, OnceLock};

use crate::schema::{Automaton, Delegate};

const DATE: &str = concat!(
    "([0-9]{4}-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)",
    "|([0-9]{2}(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00)-02-29)",
);
const TIME: &str = r"([01][0-9]|2[0-3]):[0-5][0-9]:([0-5][0-9]|60)(\.[0-9]+)?([Zz]|[+-]([01][0-9]|2[0-3]):[0-5][0-9])";
const LABEL: &str = "[a-zA-Z0-9]([a-zA-Z0-9-]*[a-zA-Z0-9])?";
const OCTET: &str = "(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])";
const ESCAPED: &str = "%[0-9a-fA-F]{2}";
const POINTER: &str = "(/([^~/]|~[01])*)*";

const URI_CHARACTERS: &str = r"A-Za-z0-9._~!$&'()*+,;=\-";
/// RFC 3987, section 2.2: what an IRI allows beyond a URI, and what it allows in a query too.
const IRI_CHARACTERS: [&str; 2] = [
    r"[\xA0-\x{D7FF}\x{F900}-\x{FDCF}\x{FDF0}-\x{FFEF}\x{10000}-\x{DFFFD}\x{E1000}-\x{EFFFD}--\p{NChar}]",
    r"[\x{E000}-\x{F8FF}\x{F0000}-\x{FFFFD}\x{100000}-\x{10FFFD}]",
];

/// A format's name, whether its shape matches nothing else, and that shape: a regular expression in Rust's syntax that
/// the whole of any string in the format matches.
type Shape = (&'static str, bool, fn() -> String);

const SHAPES: [Shape; 19] = [
    ("date", false, || DATE.to_owned()),
    ("time", false, || TIME.to_owned()),
    ("date-time", false, || format!("{DATE}[Tt]{TIME}")),
    ("duration", false, || "P(([0-9]+[YMWD])+(T([0-9]+[HMS])+)?|T([0-9]+[HMS])+)".to_owned()),
    ("email", false, email),
    ("idn-email", false, email),
    ("hostname", false, host),
    ("idn-hostname", false, international_host),
    ("ipv4", false, ipv4),
    ("ipv6", false, ipv6),
    ("uri", true, || uri(["", ""], false)),
    ("uri-reference", true, || uri(["", ""], true)),
    ("iri", true, || uri(IRI_CHARACTERS, false)),
    ("iri-reference", true, || uri(IRI_CHARACTERS, true)),
    ("uri-template", false, uri_template),
    ("uuid", false, || "[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}".to_owned()),
    ("json-pointer", true, || POINTER.to_owned()),
    ("relative-json-pointer", false, || format!("(0|[1-9][0-9]*)(#|{POINTER})")),
    ("regex", false, regex),
];

/// The automata that lead a search towards strings that pass a delegate.
pub(super) fn automata(delegate: &Delegate) -> &[Arc<Automaton>] {
    static AUTOMATA: [OnceLock<Option<Arc<Automaton>>>; SHAPES.len()] = [const { OnceLock::new() }; _];
    let Some(index) = format_of(delegate).and_then(|format| SHAPES.iter().position(|shape| shape.0 == format)) else {
        return delegate.automata();
    };
    let (_, is_exact, shape) = SHAPES[index];
    AUTOMATA[index].get_or_init(|| Automaton::new(&format!("^(?s:{})$", shape()), is_exact).map(Arc::new)).as_slice()
}

/// How a made-up string had best begin. The first date is in the year 0, which many libraries refuse.
pub(super) fn opening(delegate: &Delegate) -> Option<&'static str> {
    matches!(format_of(delegate)?, "date" | "date-time").then_some("1970")
}

fn format_of(delegate: &Delegate) -> Option<&str> {
    (delegate.keyword == "format").then(|| delegate.argument().as_str())?
}

fn host() -> String {
    format!(r"{LABEL}(\.{LABEL})*")
}

fn international_host() -> String {
    format!(r"[^@]*[^\x00-\x7F]|([^@]*[^\x00-\x7F][.-]*)?{}", host())
}

fn email() -> String {
    let domain = format!(r"{}|\[({}|(?i:IPv6):{})\]", international_host(), ipv4(), ipv6());
    format!(r#"([^@". ]+(\.[^@". ]+)*|"([^"\\]|\\.)*")@({domain})"#)
}

/// RFC 3986, appendix A, with more characters everywhere and yet more in a query.
fn uri([more, in_query]: [&str; 2], may_be_relative: bool) -> String {
    let unit = |also: &str| format!("([{URI_CHARACTERS}{more}{also}]|{ESCAPED})");
    let address = format!(r"\[({}|[vV][0-9a-fA-F]+\.[{URI_CHARACTERS}:]+)\]", ipv6());
    let segments = format!("(/{}*)*", unit(":@"));
    let rooted =
        format!("//({}*@)?({address}|{}*)(:[0-9]*)?{segments}|/({}+{segments})?", unit(":"), unit(""), unit(":@"));
    let absolute = format!("[a-zA-Z][a-zA-Z0-9+.-]*:({rooted}|{}+{segments})?", unit(":@"));
    let start = if may_be_relative { format!("({absolute}|{rooted}|{}+{segments})?", unit("@")) } else { absolute };
    format!(r"{start}(\?{}*)?(#{}*)?", unit(&format!(":@/?{in_query}")), unit(":@/?"))
}

fn uri_template() -> String {
    let name = format!("([a-zA-Z0-9_]|{ESCAPED})+");
    let variable = format!(r"{name}(\.{name})*(:[1-9][0-9]{{0,3}}|\*)?");
    format!(r"([^{{}}%]|{ESCAPED}|\{{[+#./;?&=,!@|]?{variable}(,{variable})*\}})*")
}

fn regex() -> String {
    let atom = r"[^\\\[(){]|\\.|\[([^\\\]]|\\.)*\]|\{[^}]*\}";
    (0..6).fold(format!("({atom})*"), |inner, _| format!(r"({atom}|\((\?[:=!]|\?<[=!]|\?<\w+>)?{inner}\))*"))
}

fn ipv4() -> String {
    format!(r"{OCTET}(\.{OCTET}){{3}}")
}

/// RFC 3986, section 3.2.2: eight groups, or fewer around one `::`.
fn ipv6() -> String {
    let group = "[0-9a-fA-F]{1,4}";
    let last = |count: usize| match count {
        0 => String::new(),
        1 => group.to_owned(),
        _ => format!("({group}:){{{}}}({group}:{group}|{})", count - 2, ipv4()),
    };
    let first = |most: usize| if most == 0 { String::new() } else { format!("(({group}:){{0,{}}}{group})?", most - 1) };
    let shortened: Vec<_> = (0..8).map(|count| format!("{}::{}", first(7 - count), last(count))).collect();
    format!("({}|{})", last(8), shortened.join("|"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::schema::{Schema, Verdict, Walk};

    #[test]
    fn an_exact_shape_matches_just_what_its_format_takes() {
        let pieces =
            "a: a:// // / : @ ? # [ ] [::1] [v1.x] [V1.é] [::1.2.3.04] [1::2::3] 80 99999 %2 %2f ~ ~0 . + \\ < é";
        let rare = [" ", "\u{9F}", "\u{E000}", "\u{FDD0}", "\u{1FFFE}", "\u{E0001}", "\u{E1000}", "😀", "\u{200E}"];
        let (pieces, mut rng) = (pieces.split(' ').chain(rare).collect::<Vec<_>>(), fastrand::Rng::with_seed(1));
        for (format, ..) in SHAPES.iter().filter(|shape| shape.1) {
            let schema = Schema::new(&json!({"format": format})).unwrap();
            let (delegate, mut passed) = (&schema.table().strings[0].delegates[0], 0);
            for _ in 0..20_000 {
                let start = ["", "a:", "a://", "/"][rng.usize(..4)].to_owned();
                let text = (0..rng.usize(..5)).fold(start, |text, _| text + pieces[rng.usize(..pieces.len())]);
                let mut walk = Walk::new(&automata(delegate)[0]);
                let matches = walk.follow(&text).and_then(|state| walk.matches(state)).unwrap();
                assert_eq!(Verdict::from(matches), delegate.test(&text), "{text:?} as {format}");
                passed += usize::from(matches);
            }
            assert!(passed > 1_000, "{format}");
        }
    }
}
