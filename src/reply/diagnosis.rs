//! The report's message: what happened and where, then why and what to change.

use std::borrow::Cow;

use super::assembly::Assembly;
use super::cause::{Cause, Outcome};
use super::closing::Closing;
use super::report::{PartReport, Report};
use crate::base::error::Excerpt;
use crate::provider::{Origin, Stop, TokenLimit};

pub(super) fn message(report: &Report, assembly: &Assembly, closing: &Closing, origin: &Origin) -> Cow<'static, str> {
    if report.outcome == Outcome::Complete {
        return "The reply is complete.".into();
    }
    let what = what_happened(report, assembly, closing);
    match report.cause {
        Some(cause) => format!("{what} {}", why(cause, report, assembly, closing, origin)).into(),
        None if assembly.asked.request.is_schema_stray && !report.content.violations().is_empty() => {
            let place = Excerpt(&assembly.asked.request.schema_pointer, 200);
            format!("{what} The request has a schema at {place}, which counts unless you name another.").into()
        }
        None => what.into(),
    }
}

fn what_happened(report: &Report, assembly: &Assembly, closing: &Closing) -> String {
    if let Some(error) = report.error().filter(|_| report.cause.is_none()) {
        return format!("Reading stopped at a limit: {error}.");
    }
    let has_no_value = report.calls.is_empty() && report.content.outcome == Outcome::NoJson;
    if has_no_value && closing.had_draft && report.cause.is_some() {
        return "The reply stopped in prose, so the JSON within that may be only a draft or a quotation.".to_owned();
    }
    let outcome = if has_no_value { Outcome::NoJson } else { report.outcome };
    let Some(part) = report.parts().find(|part| part.outcome == outcome) else {
        if report.error().is_some() {
            return "All JSON that was read is whole.".to_owned();
        }
        return "All JSON that arrived is whole, but the reply was cut and more may have followed.".to_owned();
    };
    let subject = match part.name() {
        Some(name) => format!("The call of `{}`", Excerpt(name, 80)),
        None if part.position.is_some() => "A call".to_owned(),
        None => "The reply".to_owned(),
    };
    let has_reasoned = !assembly.reasoning.is_empty() || assembly.content.text.parser().surroundings().has_reasoning;
    match (part.outcome, part.error()) {
        (Outcome::Cut, Some(error)) if error.offset().is_none() => format!("{subject} may not be whole: {error}."),
        (Outcome::Cut, _) if part.completion().is_none() => {
            format!("{subject} was cut{}, and no valid completion was found.", place(part))
        }
        (Outcome::Cut, _) => format!("{subject} was cut{}.", place(part)),
        (Outcome::Invalid, Some(error)) => format!("{subject} is invalid: {error}."),
        (Outcome::NoJson, _) if report.cause.is_none() && has_no_value && has_reasoned => {
            format!("{subject} holds no JSON outside its reasoning.")
        }
        (Outcome::NoJson, _) if report.cause.is_none() && !part.text.trim().is_empty() => {
            format!("{subject} holds no JSON, only prose: \"{}\"", Excerpt(part.text.trim(), 60))
        }
        (Outcome::NoJson, _) if report.cause.is_none() => format!("{subject} is empty."),
        _ => format!("{subject} stopped before any JSON."),
    }
}

fn place(part: &PartReport) -> String {
    let Some(error) = part.error().filter(|_| part.position.is_none() || !part.text.trim().is_empty()) else {
        return " before its first byte".to_owned();
    };
    let inside = match error.pointer() {
        "" => " at the top level".to_owned(),
        pointer => format!(" inside {}", Excerpt(pointer, 200)),
    };
    match error.line().zip(error.column()) {
        Some((line, column)) => format!("{inside} (line {line}, column {column})"),
        None => inside,
    }
}

fn why(cause: Cause, report: &Report, assembly: &Assembly, closing: &Closing, origin: &Origin) -> String {
    let ending = &assembly.ending;
    let limits = LimitFacts::new(report, assembly, origin);
    let reason = ending.native_reason.as_deref().or(report.finish_reason());
    let said = |message: Option<&str>| provider_words(message.or(ending.explanation.as_deref()), reason);
    match cause {
        Cause::TokenLimit | Cause::HiddenLimit if limits.is_context_full => limits.context_full(),
        Cause::TokenLimit => limits.reached(),
        Cause::HiddenLimit => limits.hidden(),
        Cause::ReasoningLimit => limits.spent_on_reasoning(),
        Cause::Looping if report.error().is_none() => {
            "The model went on repeating itself, so a higher limit would only cost \
            more. Retry with a higher temperature or a penalty on repetition, or bound the length in the schema."
                .to_owned()
        }
        Cause::Looping => "The model went on writing white space. Hang up and retry; asking for JSON in the prompt, \
            with an example, makes such loops rarer."
            .to_owned(),
        Cause::StopSequence => stop_sequence(assembly, closing),
        Cause::EndedEarly => ended_early(report),
        Cause::Dropped => "The body broke off before its finish reason: the connection was lost, or the client or a \
            proxy timed out. Retry, and check their timeouts."
            .to_owned(),
        Cause::Filtered => format!("The provider's filter stopped it{}", said(ending.block.as_deref())),
        Cause::Refused => {
            let refusal = String::from_utf8_lossy(&ending.refusal);
            format!("The model refused{}", said(Some(&*refusal).filter(|refusal| !refusal.is_empty())))
        }
        Cause::ProviderError => match (report.error(), ending.error.as_deref()) {
            (Some(error), None) => format!("The response cannot be read: {error}."),
            (_, Some(message)) => format!("The provider reported an error{}", provider_words(Some(message), None)),
            _ if closing.stop == Some(Stop::Pause) => {
                format!(
                    "The provider paused the turn{} Send the reply back to let it go on.",
                    provider_words(None, reason)
                )
            }
            _ => match &ending.flaw {
                Some(flaw) if !ending.was_stopped() => {
                    format!("The provider did not finish it: {}.", Excerpt(flaw, 200))
                }
                _ => format!("The provider did not finish it normally{}", said(None)),
            },
        },
    }
}

/// The end of a sentence: the provider's finish reason and its message.
fn provider_words(message: Option<&str>, reason: Option<&str>) -> String {
    let reason = reason.map(|reason| format!(" (finish reason `{}`)", Excerpt(reason, 80))).unwrap_or_default();
    message.map_or(format!("{reason}."), |message| format!("{reason}: {}", Excerpt(message.trim(), 500)))
}

fn stop_sequence(assembly: &Assembly, closing: &Closing) -> String {
    let advice = "from the request, or choose one that cannot occur in or before the JSON.";
    match (&assembly.ending.stop_sequence, &closing.fitting_stop) {
        (Some(stop), _) => format!("The stop sequence \"{}\" ended it. Remove that {advice}", Excerpt(stop, 40)),
        (None, Some(stop)) => {
            format!("The request's stop sequence \"{}\" fits just there. Remove that {advice}", Excerpt(stop, 40))
        }
        (None, None) => format!("A stop sequence ended it. Remove that {advice}"),
    }
}

fn ended_early(report: &Report) -> String {
    let reason = report.finish_reason().map(|reason| format!(" (`{}`)", Excerpt(reason, 80))).unwrap_or_default();
    let count = report.output_tokens().map(|tokens| format!(" after {tokens} tokens")).unwrap_or_default();
    format!(
        "The provider finished normally{reason}{count} with the JSON open: the model gave up, or the server hides a \
         stop sequence or a limit of its own. Retry; if it recurs at one length, send a higher token limit."
    )
}

/// What is known about the token limit.
struct LimitFacts<'a> {
    asked: Option<&'a TokenLimit>,
    used: Option<u64>,
    reasoning_tokens: u64,
    /// The names under which the server reads the limit, the best first; none if the dialect is unknown.
    names: &'static [&'static str],
    is_context_full: bool,
}

impl<'a> LimitFacts<'a> {
    fn new(report: &Report, assembly: &'a Assembly, origin: &Origin) -> Self {
        let used = assembly.ending.tokens_used();
        let reached = assembly.asked.request.token_limits.iter().find(|limit| Some(limit.tokens) == used);
        let (dialect, server) = (assembly.asked.dialect(report.dialect), assembly.asked.server(report.dialect, origin));
        Self {
            asked: reached.or(assembly.asked.lowest_limit()),
            used,
            reasoning_tokens: assembly.ending.reasoning_tokens,
            names: dialect.map_or(&[], |dialect| assembly.asked.request.limit_names(dialect, server)),
            is_context_full: assembly.ending.is_context_full(),
        }
    }

    fn asked_name(&self) -> Option<&'a str> {
        self.asked?.name.as_deref()
    }

    /// The name that this kind of server reads, if the limit was sent under another.
    fn right_name(&self) -> Option<&'static str> {
        self.names.first().copied().filter(|_| !self.asked_name().is_some_and(|name| self.names.contains(&name)))
    }

    fn parameter(&self) -> String {
        self.right_name().or(self.asked_name()).map_or("the limit".to_owned(), |name| format!("`{name}`"))
    }

    fn after(&self) -> String {
        self.used.map(|tokens| format!(" after {}", count(tokens))).unwrap_or_default()
    }

    fn limit(&self) -> String {
        match self.asked {
            Some(limit) if self.used == Some(limit.tokens) => format!("the limit of {}", count(limit.tokens)),
            Some(limit) => format!("the token limit{} ({} asked for)", self.after(), limit.tokens),
            None => format!("the token limit{}", self.after()),
        }
    }

    fn reached(&self) -> String {
        let reasoning = match self.reasoning_tokens {
            0 => String::new(),
            tokens => format!(", of which reasoning took {tokens}"),
        };
        format!("It reached {}{reasoning}. Raise {}, or ask for a shorter answer.", self.limit(), self.parameter())
    }

    fn spent_on_reasoning(&self) -> String {
        let (limit, parameter) = (self.limit(), self.parameter());
        format!(
            "The model was still reasoning when it reached {limit}. Raise {parameter}, or lower the reasoning effort."
        )
    }

    fn context_full(&self) -> String {
        let asked = self.asked.map(|limit| format!(" of the {} asked for", limit.tokens)).unwrap_or_default();
        format!("The context window was full{}{asked}. Shorten the prompt, or use a larger window.", self.after())
    }

    fn hidden(&self) -> String {
        let (after, parameter) = (self.after(), self.parameter());
        let Some(asked) = self.asked else {
            return format!(
                "The request sets no token limit, and the server stopped{after}: that is its default, or the context \
                 window is full. Send {parameter}."
            );
        };
        let advice = match (self.asked_name(), self.right_name()) {
            (Some(sent), Some(right)) => format!("This kind of server may not read `{sent}`: send `{right}`."),
            (Some(sent), None) => match self.names.iter().find(|name| !name.contains('.') && **name != sent) {
                Some(other) => format!(
                    "The server caps or ignores `{sent}`, or the context window is full: try `{other}`, or shorten the \
                     prompt."
                ),
                None => format!(
                    "The context window is full, or the server caps `{sent}`: shorten the prompt, or enlarge the window."
                ),
            },
            (None, Some(right)) => {
                format!("Check that the limit is sent as `{right}`, and that the prompt leaves room.")
            }
            (None, None) => "Check the name that the limit is sent under, and that the prompt leaves room.".to_owned(),
        };
        format!("The request asks for {}, but the server stopped{after}. {advice}", count(asked.tokens))
    }
}

fn count(tokens: u64) -> String {
    format!("{tokens} token{}", if tokens == 1 { "" } else { "s" })
}
