//! Gives each round of a `for (let ...; ...; ...)` its own variables, also when it ends by `continue`.
//!
//! QuickJS copies them only where the body runs to its end. So the body gets a label, and `continue` breaks to it.

use oxc_ast::AstKind;
use oxc_ast::ast::{ForStatement, ForStatementInit, Program};
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span as Range};

use super::edits::Edits;

pub(super) fn mend(program: &Program<'_>, edits: &mut Edits) {
    Finder { edits, loops: Vec::new(), labels: Vec::new() }.visit_program(program);
}

#[derive(Default)]
struct Loop {
    labels: Vec<String>,
    continues: Vec<Range>,
    /// Nothing else can tell the variables of two rounds apart.
    has_closure: bool,
}

struct Finder<'e> {
    edits: &'e mut Edits,
    loops: Vec<Loop>,
    /// Those of the statement that comes next.
    labels: Vec<String>,
}

fn is_loop(kind: AstKind<'_>) -> bool {
    use AstKind::{DoWhileStatement, ForInStatement, ForOfStatement, ForStatement, WhileStatement};
    matches!(
        kind,
        ForStatement(_) | ForInStatement(_) | ForOfStatement(_) | WhileStatement(_) | DoWhileStatement(_)
    )
}

impl Finder<'_> {
    fn redirect(&mut self, statement: &ForStatement<'_>, continues: &[Range]) {
        let label = format!("$evloop${}", statement.span.start);
        self.edits.add(statement.body.span().start, &format!("{label}:"));
        for range in continues {
            self.edits.add(range.start, &format!("{{break {label};"));
            self.edits.add(range.end, "}");
        }
    }
}

impl<'a> Visit<'a> for Finder<'_> {
    fn enter_node(&mut self, kind: AstKind<'a>) {
        match kind {
            AstKind::LabeledStatement(statement) => {
                return self.labels.push(statement.label.name.to_string());
            }
            AstKind::LabelIdentifier(_) => return,
            AstKind::ContinueStatement(statement) => {
                let wanted = statement.label.as_ref().map(|label| label.name.to_string());
                let is_target =
                    |outer: &&mut Loop| wanted.as_ref().is_none_or(|label| outer.labels.contains(label));
                if let Some(target) = self.loops.iter_mut().rfind(is_target) {
                    target.continues.push(statement.span);
                }
            }
            AstKind::Function(_) | AstKind::ArrowFunctionExpression(_) | AstKind::Class(_) => {
                self.loops.last_mut().into_iter().for_each(|innermost| innermost.has_closure = true);
            }
            _ if is_loop(kind) => {
                self.loops.push(Loop { labels: std::mem::take(&mut self.labels), ..Loop::default() })
            }
            _ => {}
        }
        self.labels.clear();
    }

    fn leave_node(&mut self, kind: AstKind<'a>) {
        let Some(ended) = self.loops.pop_if(|_| is_loop(kind)).filter(|ended| ended.has_closure) else {
            return;
        };
        self.loops.last_mut().into_iter().for_each(|outer| outer.has_closure = true);
        if let AstKind::ForStatement(statement) = kind
            && matches!(&statement.init, Some(ForStatementInit::VariableDeclaration(first)) if first.kind.is_lexical())
            && !ended.continues.is_empty()
        {
            self.redirect(statement, &ended.continues);
        }
    }
}
