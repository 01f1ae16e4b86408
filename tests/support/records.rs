//! Rows of like objects under a tagged union, which is where keys are predicted and several branches are live.

use serde_json::{Map, Value, json};

use super::dice::Dice;

/// Some begin others, some need an escape, and the longest that can be expected has 30 bytes.
const NAMES: [&str; 10] = [
    "id",
    "i",
    "id\":",
    "a\\n",
    "a\n",
    "",
    "名前",
    "a_name_of_just_thirty_bytes_xy",
    "a_name_of_just_thirty_bytes_xyz",
    "a_name_of_just_thirty_bytes_xyz_2",
];

const TAGS: [&str; 5] = ["a", "ab", "", "a_tag_beyond_sixteen_1", "a_tag_beyond_sixteen_2"];

/// Subschemas, each with spellings that mostly meet it.
fn members() -> [(Value, &'static [&'static str]); 7] {
    [
        (json!({"type": "integer", "minimum": 0}), &["0", "12", "7", "-1"]),
        (json!({"enum": TAGS}), &["\"a\"", "\"\"", "\"a_tag_beyond_sixteen_2\"", "\"a_tag_beyond_sixteen_3\""]),
        (json!({"const": "a"}), &["\"a\""]),
        (json!({"type": ["string", "null"]}), &["null", "\"ab\"", "\"more than the thirty-two bytes of a window\""]),
        (
            json!({"uniqueItems": true, "maxItems": 3, "items": {"maxLength": 2}}),
            &[
                "[]",
                "[\"a\", \"b\", 1]",
                "[1, 2, 1.0]",
                "[\"a\", null, \"\\u0061\"]",
                "[\"\\u0061\", \"a\"]",
                "[1, 2, 3, 4]",
                "[\"abc\"]",
            ],
        ),
        (json!({}), &["true", "{\"id\": 1}", "[[[[[[[{\"i\": [0]}]]]]]]]"]),
        (json!(false), &["1"]),
    ]
}

struct Branch {
    schema: Value,
    /// In the order in which they are mostly written.
    members: Vec<(&'static str, Vec<String>)>,
}

fn branch(dice: &mut Dice, tag: &str) -> Branch {
    let (mut properties, mut written, kinds) = (Map::new(), Vec::new(), members());
    for _ in 0..dice.below(5) {
        let rare = usize::from(dice.one_in(8));
        let (name, (schema, spellings)) = (dice.pick(&NAMES), dice.pick(&kinds[..kinds.len() - 1 + rare]));
        if properties.insert(name.into(), schema).is_none() {
            written.push((name, spellings.iter().map(|&spelling| spelling.to_owned()).collect()));
        }
    }
    properties.insert("kind".into(), if dice.one_in(12) { json!({"enum": [tag, 1]}) } else { json!({"const": tag}) });
    let place = if dice.one_in(3) { dice.below(written.len() + 1) } else { 0 };
    written.insert(place, ("kind", vec![json!(tag).to_string()]));
    let required: Vec<_> = properties.keys().filter(|_| !dice.one_in(4)).cloned().collect();
    if dice.one_in(12) {
        properties.extend((0..70).map(|index| (format!("b{index}"), json!({}))));
    }
    let mut schema = json!({"type": "object", "properties": properties, "required": required});
    match dice.below(12) {
        0..6 => schema["additionalProperties"] = false.into(),
        6 => schema["maxProperties"] = 3.into(),
        7 => schema["patternProperties"] = json!({"^k": {"minLength": 1}}),
        _ => {}
    }
    Branch { schema, members: written }
}

fn object(dice: &mut Dice, branches: &[Branch], blank: &str) -> String {
    let mut members = branches[dice.below(branches.len())].members.clone();
    let (at, other) = (dice.below(members.len()), dice.below(members.len()));
    match dice.below(24) {
        0 => members.swap(at, other),
        1 => _ = members.remove(at),
        2 | 3 => members.insert(at, members[other].clone()),
        4 => members.insert(at, (dice.pick(&["kin", "kind2", "b69", "id"]), vec!["0".into()])),
        5 => members[at].1 = vec![json!(dice.pick(&TAGS)).to_string(), "1".into()],
        _ => {}
    }
    let spell = |(name, values): &(&str, Vec<String>)| {
        // Without its escapes, a name reads as another, or as no key at all.
        let key = if dice.one_in(24) { format!("\"{name}\"") } else { json!(name).to_string() };
        let value = if dice.one_in(2) { 0 } else { dice.below(values.len()) };
        format!("{blank}{key}{}{}", dice.pick(&[":", ":", ": ", ": ", " :"]), values[value])
    };
    format!("{{{}}}", members.iter().map(spell).collect::<Vec<_>>().join(","))
}

/// A schema, and a text that mostly satisfies it.
pub fn records(dice: &mut Dice) -> (Value, Vec<u8>) {
    let (first, step) = (dice.below(TAGS.len()), usize::from(!dice.one_in(12)));
    let branches: Vec<_> = (0..=dice.below(4)).map(|at| branch(dice, TAGS[(first + at * step) % TAGS.len()])).collect();
    let schemas: Vec<_> = branches.iter().map(|branch| &branch.schema).collect();
    let (union, blank) = (dice.pick(&["oneOf", "anyOf"]), dice.pick(&["", " ", "\n  "]));
    let rows: Vec<_> = (0..=dice.below(8)).map(|_| object(dice, &branches, blank)).collect();
    (json!({"items": {union: schemas}}), format!("[{}]", rows.join(",")).into_bytes())
}
