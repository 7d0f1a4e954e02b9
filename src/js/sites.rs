//! From a place as the engine gives it to the call or the loop that is there.

use rquickjs::convert::List;

use super::bundle::Bundle;
use super::syntax::Call;
use crate::source::Span;

/// As `lib/errors/stack.js` gives it: file, line, column, the name of the function, and the name of the function
/// that it is calling, if it is. With no file, the line is an offset that an instrumented file has given.
pub(super) type Site = List<(String, u32, u32, String, Option<String>)>;

impl Bundle {
    pub(super) fn span_of(&self, List((file, line, column, _, callee)): &Site) -> Option<Span> {
        let place = self.span(file, *line, *column)?;
        let Some((callee, outline)) = callee.as_ref().zip(self.outline_of(file)) else { return Some(place) };
        // In `f(g(x))`, the engine places both calls at `x`.
        let names = || outline.calls_at(place.start).map(|call| call.name);
        let name = names().find(|&name| self.sources().text(name) == callee).or_else(|| names().next());
        Some(name.unwrap_or(place))
    }

    /// The text of the callee, with its `new`, of each call that can be at a site, from the innermost.
    pub(super) fn callees_at(&self, List((file, line, column, ..)): &Site) -> Vec<String> {
        let Some((place, outline)) = self.span(file, *line, *column).zip(self.outline_of(file)) else {
            return Vec::new();
        };
        let text = |call: &Call| {
            format!("{}{}", if call.is_new { "new " } else { "" }, self.sources().text(call.callee))
        };
        outline.calls_at(place.start).map(text).collect()
    }

    /// The head of the loop that is likeliest to keep these calls from returning. They are listed from the innermost.
    pub(super) fn running_loop(&self, calls: &[Site]) -> Option<Span> {
        let mut loops = Vec::new();
        for List((file, line, column, _, callee)) in calls {
            if let Some((place, outline)) = self.span(file, *line, *column).zip(self.outline_of(file)) {
                loops.extend(outline.loops_at(place.start, callee.is_none()).map(|it| (it.bound, it.head)));
            }
        }
        loops.into_iter().min_by_key(|&(bound, _)| bound).map(|(_, head)| head)
    }
}
