//! The wording of the resolver's errors.

use super::VariableKind;
use super::walk::{Context, Role};
use crate::el::builtin::Builtin;
use crate::el::syntax::ast::Name;
use crate::el::syntax::{KEYWORDS, habits};
use crate::source::Span;
use crate::source::diagnostic::{Diagnostic, did_you_mean, quote};

const MOST_EXPORTS_LISTED: usize = 20;

pub(super) fn unknown_name(name: &Name, field: Option<&Name>, visible: Vec<&str>) -> Diagnostic {
    if let Some(field) = field {
        let spelling = format!("{}.{}", name.text, field.text);
        if let Some(hint) = habits::global(&spelling) {
            return habits::foreign(&spelling, name.span.to(field.span), hint);
        }
    }
    if let Some(hint) = habits::global(&name.text).or(habits::keyword(&name.text)) {
        return habits::foreign(&name.text, name.span, hint);
    }
    let builtins = Builtin::ALL.iter().map(|builtin| builtin.name());
    let own = did_you_mean(&name.text, visible.into_iter());
    if let Some(hint) = habits::function(&name.text).filter(|_| own.is_none()) {
        return undeclared(name).hint(hint);
    }
    let meant = own.or_else(|| did_you_mean(&name.text, builtins.chain(KEYWORDS.iter().copied())));
    meant.into_iter().fold(undeclared(name), suggest)
}

pub(super) fn assigned_unknown(name: &Name, visible: Vec<&str>) -> Diagnostic {
    match did_you_mean(&name.text, visible.into_iter()) {
        Some(meant) => suggest(undeclared(name), meant),
        None => undeclared(name).hint("declare a variable with `let` before assigning to it"),
    }
}

pub(super) fn out_of_scope(name: &Name, declared_at: Span) -> Diagnostic {
    Diagnostic::new(format!("{} is not visible here", quote(&name.text)), name.span)
        .also(declared_at, "this one ends with its block")
        .hint("to use it in both places, declare it with `let` before that block")
}

pub(super) fn not_imported(name: &Name, declared_at: Span) -> Diagnostic {
    undeclared(name)
        .also(declared_at, "another file has this one")
        .hint("to use it here, export it there, and list it in an `import`")
}

/// `hidden` is where the file declares that name, if it does.
pub(super) fn not_exported(
    name: &Name,
    path: &Name,
    hidden: Option<Span>,
    mut exports: Vec<&str>,
) -> Diagnostic {
    let error =
        Diagnostic::new(format!("{} does not export {}", quote(&path.text), quote(&name.text)), name.span);
    exports.sort_unstable();
    match (hidden, did_you_mean(&name.text, exports.iter().copied())) {
        (Some(declared_at), _) => {
            error.also(declared_at, "declared here").hint("write `export` before its declaration")
        }
        (_, Some(meant)) => suggest(error, meant),
        _ if exports.is_empty() => error.note("it exports nothing"),
        _ if exports.len() > MOST_EXPORTS_LISTED => error,
        _ => error.note(format!("it exports {}", exports.join(", "))),
    }
}

pub(super) fn duplicate_import(name: &Name, earlier: Span) -> Diagnostic {
    Diagnostic::new(format!("{} is already declared in this file", quote(&name.text)), name.span)
        .also(earlier, "first declared here")
        .hint(format!("import it under another name, with `{} as other`", name.text))
}

pub(super) fn assigned_import(name: &Name, imported_at: Span) -> Diagnostic {
    Diagnostic::new(format!("{} is imported, so it cannot be assigned", quote(&name.text)), name.span)
        .also(imported_at, "imported here")
        .hint("let its own file export a function that changes it")
}

pub(super) fn not_at_top_level(word: &str, statement: Span) -> Diagnostic {
    Diagnostic::new(format!("`{word}` belongs at the top level of a file"), keyword(word, statement))
        .hint("move it out of every block")
}

pub(super) fn duplicate_test(name: &Name, earlier: Span) -> Diagnostic {
    Diagnostic::new("two tests have this name", name.span)
        .also(earlier, "the first is here")
        .hint("rename one of them")
}

fn undeclared(name: &Name) -> Diagnostic {
    Diagnostic::new(format!("{} is not declared", quote(&name.text)), name.span)
}

fn suggest(error: Diagnostic, meant: &str) -> Diagnostic {
    error.hint(format!("did you mean {}?", quote(meant)))
}

pub(super) fn duplicate(name: &Name, kind: VariableKind, earlier: Span) -> Diagnostic {
    let (problem, hint) = match kind {
        VariableKind::Parameter => ("names two parameters", "rename one of them"),
        VariableKind::Let => ("is already declared in this block", "to change its value, leave out `let`"),
        _ => ("is already declared in this block", "rename one of them"),
    };
    Diagnostic::new(format!("{} {problem}", quote(&name.text)), name.span)
        .also(earlier, "first declared here")
        .hint(hint)
}

pub(super) fn used_before_let(name: &Name, declared_at: Span) -> Diagnostic {
    Diagnostic::new(format!("{} is used before its `let` has run", quote(&name.text)), name.span)
        .also(declared_at, "declared here")
        .note("a `let` claims its name for the whole of its block")
}

pub(super) fn assigned_loop_variable(name: &Name, declared_at: Span) -> Diagnostic {
    Diagnostic::new(format!("the loop variable {} cannot be assigned", quote(&name.text)), name.span)
        .also(declared_at, "the loop gives it its values")
        .hint("copy it with `let`, or count with `while`")
}

pub(super) fn assigned_builtin(name: &Name) -> Diagnostic {
    Diagnostic::new(format!("the built-in function `{}` cannot be assigned", name.text), name.span)
        .hint(format!("`let {} = ...` declares a variable of that name", name.text))
}

pub(super) fn wrong_argument_count(builtin: Builtin, given: usize, call: Span) -> Diagnostic {
    let wanted = match builtin.arity().into_inner() {
        (0, 0) => "no arguments".to_owned(),
        (0, 1) => "at most 1 argument".to_owned(),
        (1, 1) => "1 argument".to_owned(),
        (least, most) if least == most => format!("{most} arguments"),
        (least, most) if least + 1 == most => format!("{least} or {most} arguments"),
        (least, most) => format!("{least} to {most} arguments"),
    };
    Diagnostic::new(format!("`{}` takes {wanted}, but is given {given}", builtin.name()), call)
}

pub(super) fn misplaced_await(expr: Span, role: Role) -> Diagnostic {
    let error = Diagnostic::new(
        "`await` belongs at the top level, or directly inside an `async fn`",
        keyword("await", expr),
    );
    match role {
        Role::SchedulingBlock => error
            .note("a scheduling block is a function of its own, and never async")
            .hint("call an `async fn` from the block, or chain with `.then as value { ... }`"),
        Role::Declaration | Role::Value => error.hint("write `async` before this function's `fn`"),
    }
}

pub(super) fn jump_outside_loop(keyword: &str, span: Span, context: Context) -> Diagnostic {
    let error = Diagnostic::new(format!("`{keyword}` belongs inside a loop"), span);
    match context.role {
        Some(_) if context.in_outer_loop => error
            .note("a function or scheduling block cannot reach the loop around it")
            .hint("`return` leaves the function or block"),
        Some(Role::SchedulingBlock) => {
            error.hint("`return` leaves the block, and `cancel` stops an interval")
        }
        _ => error,
    }
}

pub(super) fn return_at_top_level(statement: Span) -> Diagnostic {
    Diagnostic::new("`return` belongs inside a function or a scheduling block", keyword("return", statement))
        .hint("`exit()` ends the program")
}

/// `owner` is what has the events called `names`.
pub(super) fn unknown_event(owner: &str, names: &[&str], event: &Name) -> Diagnostic {
    let error = Diagnostic::new(format!("{owner} has no event {}", quote(&event.text)), event.span);
    match did_you_mean(&event.text, names.iter().copied()) {
        Some(meant) => suggest(error, meant),
        None => error.note(format!("its events are {}", names.join(", "))),
    }
}

pub(super) fn prototype_field(span: Span) -> Diagnostic {
    Diagnostic::new("a field cannot be called `__proto__`", span)
        .note("in JavaScript that name means an object's prototype")
}

/// The span of the word that `whole` starts with.
fn keyword(word: &str, whole: Span) -> Span {
    Span::new(whole.start, whole.start + word.len() as u32)
}
