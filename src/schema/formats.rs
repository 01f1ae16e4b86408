//! The formats: `jsonschema`'s check of each, and its shape, as a guide to the shortest ending of a cut string.

use jsonschema::{Draft, formats};

/// `None` for a format that only a validator checks.
pub(super) fn check(format: &str, draft: Draft) -> Option<fn(&str) -> bool> {
    Some(match format {
        "date" => formats::is_valid_date,
        "date-time" => formats::is_valid_datetime,
        "duration" => formats::is_valid_duration,
        "email" => formats::is_valid_email,
        "hostname" if draft < Draft::Draft7 => formats::is_valid_hostname_rfc1034,
        "hostname" => formats::is_valid_hostname,
        "ipv4" => formats::is_valid_ipv4,
        "ipv6" => formats::is_valid_ipv6,
        "time" => formats::is_valid_time,
        "uri" => formats::is_valid_uri,
        "uri-reference" => formats::is_valid_uri_reference,
        "uuid" => formats::is_valid_uuid,
        _ => return None,
    })
}

const DATE: &str = concat!(
    "([0-9]{4}-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)",
    "|([0-9]{2}(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00)-02-29)",
);
const TIME: &str = r"([01][0-9]|2[0-3]):[0-5][0-9]:([0-5][0-9]|60)(\.[0-9]+)?([Zz]|[+-]([01][0-9]|2[0-3]):[0-5][0-9])";
const LABEL: &str = "[a-zA-Z0-9]([a-zA-Z0-9-]*[a-zA-Z0-9])?";
const OCTET: &str = "(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])";
const ESCAPED: &str = "%[0-9a-fA-F]{2}";
const POINTER: &str = "(/([^~/]|~[01])*)*";

/// A regular expression in Rust's syntax that the whole of any string in this format matches.
pub(super) fn shape(format: &str) -> Option<String> {
    let host = || format!(r"{LABEL}(\.{LABEL})*");
    let reference = || format!(r"([^%\[]|{ESCAPED}|\[({}|v[0-9a-fA-F]+\.[^\]]+)\])*", ipv6());
    let whole = match format {
        "date" => DATE.to_owned(),
        "time" => TIME.to_owned(),
        "date-time" => format!("{DATE}[Tt]{TIME}"),
        "duration" => "P(([0-9]+[YMWD])+(T([0-9]+[HMS])+)?|T([0-9]+[HMS])+)".to_owned(),
        "email" | "idn-email" => {
            let domain = format!(r"{}|[^@]*[^\x00-\x7F]|\[({}|(?i:IPv6):{})\]", host(), ipv4(), ipv6());
            format!(r#"([^@". ]+(\.[^@". ]+)*|"([^"\\]|\\.)*")@({domain})"#)
        }
        "hostname" => host(),
        "ipv4" => ipv4(),
        "ipv6" => ipv6(),
        "uri" | "iri" => format!("[a-zA-Z][a-zA-Z0-9+.-]*:{}", reference()),
        "uri-reference" | "iri-reference" => reference(),
        "uri-template" => {
            let name = format!("([a-zA-Z0-9_]|{ESCAPED})+");
            let variable = format!(r"{name}(\.{name})*(:[1-9][0-9]{{0,3}}|\*)?");
            format!(r"([^{{}}%]|{ESCAPED}|\{{[+#./;?&=,!@|]?{variable}(,{variable})*\}})*")
        }
        "uuid" => "[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}".to_owned(),
        "json-pointer" => POINTER.to_owned(),
        "relative-json-pointer" => format!("(0|[1-9][0-9]*)(#|{POINTER})"),
        "regex" => {
            let atom = r"[^\\\[(){]|\\.|\[([^\\\]]|\\.)*\]|\{[^}]*\}";
            (0..6).fold(format!("({atom})*"), |inner, _| format!(r"({atom}|\((\?[:=!]|\?<[=!]|\?<\w+>)?{inner}\))*"))
        }
        _ => return None,
    };
    Some(format!("^(?s:{whole})$"))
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
