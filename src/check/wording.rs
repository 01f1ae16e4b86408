//! The words for what each keyword expects.

use super::reason::{MOST_LISTED, Reason, Subject, culprit, list, of_gate, quoted};
use crate::base::error::Excerpt;
use crate::base::kind::Class;
use crate::schema::{
    ArrayClause, ArrayKeyword, Bound, ClauseId, Failure, Integers, Keyword, NodeId, NumberClause, NumberKeyword,
    ObjectClause, ObjectKeyword, Plan, Progress, Scalar, StringClause, StringKeyword, Table, Verdict,
};
use crate::tape::Segment;

/// `nodes` are the subschemas that the value has failed in the branches that got furthest.
pub(super) fn of_scalar(table: &Table, nodes: &[NodeId], subject: Subject<'_>) -> Reason {
    let (class, found) = match subject {
        Subject::Number(_, text) => (Class::Number, Excerpt(text, 60).to_string()),
        Subject::Scalar(Scalar::Number(number)) => (Class::Number, number.to_string()),
        Subject::Scalar(Scalar::String(text)) => (Class::String, quoted(text.text())),
        Subject::Scalar(Scalar::Prefix(text)) => {
            (Class::String, format!("a string that begins {}", quoted(text.text())))
        }
        Subject::Scalar(Scalar::Literal(literal)) => (literal.into(), a_value_of(literal.into()).to_owned()),
        Subject::Begun(class) => (class, a_value_of(class).to_owned()),
        Subject::Key | Subject::Closed(_) => (Class::Object, "this value".to_owned()),
    };
    let subject =
        if let Subject::Number(number, _) = subject { Subject::Scalar(Scalar::Number(number)) } else { subject };
    if let Subject::Scalar(scalar) = subject
        && let Some(reason) = nodes.iter().find_map(|&node| of_keyword(table, node, scalar, &found))
    {
        return reason;
    }
    let mut expected = Vec::new();
    let listed = nodes.iter().fold(false, |listed, &node| describe(table, node, &mut expected) | listed);
    if expected.is_empty() {
        return Reason::new(nodes[0], "", "no value", &found)
            .worded(format!("the schema allows no value here, found {found}"));
    }
    let keyword = if listed && (table.admits(nodes[0], class) || expected.len() > 1) {
        table.listing_keyword(nodes[0])
    } else {
        "type"
    };
    let expected = list(expected, "or");
    Reason::new(nodes[0], keyword, &expected, &found)
}

/// `None` where it is the type or an `enum` that the scalar fails, which is best told by all that is allowed.
fn of_keyword(table: &Table, node: NodeId, scalar: Scalar<'_>, found: &str) -> Option<Reason> {
    let check = |clause| table.check_clause(clause, scalar, &mut Progress::default());
    let clause = match table.plan(node, scalar.class()) {
        Plan::Always | Plan::Never => return None,
        Plan::Clause(clause) => clause,
        Plan::Formula(id) => {
            let formula = &table.formulas[id as usize];
            let verdicts =
                formula.evaluate(|_, clause| check(clause).unwrap_or(Verdict::Fail), |_, _| Verdict::Pending);
            let is_specific = |at: usize| !matches!(check(formula.clauses[at]), Err(Failure::Unlisted));
            let term = culprit(formula, &verdicts, |at| (is_specific(at).into(), 0)).term;
            match formula.clauses.get(term) {
                Some(clause) => *clause,
                None => return Some(of_gate(formula, term, &verdicts, None)),
            }
        }
    };
    match check(clause).err()? {
        Failure::Number(keyword) => of_number(&table.numbers[clause as usize], keyword, found),
        Failure::String(keyword) => of_string(&table.strings[clause as usize], keyword, found),
        _ => None,
    }
}

fn of_number(clause: &NumberClause, keyword: NumberKeyword, found: &str) -> Option<Reason> {
    use NumberKeyword::*;
    // An inclusive and an exclusive bound on one side are compiled to one.
    let (keyword, lead, number) = match keyword {
        Minimum | ExclusiveMinimum => match clause.minimum? {
            Bound { value, exclusive: true } => (ExclusiveMinimum, "a number above", value),
            Bound { value, exclusive: false } => (Minimum, "a number of at least", value),
        },
        Maximum | ExclusiveMaximum => match clause.maximum? {
            Bound { value, exclusive: true } => (ExclusiveMaximum, "a number below", value),
            Bound { value, exclusive: false } => (Maximum, "a number of at most", value),
        },
        MultipleOf => (keyword, "a multiple of", clause.multiple_of.as_ref()?.0),
    };
    Some(Reason::new(clause.node, keyword.name(), format!("{lead} {number}"), found))
}

fn of_string(clause: &StringClause, keyword: StringKeyword, found: &str) -> Option<Reason> {
    use StringKeyword::*;
    let delegate = clause.delegates.iter().find(|delegate| delegate.keyword == keyword.name());
    let argument = || Some(Excerpt(delegate?.argument().as_str()?, 100));
    let expected = match keyword {
        MinLength => format!("at least {} characters", clause.min_length),
        MaxLength => format!("at most {} characters", clause.max_length),
        Pattern => format!("a string that matches {}", argument()?),
        Format | ContentMediaType | ContentEncoding => format!("a string in the format {}", argument()?),
    };
    Some(Reason::new(clause.node, keyword.name(), expected, found))
}

/// For an array of `count` items, of which `matches` satisfy its `contains`.
pub(super) fn of_array(clause: &ArrayClause, keyword: ArrayKeyword, count: u32, matches: u32) -> Reason {
    use ArrayKeyword::*;
    let (least, most) = clause.contains.map_or((0, 0), |contains| (contains.min, contains.max));
    let (expected, found) = match keyword {
        MinItems => (format!("at least {} items", clause.min_items), count.to_string()),
        MaxItems => (format!("at most {} items", clause.max_items), "more".to_owned()),
        UniqueItems => ("unique items".to_owned(), "one twice".to_owned()),
        Contains | MinContains => (format!("at least {least} items that match `contains`"), matches.to_string()),
        MaxContains => (format!("at most {most} items that match `contains`"), "more".to_owned()),
        PrefixItems | Items | AdditionalItems | UnevaluatedItems => return misfit(clause.node),
    };
    Reason::new(clause.node, keyword.name(), expected, found)
}

/// For an object of `count` members. `has` tells which properties are among them, and `key` is the one just read.
pub(super) fn of_object(
    clause: &ObjectClause,
    keyword: ObjectKeyword,
    count: u32,
    key: Option<&str>,
    has: impl Fn(usize) -> bool,
) -> Reason {
    use ObjectKeyword::*;
    let name = |property: usize| quoted(clause.properties[property].name.text());
    let reason = |expected: String, found: &str| Reason::new(clause.node, keyword.name(), expected, found);
    match keyword {
        Required => {
            let missing: Vec<_> = (0..clause.required).filter(|&property| !has(property)).map(name).collect();
            let (noun, verb) = if missing.len() == 1 { ("member", "is") } else { ("members", "are") };
            let missing = list(missing, "and");
            reason(format!("the {noun} {missing}"), "the end of the object")
                .worded(format!("the required {noun} {missing} {verb} missing"))
        }
        Dependencies | DependentRequired => {
            let (key, needed) = clause.unmet_dependency(has).unwrap_or_default();
            reason(format!("the member {}", name(needed)), "the end of the object").worded(format!(
                "the member {} is missing, which {} requires",
                name(needed),
                name(key)
            ))
        }
        MinProperties => reason(format!("at least {} members", clause.min_properties), &count.to_string()),
        MaxProperties => reason(format!("at most {} members", clause.max_properties), "more"),
        PropertyNames => reason("a key that is an allowed name".to_owned(), &key.map_or("another".to_owned(), quoted)),
        Properties | PatternProperties | AdditionalProperties | UnevaluatedProperties => misfit(clause.node),
    }
}

/// For where nothing more is known of why a child fails.
pub(super) fn misfit(node: NodeId) -> Reason {
    Reason::new(node, "", "a value that fits the subschema that applies to it", "one that does not")
}

/// For a child of a container with this clause, whose subschema `node` refuses everything.
pub(super) fn unwanted(table: &Table, clause: usize, child: Segment<'_>, node: NodeId) -> Reason {
    let Segment::Key(key) = child else {
        return Reason::new(node, "", "the end of the array", "another item").worded("no item is allowed here");
    };
    let (clause, allows) = (&table.objects[clause], |node| !table.node(node).refuses_all);
    let named = clause.properties.iter().filter(|property| allows(property.node)).map(|it| quoted(it.name.text()));
    let patterns =
        clause.patterns.iter().filter(|(_, node)| allows(*node)).map(|(pattern, _)| {
            format!("a key that matches {}", quoted(pattern.argument().as_str().unwrap_or_default()))
        });
    let allowed: Vec<_> = named.chain(patterns).take(MOST_LISTED + 1).collect();
    let expected = match clause.additional.is_none_or(allows) {
        true => "another key".to_owned(),
        false if allowed.is_empty() => "an empty object".to_owned(),
        false => list(allowed, "or"),
    };
    let message = format!("the key {} is not allowed here: expected {expected}", quoted(key));
    Reason::new(node, "", expected, quoted(key)).worded(message)
}

/// Adds words for what a subschema allows, and returns whether it lists values.
fn describe(table: &Table, node: NodeId, words: &mut Vec<String>) -> bool {
    let mut listed = false;
    let mut add = |word: String| words.extend((words.len() <= MOST_LISTED && !words.contains(&word)).then_some(word));
    for class in Class::ALL.into_iter().rev().filter(|&class| table.admits(node, class)) {
        let plan = table.plan(node, class);
        let clauses = table.clauses(&plan).iter().map(|&clause| clause as usize);
        let choices: Vec<String> = match class {
            Class::String => {
                let choices = clauses.flat_map(|clause| table.strings[clause].fits("").unwrap_or_default());
                choices.take(MOST_LISTED + 1).map(|choice| quoted(choice.text())).collect()
            }
            Class::Number => {
                let choices = clauses.flat_map(|clause| table.numbers[clause].choices.iter().flatten());
                choices.take(MOST_LISTED + 1).map(ToString::to_string).collect()
            }
            _ => Vec::new(),
        };
        let is_whole = |&clause: &ClauseId| table.numbers[clause as usize].integers != Integers::No;
        let has_both = table.admits(node, Class::True) && table.admits(node, Class::False);
        listed |= !choices.is_empty();
        match class {
            _ if !choices.is_empty() => choices.into_iter().for_each(&mut add),
            Class::Number if table.clauses(&plan).iter().any(is_whole) => add("an integer".to_owned()),
            Class::True | Class::False if has_both => add("a boolean".to_owned()),
            _ => add(a_value_of(class).to_owned()),
        }
    }
    listed
}

fn a_value_of(class: Class) -> &'static str {
    match class {
        Class::Null => "null",
        Class::False => "false",
        Class::True => "true",
        Class::Number => "a number",
        Class::String => "a string",
        Class::Array => "an array",
        Class::Object => "an object",
    }
}
