//! What has made a promise, and the words for one that has no handler or never settles. Both guests share them.

use super::{EndlessWait, Origin};
use crate::source::diagnostic::Diagnostic;
use crate::source::{Sources, Span};

/// These call a function and take no notice of a promise that it returns.
const CARELESS: [&str; 13] = [
    "forEach",
    "filter",
    "find",
    "findIndex",
    "some",
    "every",
    "sort",
    "emit",
    "dispatchEvent",
    "write",
    "end",
    "read",
    "pipe",
];

/// A call in the program.
#[derive(Debug, Clone)]
pub(crate) struct Maker {
    /// The built-in that it calls. Empty for an async function of the program's.
    pub callee: String,
    pub span: Span,
}

/// Which promise has no handler.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Remark {
    pub words: String,
    /// The file and the line.
    pub place: (String, u32),
}

impl Maker {
    /// The program is given the promise's resolving functions.
    fn leaves_settling_to_the_program(&self) -> bool {
        matches!(&*self.callee, "Promise" | "withResolvers" | "deferred")
    }

    /// To be followed by its place.
    fn promise(&self) -> String {
        match &*self.callee {
            _ if self.leaves_settling_to_the_program() => "the promise made".to_owned(),
            "" => "the promise of the call".to_owned(),
            callee if CARELESS.contains(&callee) => format!("the promise of the callback of `{callee}`"),
            callee => format!("the promise of the `{callee}`"),
        }
    }

    /// `is_resolved` if the promise follows another.
    pub fn never_settled(maker: Option<&Self>, waiter: Origin, is_resolved: bool) -> EndlessWait {
        let what = maker.map_or("its promise".to_owned(), Self::promise);
        let fate = match maker.is_some_and(Self::leaves_settling_to_the_program) && !is_resolved {
            true => "never settled, since nothing called its `resolve` or `reject`",
            false => "never settled",
        };
        let obstacle = Origin { what, span: maker.map(|maker| maker.span), queued_at: None };
        EndlessWait { waiter, obstacle, fate: fate.to_owned() }
    }

    pub fn remark(&self, sources: &Sources) -> Remark {
        let at = sources.locate(self.span.start);
        Remark {
            words: format!("{} at {} has no handler", self.promise(), sources.place(self.span.start)),
            place: (sources.name(at.file).to_owned(), at.line),
        }
    }

    /// Points at this call, and at where the reason comes from.
    pub fn unhandled(&self, reason: &str, source: Option<Span>) -> Diagnostic {
        let label = match &*self.callee {
            _ if self.leaves_settling_to_the_program() => "this promise has no handler".to_owned(),
            "" => "the promise that this call returns has no handler".to_owned(),
            "map" => "a promise that the callback of this `map` returns has no handler".to_owned(),
            callee if CARELESS.contains(&callee) => {
                format!("this `{callee}` calls an async function, whose promise has no handler")
            }
            callee => format!("the promise that this `{callee}` makes has no handler"),
        };
        let diagnostic = Diagnostic::new(format!("unhandled rejection: {reason}"), self.span).label(label);
        let source = source.filter(|source| source.start != self.span.start);
        source
            .into_iter()
            .fold(diagnostic, |diagnostic, source| diagnostic.also(source, "the rejection starts here"))
    }

    /// `catch` is a call of that method, as the language writes it.
    pub fn advice(&self, catch: &str, sources: &Sources) -> String {
        let remedy = format!("add `{catch}` after it, or `await` it inside a `try`");
        match &*self.callee {
            "then" => format!("each `then` makes a new promise, which only a later handler covers: {remedy}"),
            "catch" => format!("this handler has failed in its turn, which rejects a new promise: {remedy}"),
            "finally" => {
                format!("`finally` handles nothing, and passes a rejection on to a new promise: {remedy}")
            }
            callee @ ("all" | "any" | "race") => {
                format!(
                    "`{callee}` makes a new promise, which a handler on one of its inputs does not cover: {remedy}"
                )
            }
            "map" => "give all the promises to `all` or `allSettled` at once, and handle the result of that"
                .to_owned(),
            callee if CARELESS.contains(&callee) => {
                format!(
                    "`{callee}` ignores that promise, so catch the error inside the async function, with `try`"
                )
            }
            "Promise" if self.has_async_executor(sources) => {
                format!(
                    "what an async executor throws does not reject the new promise: catch it there and call `reject`, and give the promise a `{catch}`"
                )
            }
            _ => format!(
                "{remedy}. A `try` without `await` misses a rejection, and a handler that is added after waiting for something else is too late"
            ),
        }
    }

    fn has_async_executor(&self, sources: &Sources) -> bool {
        let rest = sources.text(Span::new(self.span.start, sources.whole(self.span.start).end));
        rest.split_once('(').is_some_and(|(_, arguments)| arguments.trim_start().starts_with("async"))
    }
}
