//! Prints a program as CommonJS that does exactly the same on Node 10 and later.
//!
//! `.el` throws where JavaScript converts silently, and prints values its own way. So an operation
//! is written bare only where `infer` proves that the two agree, and otherwise as a call into
//! the `.js` files here. No helper takes a tick, a job or a reading of the loop's clock of its own.

mod assignments;
mod builtins;
mod code;
mod expressions;
mod forms;
mod helpers;
mod infer;
mod names;
mod statements;
mod types;

use crate::el::resolve::Resolution;
use crate::el::syntax::ast;
use code::{Code, Precedence};
use helpers::Helpers;
use infer::Facts;
use names::Names;

pub(crate) fn to_javascript(program: &ast::Block, resolution: &Resolution) -> String {
    let mut writer = Writer {
        resolution,
        facts: infer::facts(program, resolution),
        names: Names::new(resolution),
        helpers: Helpers::default(),
        depth: 0,
    };
    let body = writer.script(program);

    let mut sections = vec!["\"use strict\";".to_owned(), writer.helpers.constants().join("\n")];
    sections.push(body.trim_end().to_owned());
    let functions = writer.helpers.functions();
    if !functions.is_empty() {
        sections.push("// What follows does as evloop does where JavaScript differs.".to_owned());
        sections.extend(functions.into_iter().map(str::to_owned));
    }
    sections.retain(|section| !section.is_empty());
    sections.join("\n\n") + "\n"
}

struct Writer<'a> {
    resolution: &'a Resolution,
    facts: Facts<'a>,
    names: Names<'a>,
    helpers: Helpers,
    /// How many blocks enclose the line being written.
    depth: usize,
}

impl Writer<'_> {
    /// `helper(first, rest...)`.
    fn call_helper(&mut self, helper: &'static str, first: Code, rest: &[Code]) -> Code {
        let rest: String = rest.iter().map(|argument| format!(", {argument}")).collect();
        first.wrapped(format!("{}(", self.helpers.require(helper)), &format!("{rest})"), Precedence::Postfix)
    }

    /// `check("who", value)`, which gives the value or throws.
    fn checked(&mut self, check: &'static str, who: &str, value: Code) -> Code {
        value.wrapped(format!("{}(\"{who}\", ", self.helpers.require(check)), ")", Precedence::Postfix)
    }

    /// `value`, inside a check unless it is proven to be `wanted`.
    fn expecting(&mut self, wanted: types::Type, check: &'static str, who: &str, value: &ast::Expr) -> Code {
        let code = self.expr(value);
        if self.facts.of(value).is(wanted) { code } else { self.checked(check, who, code) }
    }
}

/// The deepest program allowed needs more stack than a thread is sure to have.
fn with_stack<T>(walk: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(64 * 1024, 1024 * 1024, walk)
}
