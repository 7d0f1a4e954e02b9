//! The calls and the loops of a file, by which a place that the engine gives becomes the one that a person means.
//!
//! The engine keeps a position for each name that is read. So it places a call at the last name in its arguments,
//! and the jump to the head of a loop at the last name before that loop.

use oxc_ast::AstKind;
use oxc_ast::ast::Expression;
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span as Range};

use crate::source::Span;

#[derive(Default)]
pub(in crate::js) struct Outline {
    /// Each list is in the order in which its entries start.
    calls: Vec<Call>,
    loops: Vec<Loop>,
    functions: Vec<Span>,
}

pub(in crate::js) struct Call {
    pub callee: Span,
    /// The last word of the callee, or all of it.
    pub name: Span,
    pub is_new: bool,
    /// Where the engine may place it.
    reach: Span,
}

pub(in crate::js) struct Loop {
    pub head: Span,
    pub bound: Bound,
    whole: Span,
    /// Where the engine may place the jump to its head.
    lead: Span,
}

/// What ends a loop. The first is the likeliest never to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::js) enum Bound {
    Condition,
    Count,
    Items,
}

impl Outline {
    /// `base` is the offset of the text.
    pub fn of(text: &str, base: u32) -> Self {
        super::parse_any(text, |parsed| {
            let mut finder =
                Finder { base, outline: Self::default(), latest_positions: vec![Range::new(0, u32::MAX)] };
            finder.visit_program(&parsed.program);
            finder.outline.calls.sort_by_key(|call| call.reach.start);
            finder.outline
        })
    }

    /// Those that the engine may place at `offset`, from the innermost.
    pub fn calls_at(&self, offset: u32) -> impl Iterator<Item = &Call> {
        let first = self.function_at(offset).map_or(0, |function| function.start);
        let begun = &self.calls[..self.calls.partition_point(|call| call.reach.start <= offset)];
        let own = begun.iter().rev().take_while(move |call| call.callee.start >= first);
        own.filter(move |call| call.reach.contains(offset))
    }

    /// Those that can be running at `offset`, from the last to start.
    pub fn loops_at(&self, offset: u32, may_be_jumping: bool) -> impl Iterator<Item = &Loop> {
        let function = self.function_at(offset);
        self.loops.iter().rev().filter(move |each| {
            (may_be_jumping && each.lead.contains(offset))
                || (each.whole.contains(offset) && self.function_at(each.whole.start) == function)
        })
    }

    /// A call whose first argument is a function is placed at the start of that.
    fn function_at(&self, offset: u32) -> Option<Span> {
        let begun = &self.functions[..self.functions.partition_point(|function| function.start < offset)];
        begun.iter().rfind(|function| function.contains(offset)).copied()
    }
}

struct Finder {
    base: u32,
    outline: Outline,
    /// For each function that has been entered, the part of the text that has the engine's latest position.
    latest_positions: Vec<Range>,
}

impl Finder {
    fn span(&self, range: Range) -> Span {
        Span::new(self.base + range.start, self.base + range.end)
    }

    fn note_position(&mut self, range: Range) {
        self.latest_positions.last_mut().into_iter().for_each(|latest| *latest = range);
    }

    fn add_call(&mut self, callee: &Expression<'_>, whole: Range, is_new: bool) {
        let name = match callee {
            Expression::StaticMemberExpression(member) => member.property.span,
            Expression::PrivateFieldExpression(member) => member.field.span,
            _ => callee.span(),
        };
        let is_named = name != callee.span() || callee.is_identifier_reference();
        let start = if is_new {
            whole.start
        } else if is_named {
            name.start
        } else {
            name.end
        };
        let reach = Range::new(start, whole.end);
        let [callee, name, reach] = [callee.span(), name, reach].map(|range| self.span(range));
        self.outline.calls.push(Call { callee, name, is_new, reach });
    }

    fn add_loop(&mut self, whole: Range, keyword: &str, bound: Bound) {
        let (head, lead) = (Range::sized(whole.start, keyword.len() as u32), self.latest_positions.last());
        let lead = lead.copied().unwrap_or_default();
        let lead = self.span(Range::new(lead.start, lead.end.min(whole.start)));
        self.outline.loops.push(Loop { head: self.span(head), bound, whole: self.span(whole), lead });
    }
}

impl<'a> Visit<'a> for Finder {
    fn enter_node(&mut self, kind: AstKind<'a>) {
        match kind {
            AstKind::IdentifierReference(_) | AstKind::ExpressionStatement(_) => {
                self.note_position(Range::new(kind.span().start, u32::MAX))
            }
            AstKind::Function(_) | AstKind::ArrowFunctionExpression(_) => {
                self.latest_positions.push(Range::new(kind.span().start, u32::MAX));
                self.outline.functions.push(self.span(kind.span()));
            }
            AstKind::CallExpression(call) => self.add_call(&call.callee, call.span, false),
            AstKind::NewExpression(call) => self.add_call(&call.callee, call.span, true),
            AstKind::WhileStatement(it) => self.add_loop(it.span, "while", Bound::Condition),
            AstKind::DoWhileStatement(it) => self.add_loop(it.span, "do", Bound::Condition),
            AstKind::ForStatement(it) if it.test.is_some() && it.update.is_some() => {
                self.add_loop(it.span, "for", Bound::Count)
            }
            AstKind::ForStatement(it) => self.add_loop(it.span, "for", Bound::Condition),
            AstKind::ForInStatement(_) | AstKind::ForOfStatement(_) => {
                self.add_loop(kind.span(), "for", Bound::Items)
            }
            _ => {}
        }
    }

    fn leave_node(&mut self, kind: AstKind<'a>) {
        let body = match kind {
            AstKind::Function(_) | AstKind::ArrowFunctionExpression(_) => {
                self.latest_positions.pop();
                return;
            }
            AstKind::ForStatement(it) if it.update.is_some() => &it.body,
            AstKind::ForInStatement(it) => &it.body,
            AstKind::ForOfStatement(it) => &it.body,
            _ => return,
        };
        // The code for the next round of these loops comes after their body.
        self.note_position(Range::new(kind.span().start, body.span().start));
    }
}
