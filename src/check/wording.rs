//! The words for what a subschema expects of a scalar, or of a value's type.

use super::explain::{Reason, Subject, culprit, of_gate};

use crate::base::error::Excerpt;
use crate::base::kind::Class;
use crate::schema::{Keyword, NodeId, Plan, Progress, RuleId, Scalar, Table, Verdict, Whole};
use crate::tape::Quoted;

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
    let admits = |class| matches!(subject, Subject::Begun(Class::String)) && table.admits(nodes[0], class);
    let slip = match () {
        () if admits(Class::Array) => ": an array sent as a string is not unpacked",
        () if admits(Class::Object) => ": an object sent as a string is not unpacked",
        () if admits(Class::Number) => ": a number in quotes is not a number",
        () => "",
    };
    let keyword = if listed && (table.admits(nodes[0], class) || expected.len() > 1) {
        table.listing_keyword(nodes[0])
    } else {
        "type"
    };
    let expected = list(expected, "or");
    Reason::new(nodes[0], keyword, &expected, &found).worded(format!("expected {expected}, found {found}{slip}"))
}

/// `None` where it is the type or an `enum` that the scalar fails, which is best told by all that is allowed.
fn of_keyword(table: &Table, node: NodeId, scalar: Scalar<'_>, found: &str) -> Option<Reason> {
    let check = |rule| table.check_rule(rule, scalar, &mut Progress::default());
    let rule = match table.plan(node, scalar.class()) {
        Plan::Always | Plan::Never => return None,
        Plan::Rule(rule) => rule,
        Plan::Formula(id) => {
            let formula = &table.formulas[id as usize];
            let verdicts = formula.evaluate(|_, rule| check(rule).unwrap_or(Verdict::Fail), |_, _| Verdict::Pending);
            let is_specific = |at: usize| !matches!(check(formula.rules[at]), Err(Keyword::Type | Keyword::Enum));
            let term = culprit(formula, &verdicts, |at| (is_specific(at).into(), 0)).term;
            match formula.rules.get(term) {
                Some(rule) => *rule,
                None => return Some(of_gate(formula, term, &verdicts, None)),
            }
        }
    };
    let (node, expected, keyword) = expectation(table, rule, scalar.class(), check(rule).err()?)?;
    Some(Reason::new(node, keyword, expected, found))
}

fn expectation(table: &Table, rule: RuleId, class: Class, why: Keyword) -> Option<(NodeId, String, &'static str)> {
    let rule = rule as usize;
    let node = if class == Class::Number { table.numbers[rule].node } else { table.strings[rule].node };
    let (expected, keyword) = match why {
        Keyword::Minimum => match table.numbers[rule].minimum? {
            bound if bound.exclusive => (format!("a number above {}", bound.value), "exclusiveMinimum"),
            bound => (format!("a number of at least {}", bound.value), "minimum"),
        },
        Keyword::Maximum => match table.numbers[rule].maximum? {
            bound if bound.exclusive => (format!("a number below {}", bound.value), "exclusiveMaximum"),
            bound => (format!("a number of at most {}", bound.value), "maximum"),
        },
        Keyword::MinLength => (format!("at least {} characters", table.strings[rule].min_length), "minLength"),
        Keyword::MaxLength => (format!("at most {} characters", table.strings[rule].max_length), "maxLength"),
        Keyword::Delegate(index) => {
            let delegate = match class {
                Class::Number => &table.numbers[rule].multiple_of.as_ref()?.1,
                _ => &table.strings[rule].delegates[index as usize],
            };
            let argument = delegate.argument().as_str().map_or_else(|| delegate.argument().to_string(), str::to_owned);
            let lead = match delegate.keyword {
                "multipleOf" => "a multiple of",
                "pattern" => "a string that matches",
                _ => "a string in the format",
            };
            (format!("{lead} {}", Excerpt(&argument, 100)), delegate.keyword)
        }
        _ => return None,
    };
    Some((node, expected, keyword))
}

/// Adds words for what a subschema allows, and returns whether it lists values.
fn describe(table: &Table, node: NodeId, words: &mut Vec<String>) -> bool {
    let mut listed = false;
    let mut add = |word: String| words.extend((words.len() <= MOST_LISTED && !words.contains(&word)).then_some(word));
    for class in Class::ALL.into_iter().rev().filter(|&class| table.admits(node, class)) {
        let plan = table.plan(node, class);
        let rules = table.rules(&plan).iter().map(|&rule| rule as usize);
        let choices: Vec<String> = match class {
            Class::String => {
                let choices = rules.flat_map(|rule| table.strings[rule].fits("").unwrap_or_default());
                choices.take(MOST_LISTED + 1).map(|choice| quoted(choice.text())).collect()
            }
            Class::Number => {
                let choices = rules.flat_map(|rule| table.numbers[rule].choices.iter().flatten());
                choices.take(MOST_LISTED + 1).map(ToString::to_string).collect()
            }
            _ => Vec::new(),
        };
        let is_whole = |&rule: &RuleId| table.numbers[rule as usize].whole != Whole::No;
        let has_both = table.admits(node, Class::True) && table.admits(node, Class::False);
        listed |= !choices.is_empty();
        match class {
            _ if !choices.is_empty() => choices.into_iter().for_each(&mut add),
            Class::Number if table.rules(&plan).iter().any(is_whole) => add("an integer".to_owned()),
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

/// So many keys or values are named, which is enough for a model to correct itself under most schemas.
pub(super) const MOST_LISTED: usize = 24;

pub(super) fn list(mut words: Vec<String>, conjunction: &str) -> String {
    if words.len() > MOST_LISTED {
        words.truncate(MOST_LISTED);
        words.push("others".to_owned());
    }
    let last = words.pop().unwrap_or_default();
    if words.is_empty() { last } else { format!("{} {conjunction} {last}", words.join(", ")) }
}

pub(super) fn quoted(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{}...", Quoted(&text[..end])),
        None => Quoted(text).to_string(),
    }
}
