//! Makes tree nodes for the grammar, and checks the rules that are clearer as messages than as syntax.

use super::ast::*;
use super::habits;
use crate::source::Span;
use crate::source::diagnostic::Diagnostic;

type Built<T> = Result<T, Diagnostic>;

pub(super) fn expr(start: u32, kind: ExprKind, end: u32) -> Expr {
    Expr { kind, span: Span::new(start, end) }
}

pub(super) fn function(start: u32, is_async: bool, parameters: Vec<Name>, body: Block, end: u32) -> Function {
    Function { parameters, body, is_async, span: Span::new(start, end) }
}

/// What follows the keyword and arguments of a form: `as name { body }`.
pub(super) struct Callback {
    pub name: Option<Name>,
    pub body: Block,
    pub end: u32,
}

impl Callback {
    pub fn into_function(self, start: u32) -> Function {
        function(start, false, self.name.into_iter().collect(), self.body, self.end)
    }
}

/// What a form looks like, for checking a use of it and for showing the right one.
pub(super) struct Shape {
    pub keyword: &'static str,
    /// What each argument is.
    pub arguments: &'static [&'static str],
    /// Whether it can fail, and so have a `catch`.
    pub can_fail: bool,
    pub example: &'static str,
}

/// The one argument that may be left out.
const HOST: &str = "a host";

pub(super) fn shape(form: Form) -> Shape {
    let (keyword, arguments, can_fail, example): (_, &[_], _, _) = match form {
        Form::Tick => ("tick", &[], false, "tick { ... }"),
        Form::Then => ("then", &[], false, "then { ... }"),
        Form::Immediate => ("immediate", &[], false, "immediate { ... }"),
        Form::Timeout => ("timeout", &["a delay"], false, "timeout 10 { ... }"),
        Form::Interval => ("interval", &["a delay"], false, "interval 10 { ... }"),
        Form::Read => ("read", &["a path"], true, "read \"notes.txt\" as text { ... }"),
        Form::Write => {
            ("write", &["a path or a socket", "the text"], true, "write \"notes.txt\", text { ... }")
        }
        Form::Append => ("append", &["a path", "the text"], true, "append \"notes.txt\", text { ... }"),
        Form::Stat => ("stat", &["a path"], true, "stat \"notes.txt\" as info { ... }"),
        Form::Remove => ("remove", &["a path"], true, "remove \"notes.txt\" { ... }"),
        Form::Listen => ("listen", &["a port", HOST], true, "listen 8000 as socket { ... }"),
        Form::Connect => ("connect", &["a port", HOST], true, "connect 8000 as socket { ... }"),
        Form::Work => ("work", &["a call"], true, "work fib(30) as result { ... }"),
    };
    Shape { keyword, arguments, can_fail, example }
}

impl Form {
    pub fn keyword(self) -> &'static str {
        shape(self).keyword
    }
}

pub(super) fn schedule(
    keyword_span: Span,
    form: Form,
    arguments: Vec<Expr>,
    callback: Callback,
    catch: Option<Function>,
) -> Built<ExprKind> {
    let Shape { keyword, arguments: wanted, can_fail, example } = shape(form);
    let usage = || format!("write `{example}`");
    if let Some(missing) = wanted.get(arguments.len()).filter(|&&missing| missing != HOST) {
        return Err(Diagnostic::new(format!("`{keyword}` needs {missing}"), keyword_span).hint(usage()));
    }
    if let Some(extra) = arguments.get(wanted.len()) {
        let takes =
            if wanted.is_empty() { "nothing".into() } else { format!("only {}", wanted.join(" and ")) };
        return Err(
            Diagnostic::new(format!("`{keyword}` takes {takes} before its block"), extra.span).hint(usage())
        );
    }
    let receives = can_fail && !matches!(form, Form::Write | Form::Append | Form::Remove);
    if !receives && let Some(name) = &callback.name {
        let hint = match form {
            Form::Then => "to chain on a promise, put a dot first: `.then as value { ... }`".into(),
            _ => usage(),
        };
        return Err(
            Diagnostic::new(format!("the block of `{keyword}` receives no value"), name.span).hint(hint)
        );
    }
    if !can_fail && let Some(catch) = &catch {
        let hint = match form {
            Form::Then => "to chain on its promise, put a dot first: `.catch as error { ... }`",
            _ => "put `try { ... } catch as error { ... }` inside the block",
        };
        let span = Span::new(catch.span.start, catch.span.start + "catch".len() as u32);
        return Err(Diagnostic::new(format!("`{keyword}` cannot have a `catch`"), span).hint(hint));
    }
    let arguments = match form {
        Form::Work => {
            arguments.into_iter().map(split_call).next().unwrap_or(Ok(Vec::new())).map_err(|span| {
                Diagnostic::new("`work` needs a call", span).label("this is not a call").hint(usage())
            })?
        }
        _ => arguments,
    };
    let body = callback.into_function(keyword_span.start);
    Ok(ExprKind::Schedule(Box::new(Schedule { form, arguments, body, catch })))
}

pub(super) fn template(parts: Vec<Expr>, last: Expr) -> ExprKind {
    let is_empty = |part: &Expr| matches!(&part.kind, ExprKind::Text(text) if text.is_empty());
    let numbered = parts.into_iter().chain([last]).enumerate();
    ExprKind::Template(
        numbered.filter(|(index, part)| *index == 0 || !is_empty(part)).map(|(_, part)| part).collect(),
    )
}

pub(super) fn link(start: u32, link: Link, callback: Callback) -> Built<SuffixKind> {
    match &callback.name {
        Some(name) if link == Link::Finally => {
            Err(Diagnostic::new("the block of `.finally` receives no value", name.span)
                .hint("write `.finally { ... }`"))
        }
        _ => Ok(SuffixKind::Link(link, callback.into_function(start))),
    }
}

pub(super) fn assign(target: Expr, op: Option<BinaryOp>, value: Expr) -> Built<StatementKind> {
    let span = target.span;
    let target = into_target(target).ok_or_else(|| {
        Diagnostic::new("only a variable, a field or a list item can be assigned", span)
            .hint("to compare, write `==`")
    })?;
    Ok(StatementKind::Assign(Box::new(target), op, value))
}

pub(super) fn on(start: u32, subject: Expr, callback: Callback) -> Built<StatementKind> {
    let span = subject.span;
    let (emitter, event) = match into_target(subject) {
        Some(Target::Variable(event)) => (None, event),
        Some(Target::Field(emitter, event)) => (Some(emitter), event),
        _ => {
            return Err(
                Diagnostic::new("`on` needs the bare name of an event", span).hint("write `on exit { ... }`")
            );
        }
    };
    Ok(StatementKind::On { emitter, event, listener: Box::new(callback.into_function(start)) })
}

pub(super) fn import(names: Vec<Imported>, from: Name, path: Name) -> Built<StatementKind> {
    if from.text != "from" {
        return Err(Diagnostic::new("expected `from` here", from.span).hint(habits::IMPORT));
    }
    Ok(StatementKind::Import(Box::new(Import { names, path, module: None })))
}

pub(super) fn try_statement(
    keyword_span: Span,
    body: Block,
    catch: Option<Callback>,
    finally: Option<Block>,
) -> Built<StatementKind> {
    if catch.is_none() && finally.is_none() {
        return Err(Diagnostic::new("`try` needs a `catch` or a `finally`", keyword_span)
            .hint("add `catch as error { ... }` after its block"));
    }
    let catch = catch.map(|Callback { name, body, .. }| Box::new(Catch { name, body }));
    Ok(StatementKind::Try { body, catch, finally })
}

fn into_target(whole: Expr) -> Option<Target> {
    if let ExprKind::Variable(name) = &whole.kind {
        return Some(Target::Variable(name.clone()));
    }
    match split_suffix(whole)? {
        (object, SuffixKind::Index(index)) => Some(Target::Index(object, index)),
        (object, SuffixKind::Field(name)) => Some(Target::Field(object, name)),
        (_, SuffixKind::Call(_) | SuffixKind::Link(..)) => None,
    }
}

/// The function, then the arguments.
fn split_call(whole: Expr) -> Result<Vec<Expr>, Span> {
    let span = whole.span;
    match split_suffix(whole) {
        Some((callee, SuffixKind::Call(arguments))) => Ok([callee].into_iter().chain(arguments).collect()),
        _ => Err(span),
    }
}

fn split_suffix(whole: Expr) -> Option<(Expr, SuffixKind)> {
    let start = whole.span.start;
    let ExprKind::Postfix(head, mut suffixes) = whole.into_kind() else { return None };
    let last = suffixes.pop()?;
    let object = match suffixes.last().map(|suffix| suffix.span.end) {
        Some(end) => expr(start, ExprKind::Postfix(head, suffixes), end),
        None => *head,
    };
    Some((object, last.kind))
}

/// Appends to a list. Most lists have one item, for which `Vec` would make room for four.
pub(super) fn pushed<T>(mut list: Vec<T>, item: T) -> Vec<T> {
    if list.is_empty() {
        return vec![item];
    }
    list.push(item);
    list
}
