//! Why a program could not start.

use std::fmt;

use crate::limits::Size;
use crate::source::Sources;
use crate::source::diagnostic::{Diagnostic, render, render_plain};

/// Why a program could not start. It displays as the report that the command would print.
#[derive(Debug, Clone)]
pub struct Error(Cause);

#[derive(Debug, Clone)]
enum Cause {
    InSource(Vec<Diagnostic>, Sources),
    Plain(String),
}

impl Error {
    pub(crate) fn in_source(diagnostics: Vec<Diagnostic>, sources: Sources) -> Self {
        Self(Cause::InSource(diagnostics, sources))
    }

    pub(crate) fn plain(message: impl Into<String>) -> Self {
        Self(Cause::Plain(message.into()))
    }

    /// As in "cannot read a.el: ...".
    pub(crate) fn cannot(action: &str, error: &std::io::Error) -> Self {
        Self::plain(format!("cannot {action}: {}", crate::system::describe(error)))
    }

    pub(crate) fn too_large(name: &str, limit: usize) -> Self {
        Self::plain(format!(
            "{name} is larger than the limit of {}; `--max-source-size` raises it",
            Size(limit)
        ))
    }

    #[cfg(not(feature = "javascript"))]
    pub(crate) fn without_javascript() -> Self {
        Self::plain("this evloop was built without its `javascript` feature")
    }

    /// Rewords the first of the errors in a source.
    pub(crate) fn amend(mut self, reword: impl FnOnce(Diagnostic, &Sources) -> Diagnostic) -> Self {
        if let Cause::InSource(diagnostics, sources) = &mut self.0
            && let Some(first) = diagnostics.first_mut()
        {
            *first = reword(first.clone(), sources);
        }
        self
    }

    /// `None` if it has no place in a source.
    pub(crate) fn diagnostics(&self) -> Option<(&[Diagnostic], &Sources)> {
        let Cause::InSource(diagnostics, sources) = &self.0 else { return None };
        Some((diagnostics, sources))
    }

    /// The gist of it, in one line.
    pub(crate) fn message(&self) -> &str {
        match &self.0 {
            Cause::InSource(diagnostics, _) => diagnostics.first().map_or("", |first| &first.message),
            Cause::Plain(message) => message,
        }
    }

    pub(crate) fn render(&self, colour: bool) -> String {
        match &self.0 {
            Cause::InSource(diagnostics, sources) => render(diagnostics, sources, colour),
            Cause::Plain(message) => render_plain(message, colour),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.render(false).trim_end())
    }
}

impl std::error::Error for Error {}
