//! What a completion holds at a cutoff, and how each part of it is marked.

use json_sofar::Completion;

use crate::harness::{assert_rows, expect, fed, json};
use crate::support::values::same;

/// A schema, the text so far, the completion, and its marks in the form of [`marks`].
type Row<'a> = (&'a str, &'a str, &'a str, &'a str);

/// The marks as `kind` and pointer, in order of pointer. `cut+` is an extended string.
fn marks(completion: &Completion) -> String {
    let mut marks: Vec<_> = completion.marks().iter().collect();
    marks.sort_by_key(|mark| mark.pointer());
    let plus = |extended| if extended { "+" } else { "" };
    let marks: Vec<_> =
        marks.iter().map(|it| format!("{}{}{}", it.kind(), plus(it.is_extended()), it.pointer())).collect();
    marks.join(" ")
}

#[track_caller]
fn assert_completions(rows: &[Row]) {
    assert_rows(rows, |&(schema, text, wanted, wanted_marks)| {
        let parser = fed(schema, text);
        let completion = parser.complete().map_err(|error| error.to_string())?;
        let (value, marks) = (completion.to_value(), marks(&completion));
        expect(same(&value, &json(wanted)) && marks == wanted_marks, format_args!("{value} with {marks}"))
    });
}

/// Rows for the schema and text of a member `a`, which is required or not.
#[track_caller]
fn assert_members(required: bool, rows: &[Row]) {
    let required = if required { r#"["a"]"# } else { "[]" };
    let rows: Vec<_> = rows
        .iter()
        .map(|(schema, text, value, marks)| {
            let schema = format!(r#"{{"type": "object", "properties": {{"a": {schema}}}, "required": {required}}}"#);
            let value = if value.is_empty() { "{}".into() } else { format!(r#"{{"a": {value}}}"#) };
            [schema, format!(r#"{{"a": {text}"#), value, format!("cut {marks}")]
        })
        .collect();
    assert_completions(&rows.iter().map(|[a, b, c, d]| (&**a, &**b, &**c, d.trim_end())).collect::<Vec<_>>());
}

#[test]
fn a_whole_value_has_no_mark() {
    assert_completions(&[
        ("{}", r#"{"a": [1, "x"]}"#, r#"{"a": [1, "x"]}"#, ""),
        ("{}", "```json\n[1]\n``", "[1]", ""),
    ]);
}

#[test]
fn every_open_container_is_cut() {
    assert_completions(&[
        ("{}", "{", "{}", "cut"),
        ("{}", r#"{"a": [1], "b": [{"c": 2,"#, r#"{"a": [1], "b": [{"c": 2}]}"#, "cut cut/b cut/b/0"),
        ("{}", r#"{"a/b~": ["x""#, r#"{"a/b~": ["x"]}"#, "cut cut/a~1b~0"),
        (r#"{"const": [1, 2]}"#, "[1,", "[1, 2]", "cut implied/1"),
    ]);
}

#[test]
fn a_cut_string_keeps_its_whole_characters() {
    assert_members(
        false,
        &[
            ("{}", r#""half a thou"#, r#""half a thou""#, "cut/a"),
            ("{}", r#""Besan\u00"#, r#""Besan""#, "cut/a"),
            ("{}", r#""x\"#, r#""x""#, "cut/a"),
            ("{}", r#""x\ud83d"#, r#""x""#, "cut/a"),
            ("{}", r#""x\ud83d\ude0"#, r#""x""#, "cut/a"),
        ],
    );
    let text = r#"{"greeting": "こんにち"#.as_bytes();
    assert_eq!(fed("{}", &text[..text.len() - 1]).complete().unwrap().to_value(), json(r#"{"greeting": "こんに"}"#));
}

#[test]
fn a_cut_string_is_extended_only_as_far_as_the_schema_demands() {
    assert_members(
        true,
        &[
            (r#"{"minLength": 3}"#, r#""abc"#, r#""abc""#, "cut/a"),
            (r#"{"pattern": "^(ab)+c$"}"#, r#""aba"#, r#""ababc""#, "cut+/a"),
            (r#"{"pattern": "^(ab)+c$", "minLength": 7}"#, r#""a"#, r#""abababc""#, "cut+/a"),
            (r#"{"pattern": "\\.$"}"#, r#""It ends"#, r#""It ends.""#, "cut+/a"),
            (r#"{"format": "email"}"#, r#""me@example.org"#, r#""me@example.org""#, "cut/a"),
        ],
    );
    for (schema, text, length) in [(r#"{"minLength": 12}"#, "Disk", 12), (r#"{"format": "date"}"#, "2024-02-2", 10)] {
        let parser = fed(&format!(r#"{{"items": {schema}}}"#), format!("[\"{text}"));
        let completion = parser.complete().unwrap();
        let got = completion.view().item(0).and_then(|item| item.as_str()).unwrap();
        assert!(got.starts_with(text) && got.chars().count() == length, "{got:?}");
        assert_eq!(marks(&completion), "cut cut+/0");
    }
}

#[test]
fn what_every_continuation_has_is_implied() {
    assert_members(
        true,
        &[
            (r#"{"const": "order"}"#, "", r#""order""#, "implied/a"),
            (r#"{"const": {"b": [1]}}"#, "", r#"{"b": [1]}"#, "implied/a"),
            (r#"{"enum": [7], "default": 7}"#, "", "7", "implied/a"),
            (r#"{"type": "null"}"#, "", "null", "implied/a"),
            ("{}", "tru", "true", "implied/a"),
            (r#"{"type": "boolean"}"#, "fal", "false", "implied/a"),
            (r#"{"enum": ["pass", "fail"]}"#, r#""f"#, r#""fail""#, "implied/a"),
        ],
    );
    assert_members(
        false,
        &[("{}", "n", "null", "implied/a"), (r#"{"enum": ["pass", "fail"]}"#, r#""pa"#, r#""pass""#, "implied/a")],
    );
}

#[test]
fn a_tag_is_implied_only_once_one_branch_is_left() {
    let shapes = r#"{"items": {"anyOf": [
        {"properties": {"radius": {}, "kind": {"const": "circle"}}, "required": ["kind"], "additionalProperties": false},
        {"properties": {"width": {}, "kind": {"const": "box"}}, "required": ["kind"], "additionalProperties": false}
    ]}}"#;
    let (text, value) = (
        r#"[{"radius": 2, "kind": "circle"}, {"width": 3, "#,
        r#"[{"radius": 2, "kind": "circle"}, {"width": 3, "kind": "box"}]"#,
    );
    assert_completions(&[(shapes, text, value, "cut cut/1 implied/1/kind")]);
    let parser = fed(&shapes.replacen('{', r#"{"minItems": 1, "#, 1), "[{");
    assert_eq!(marks(&parser.complete().unwrap()), "cut cut/0 invented/0/kind");
}

#[test]
fn a_valid_default_stands_in_for_a_required_member() {
    assert_members(
        true,
        &[
            (r#"{"type": "string", "default": "EUR"}"#, "", r#""EUR""#, "default/a"),
            (r#"{"type": ["integer", "null"], "default": 3}"#, "", "3", "default/a"),
            (r#"{"default": {"b": [1]}}"#, "", r#"{"b": [1]}"#, "default/a"),
            (r#"{"type": "integer", "minimum": 1, "default": 0}"#, "", "1", "invented/a"),
        ],
    );
    let order = r#"{"required": ["item", "kind", "currency"],
        "properties": {"kind": {"const": "order"}, "currency": {"default": "EUR"}, "gift": {"default": false}}}"#;
    let value = r#"{"item": "Oak sh", "kind": "order", "currency": "EUR"}"#;
    assert_completions(&[(order, r#"{"item": "Oak sh"#, value, "cut default/currency cut/item implied/kind")]);
}

#[test]
fn what_is_invented_is_null_or_else_the_smallest() {
    assert_members(
        true,
        &[
            ("{}", "", "null", "invented/a"),
            (r#"{"anyOf": [{"type": "string"}, {"type": "null"}]}"#, "", "null", "invented/a"),
            (r#"{"enum": ["x", null]}"#, "", "null", "invented/a"),
            (r#"{"type": "string"}"#, "", r#""""#, "invented/a"),
            (r#"{"type": "boolean"}"#, "", "false", "invented/a"),
            (r#"{"type": "integer", "minimum": 0, "maximum": 10}"#, "", "0", "invented/a"),
            (r#"{"type": "integer", "exclusiveMinimum": 1000, "multipleOf": 7}"#, "", "1001", "invented/a"),
            (r#"{"type": "array", "items": {"type": "string"}}"#, "", "[]", "invented/a"),
            // One mark covers all beneath it.
            (r#"{"type": "object", "required": ["b"], "properties": {"c": {}}}"#, "", r#"{"b": null}"#, "invented/a"),
        ],
    );
    assert_completions(&[
        (r#"{"type": "object", "required": ["a"]}"#, "", r#"{"a": null}"#, "invented"),
        (r#"{"minItems": 3}"#, "[1,", "[1, null, null]", "cut invented/1 invented/2"),
    ]);
}

#[test]
fn an_optional_value_that_holds_nothing_is_dropped() {
    assert_members(
        false,
        &[
            ("{}", "", "", "dropped/a"),
            ("{}", "\"", "", "dropped/a"),
            ("{}", "4.2", "", "dropped/a"),
            ("{}", "-", "", "dropped/a"),
            ("{}", "[", "", "dropped/a"),
            ("{}", r#"[{"b": [12"#, "", "dropped/a"),
            (r#"{"enum": ["rejected", "resolved"]}"#, r#""re"#, "", "dropped/a"),
            ("{}", "[[1], [2", "[[1]]", "cut/a dropped/a/1"),
            ("{}", r#"[["x"#, r#"[["x"]]"#, "cut/a cut/a/0 cut/a/0/0"),
            ("{}", "[t", "[true]", "cut/a implied/a/0"),
        ],
    );
}

#[test]
fn half_a_key_has_no_mark() {
    assert_completions(&[
        ("{}", r#"{"a": 1, "b"#, r#"{"a": 1}"#, "cut"),
        (r#"{"required": ["bc"]}"#, r#"{"a": 1, "b"#, r#"{"a": 1, "bc": null}"#, "cut invented/bc"),
    ]);
}

#[test]
fn a_required_number_is_null_or_else_the_nearest_valid() {
    assert_members(
        true,
        &[
            (r#"{"type": ["number", "null"]}"#, "4.2", "null", "invented/a"),
            (r#"{"type": "number"}"#, "4.2", "4.2", "cut/a"),
            (r#"{"type": "number", "minimum": 0, "maximum": 5}"#, "4.", "4", "cut/a"),
            (r#"{"type": "number"}"#, "-2.5e-", "-2.5", "cut/a"),
            (r#"{"type": "integer", "minimum": 1900}"#, "20", "1900", "cut/a"),
            (r#"{"type": "number", "maximum": 0.5}"#, "2.5e", "0.5", "cut/a"),
            (r#"{"type": "integer", "multipleOf": 5}"#, "14", "15", "cut/a"),
        ],
    );
}

#[test]
fn a_required_enum_prefix_is_null_or_else_one_of_its_fits() {
    assert_members(true, &[(r#"{"enum": ["rejected", "resolved", null]}"#, r#""re"#, "null", "invented/a")]);
    let parser = fed(r#"{"items": {"enum": ["open", "rejected", "resolved"]}, "minItems": 1}"#, r#"["re"#);
    let completion = parser.complete().unwrap();
    assert!([json(r#"["rejected"]"#), json(r#"["resolved"]"#)].contains(&completion.to_value()), "{completion}");
    assert_eq!(marks(&completion), "cut invented/0");
}

#[test]
fn an_optional_member_is_added_only_if_the_schema_forces_it() {
    let conditional = r#"{"if": {"properties": {"ok": {"const": false}}}, "then": {"required": ["why"]}}"#;
    assert_completions(&[
        (r#"{"properties": {"b": {"default": 1}, "c": {"const": 2}}}"#, r#"{"a": 1,"#, r#"{"a": 1}"#, "cut"),
        (
            r#"{"dependentRequired": {"a": ["b"], "c": ["d"]}}"#,
            r#"{"a": 1,"#,
            r#"{"a": 1, "b": null}"#,
            "cut invented/b",
        ),
        (conditional, r#"{"ok": true,"#, r#"{"ok": true}"#, "cut"),
        (conditional, r#"{"ok": false,"#, r#"{"ok": false, "why": null}"#, "cut invented/why"),
    ]);
}

#[test]
fn after_an_error_the_completion_is_from_before_the_offending_value() {
    let schema = r#"{"items": {"type": "integer", "maximum": 5}}"#;
    for text in ["[1, 2, 9, 3]", r#"[1, 2, "x", 3]"#, "[1, 2, ?"] {
        let parser = fed(schema, text);
        let completion = parser.complete().unwrap();
        assert_eq!(completion.to_value(), json("[1, 2]"), "{text}");
        assert!(parser.error().is_some() && completion.error() == parser.error(), "{text}");
    }
}
