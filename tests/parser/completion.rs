//! Taking values out of a completion, and the schemas under which completing is hard.

use json_sofar::{ErrorKind, Limits, Parser, Schema};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::harness::{fed, json, kind, schema};
use crate::support::cutoffs::Tally;
use crate::support::trial::Trial;

const GRADE: &str = r#"{
    "type": "object",
    "required": ["score", "reason"],
    "properties": {"score": {"type": "number"}, "reason": {"type": "string", "minLength": 4}, "tags": {"type": "array"}}
}"#;

#[derive(Debug, PartialEq, Deserialize)]
struct Grade {
    score: f64,
    reason: String,
}

#[test]
fn get_gives_only_what_arrived_whole() {
    let parser = fed(GRADE, r#"{"score": 4.2, "tags": ["a", "b"#);
    let completion = parser.complete().unwrap();
    assert_eq!(completion.get::<f64>("/score"), Ok(4.2));
    assert_eq!(completion.get::<String>("/tags/0"), Ok("a".into()));
    assert_eq!(kind(completion.get::<String>("/score")), Err(ErrorKind::WrongType));
    for pointer in ["", "/tags", "/tags/1"] {
        assert_eq!(kind(completion.get::<Value>(pointer)), Err(ErrorKind::Unfinished), "{pointer}");
    }
    for pointer in ["/reason", "/other", "/tags/2", "/score/0"] {
        assert_eq!(kind(completion.get::<Value>(pointer)), Err(ErrorKind::Absent), "{pointer}");
    }
}

#[test]
fn deserialize_refuses_what_is_not_the_models() {
    let supplied = r#"{"score": 4.2,"#;
    let extended = r#"{"score": 4.2, "reason": "ok"#;
    let cut_number = r#"{"reason": "fine", "score": 4.2"#;
    for (text, refusal) in
        [(supplied, ErrorKind::Absent), (extended, ErrorKind::Unfinished), (cut_number, ErrorKind::Unfinished)]
    {
        let parser = fed(GRADE, text);
        let completion = parser.complete().unwrap();
        assert_eq!(kind(completion.deserialize::<Grade>()), Err(refusal), "{text}");
        assert_eq!(completion.deserialize_filled::<Grade>().unwrap().score, 4.2, "{text}");
    }
}

#[test]
fn deserialize_takes_a_cut_string_as_it_stands() {
    let parser = fed(GRADE, r#"{"score": 4.2, "reason": "it skips a st"#);
    assert_eq!(parser.complete().unwrap().deserialize(), Ok(Grade { score: 4.2, reason: "it skips a st".into() }));
}

#[test]
fn parsing_goes_on_after_a_completion_which_can_be_kept() {
    let mut parser = fed(GRADE, r#"{"reason": "fine", "score": 4"#);
    let kept = parser.complete().unwrap().into_owned();
    parser.push(".2}").unwrap();
    assert_eq!(parser.finish().unwrap().to_string(), r#"{"reason":"fine","score":4.2}"#);
    drop(parser);
    assert_eq!(kept.to_string(), r#"{"reason":"fine","score":4}"#);
    assert_eq!(serde_json::to_string(&kept).unwrap(), kept.to_string());
    let mut marks = kept.marks().to_vec();
    marks.sort_by_key(|mark| mark.pointer().len());
    assert_eq!(json!(marks), json!([{"pointer": "", "kind": "cut"}, {"pointer": "/score", "kind": "cut"}]));
}

#[test]
fn there_is_a_completion_of_nothing_but_none_of_prose() {
    assert_eq!(kind(Parser::new(&schema(GRADE)).complete()), Ok(()));
    assert_eq!(kind(fed(GRADE, "I cannot grade this.").complete()), Err(ErrorKind::NoJson));
}

#[test]
fn missing_names_the_required_members_that_have_not_begun() {
    let nested = format!(r#"{{"required": ["grade", "by"], "properties": {{"grade": {GRADE}}}}}"#);
    let mut missing = fed(&nested, r#"{"grade": {"reason": "it"#).missing();
    missing.sort();
    assert_eq!(missing, ["/by", "/grade/score"]);
}

#[test]
fn hard_schemas_complete_at_every_cutoff() {
    let mut tally = Tally::default();
    for case in json(include_str!("hard_schemas.json")).as_array().unwrap() {
        let trial = Trial::new(case["schema"].clone(), vec![case["valid"].clone()]);
        assert!(trial.oracle.is_valid(&case["valid"]), "{}", case["about"]);
        (0..4).for_each(|seed| tally.add(&trial, 1_000, seed));
    }
    tally.assert_gave_up_on_at_most(0.0);
}

#[test]
fn hard_strings_and_long_unique_arrays_get_a_valid_ending() {
    let rows = [
        (json!({"pattern": "^(?=.*[A-Z])(?=.*[0-9])(?=.*[!@#])(?=.*[a-z]).{8,}$"}), r#""ab"#),
        (json!({"pattern": r"\A(?i)yes-\d+\z"}), r#""YE"#),
        (json!({"patternProperties": {"^[[:alpha:]]+}$": false}, "required": ["a"]}), "{"),
        (json!({"minItems": 200, "uniqueItems": true, "items": {"type": "integer"}}), "[3,"),
        (json!({"minItems": 12, "uniqueItems": true, "items": {"type": "string", "format": "uuid"}}), "["),
    ];
    for (source, text) in rows {
        let trial = Trial::new(source, Vec::new());
        let mut parser = Parser::strict(&trial.schema);
        parser.push(text).unwrap();
        let stop = parser.complete().unwrap();
        assert!(trial.oracle.is_valid(&stop.to_value()), "{stop} under {}", trial.source);
        assert!(stop.to_string().starts_with(text), "{stop} under {}", trial.source);
    }
    let parser = fed(r#"{"items": {"format": "date-time"}}"#, r#"["2024-02-"#);
    assert_eq!(parser.complete().unwrap().to_value(), json!(["2024-02-01T00:00:00Z"]));
}

/// The key `b` fails the first branch, but it is dropped, so the completion has to fail that branch another way.
#[test]
fn a_branch_that_failed_only_on_a_dropped_member_is_still_kept_out() {
    let closed = json!({"properties": {"inner": {"properties": {"a": true}, "additionalProperties": false}}});
    let trial = Trial::new(json!({"oneOf": [closed, {"required": ["inner"]}]}), Vec::new());
    let mut parser = Parser::strict(&trial.schema);
    parser.push(r#"{"inner": {"a": 1, "b":"#).unwrap();
    let stop = parser.complete().unwrap();
    assert!(trial.oracle.is_valid(&stop.to_value()), "{stop}");
}

#[test]
fn an_item_stays_unique_when_a_member_of_it_is_dropped() {
    let trial = Trial::new(json!({"minItems": 2, "uniqueItems": true, "items": {"type": "object"}}), Vec::new());
    for text in [r#"[{}, {"a": ""#, r#"[{"a": ""#, r#"[{"a": 1}, {"a": 1, "b": [{"#] {
        let mut parser = Parser::strict(&trial.schema);
        parser.push(text).unwrap();
        let stop = parser.complete().unwrap();
        assert!(trial.oracle.is_valid(&stop.to_value()), "{stop} after {text}");
    }
}

#[test]
fn get_says_when_it_is_given_no_pointer() {
    let parser = fed(GRADE, r#"{"score": 4.2,"#);
    let error = parser.complete().unwrap().get::<f64>("score").unwrap_err();
    assert_eq!(error.message(), "a JSON Pointer begins with `/`");
}

/// Which properties have come is kept apart from the sixty-fifth on, for each open object.
#[test]
fn objects_with_many_properties_get_just_those_that_they_lack() {
    let names: Vec<_> = (0..200).map(|index| format!("p{index}")).collect();
    let source = json!({"required": names, "properties": {"inner": {"$ref": "#"}}}).to_string();
    let parser = fed(&source, r#"{"p64": 1, "p199": 1, "inner": {"p63": 1, "p128": 1,"#);
    let completion = parser.complete().unwrap();
    let own = |parent: &str| -> Vec<_> {
        let is_marked =
            |name: &&String| completion.marks().iter().any(|mark| mark.pointer() == format!("{parent}/{name}"));
        names.iter().filter(|name| !is_marked(name)).cloned().collect()
    };
    assert_eq!(own(""), ["p64", "p199"]);
    assert_eq!(own("/inner"), ["p63", "p128"]);
}

#[test]
fn the_keys_of_supplied_values_count_against_the_step_limit() {
    let source = |items: usize| json!({"type": "array", "minItems": items, "items": {"type": "object", "required": ["k".repeat(160_000)]}});
    let outcomes = [2, 200].map(|items| kind(fed(&source(items).to_string(), "[").complete().map(|_| ())));
    assert_eq!(outcomes, [Ok(()), Err(ErrorKind::NoCompletion)]);
}

#[test]
fn what_was_completed_before_does_not_move_the_step_limit() {
    let source = r#"{"items": {"pattern": "^[a-z]{6}-\\d\\d$"}}"#;
    let complete = |schema: &Schema, steps| {
        let mut limits = Limits::default();
        limits.steps = steps;
        let mut parser = Parser::options().limits(limits).build(schema);
        parser.push(r#"["ab"#).unwrap();
        parser.complete().map(|completion| completion.to_string())
    };
    let (used, mut outcomes) = (schema(source), Vec::new());
    complete(&used, usize::MAX).unwrap();
    for steps in (1..4_000).step_by(37) {
        let first = complete(&schema(source), steps);
        assert_eq!(complete(&used, steps), first, "{steps} steps");
        outcomes.push(first.is_ok_and(|stop| stop.contains("ab")));
    }
    assert!(outcomes.contains(&true) && outcomes.contains(&false), "the range must span the limit");
}

#[test]
fn deserialize_fails_after_an_error() {
    #[derive(Debug, Deserialize)]
    struct Review {
        #[serde(default)]
        blocked: bool,
    }
    let parser = fed(r#"{"properties": {"blocked": {"type": "boolean"}}}"#, r#"{"id": 1, "blocked": 7,"#);
    let completion = parser.complete().unwrap();
    assert_eq!(kind(completion.deserialize::<Review>()), Err(ErrorKind::Violation));
    assert!(!completion.deserialize_filled::<Review>().unwrap().blocked);
    assert_eq!(completion.get::<u8>("/id"), Ok(1));
}

#[test]
#[allow(dead_code, reason = "only the outcome of deserializing is looked at")]
fn a_cut_string_is_never_a_variant() {
    #[derive(Deserialize)]
    enum Verdict {
        Pass,
        Passable,
        #[serde(other)]
        Other,
    }
    #[derive(Deserialize)]
    enum Closed {
        Pass,
    }
    #[derive(Deserialize)]
    struct Holder<T> {
        v: T,
    }
    #[derive(Deserialize)]
    struct Flat {
        #[serde(flatten)]
        inner: Holder<Closed>,
    }
    #[derive(Deserialize)]
    #[serde(tag = "v")]
    enum Tagged {
        Pass,
    }
    let parser = fed("{}", r#"{"v": "Pass"#);
    for stop in [parser.complete().unwrap(), parser.complete().unwrap().into_owned()] {
        let outcomes = [
            kind(stop.deserialize::<Holder<Verdict>>()),
            kind(stop.deserialize::<Holder<Option<Closed>>>()),
            kind(stop.deserialize::<Flat>()),
            kind(stop.deserialize::<Tagged>()),
        ];
        assert_eq!(outcomes, [Err(ErrorKind::Unfinished); 4]);
        assert_eq!(stop.deserialize::<Holder<&str>>().map(|holder| holder.v), Ok("Pass"));
    }
    let whole = fed("{}", r#"{"v": "Pass", "why": "it i"#);
    assert_eq!(kind(whole.complete().unwrap().deserialize::<Flat>()), Ok(()));
    assert_eq!(kind(whole.complete().unwrap().deserialize::<Holder<u8>>()), Err(ErrorKind::WrongType));
}

#[test]
fn a_key_with_two_values_has_neither() {
    for second in [r#"{"a": 2}"#, r#"{"a": 1"#, "5,"] {
        let parser = fed("{}", format!(r#"{{"score": {{"a": 1}}, "id": 7, "score": {second}"#));
        let completion = parser.complete().unwrap();
        for pointer in ["/score", "/score/a"] {
            assert_eq!(kind(completion.get::<Value>(pointer)), Err(ErrorKind::Unfinished), "{second}");
        }
        assert_eq!(completion.get::<u8>("/id"), Ok(7));
    }
}
