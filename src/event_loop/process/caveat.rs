//! Where a program meets something that evloop does unlike Node. A search of it then proves nothing.

use super::Process;
use crate::source::{Sources, Span};

#[derive(Debug, Clone)]
pub(crate) struct Caveat {
    /// What the program does, as in "calls `toLocaleString`".
    pub does: String,
    /// How Node differs, as a clause.
    pub but: String,
    pub span: Option<Span>,
    /// Only the words of a line may differ, and the program never sees them.
    pub only_changes_text: bool,
}

impl Caveat {
    pub fn in_words(&self, sources: &Sources) -> String {
        let place = self.span.map(|span| format!(" at {}", sources.place(span.start))).unwrap_or_default();
        format!("the program {}{place}, and {}", self.does, self.but)
    }
}

impl Process {
    /// Keeps the first place of each kind.
    pub fn note_caveat(&mut self, caveat: Caveat) {
        let is_same =
            |known: &Caveat| known.does == caveat.does && known.only_changes_text == caveat.only_changes_text;
        if self.watched && !self.caveats.iter().any(is_same) {
            self.caveats.push(caveat);
        }
    }
}
