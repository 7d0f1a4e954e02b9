//! Compiles the body of the main script, which is that of an `async fn` if it awaits.

use super::variables::{Access, Place};
use super::{Compiler, Unit};
use crate::el::bytecode::{FIRST_PARAMETER, FunctionKind, Op, Register};
use crate::el::syntax::ast::{Block, Function, Imported, Name, Statement, StatementKind};
use crate::source::Span;

impl<'a> Compiler<'a> {
    pub(super) fn script(&mut self, tree: &'a Block, start: Span) {
        let failure = self.resolution.main_awaits.then(|| self.begin_coroutine(start));
        let end = tree.last().map_or(start, |last| last.span);
        for statement in tree {
            let StatementKind::Module(_, body) = &statement.kind else { break };
            self.hoist(body);
        }
        self.hoist(tree);
        if self.unit == Unit::Entry {
            self.keep_imports(tree);
        }
        let result = match tree.split_last() {
            Some((Statement { kind: StatementKind::Expr(result), .. }, rest)) => {
                self.statements(rest);
                Some(self.operand(result))
            }
            _ => {
                self.statements(tree);
                None
            }
        };
        let Some((threw, coroutine)) = failure else {
            return self.emit(result.map_or(Op::ReturnNil, |from| Op::Return { from }), end);
        };
        self.end_awaiting_script(result, coroutine, end);

        self.place(threw);
        self.frame.free = coroutine + 1;
        self.throw_from_a_tick(Span::new(end.end, end.end));
        self.end_awaiting_script(None, coroutine, end);
    }

    fn keep_imports(&mut self, tree: &Block) {
        for statement in tree {
            let StatementKind::Import(import) = &statement.kind else { continue };
            for name in import.names.iter().map(Imported::local) {
                if let Some(Access::Own(Place::Global(number))) = self.access(name) {
                    self.program.import_global(&name.text, number);
                }
            }
        }
    }

    /// `await` of a call of its body.
    pub(super) fn test(&mut self, name: &Name, body: &'a Function) {
        let frame = self.temporary(body.span);
        self.closure(body, FunctionKind::Test(name.text.clone()), frame);
        self.temporary(body.span);
        self.emit(Op::Call { frame, arguments: 0 }, body.span);
        let coroutine = self.frame.coroutine.expect("a script with a test awaits");
        self.emit(Op::Await { to: frame, from: frame, coroutine }, body.span);
    }

    /// Nothing can get hold of the script's promise, so the result does not go through that.
    fn end_awaiting_script(&mut self, result: Option<Register>, coroutine: Register, span: Span) {
        let nil = self.temporary(span);
        self.emit(Op::LoadNil { to: nil }, span);
        self.emit(Op::EndMain { from: result.unwrap_or(nil) }, span);
        self.emit(Op::AsyncReturn { from: nil, coroutine }, span);
    }

    /// The exception in the first free registers is to be an uncaught error, and not a rejection.
    fn throw_from_a_tick(&mut self, span: Span) {
        let [value, site, callback] = [(); 3].map(|()| self.temporary(span));
        let entry = self.reserve_function();
        self.emit(Op::Closure { to: callback, entry }, span);
        for index in [value, site] {
            self.emit(Op::Capture { outer: false, index, count: 2 }, span);
        }
        self.emit(Op::Tick { callback }, span);

        let outer = std::mem::take(&mut self.frame);
        self.begin_function(0, span);
        for capture in 0..2 {
            let to = self.temporary(span);
            self.emit(Op::GetCapture { to, capture }, span);
        }
        self.emit(Op::Rethrow { caught: FIRST_PARAMETER }, span);
        self.end_function(entry, 0, FunctionKind::MainFailure, span);
        self.frame = outer;
    }
}
