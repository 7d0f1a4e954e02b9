//! What the resolver tells the compiler about each name.

mod messages;

use super::{Binding, Variable, VariableKind, resolve};
use crate::el::builtin::Builtin;
use crate::el::syntax::ast::StatementKind;
use crate::el::syntax::parse;
use crate::el::syntax::tests::analyse;

/// The names of the variables of which `fact` holds, sorted.
#[track_caller]
fn those(fact: fn(&Variable) -> bool, text: &str) -> String {
    let (_, resolution) = analyse(text).unwrap_or_else(|errors| panic!("{errors}"));
    let mut names: Vec<_> = resolution.variables().iter().filter(|v| fact(v)).map(|v| &*v.name).collect();
    names.sort_unstable();
    names.join(" ")
}

#[track_caller]
fn early(text: &str) -> String {
    those(|variable| variable.captured_early, text)
}

/// The captures of each function that has any, in the order of the text.
#[track_caller]
fn captures(text: &str) -> Vec<String> {
    let (_, resolution) = analyse(text).unwrap_or_else(|errors| panic!("{errors}"));
    let mut functions: Vec<_> = resolution.captures.iter().collect();
    functions.sort_by_key(|&(start, _)| start);
    let name = |&id| &*resolution.variable(id).name;
    functions.iter().map(|(_, ids)| ids.iter().map(name).collect::<Vec<_>>().join(" ")).collect()
}

/// The line on which each use of `x` was declared, in the order of the text.
#[track_caller]
fn declaring_lines(text: &str) -> Vec<usize> {
    let resolution = resolve(&parse(text, 0).unwrap(), &Default::default()).unwrap();
    let line = |(at, _)| match resolution.bindings[&(at as u32 + 4)] {
        Binding::Variable(id) => text[..resolution.variable(id).declared_at.end as usize].lines().count(),
        other => panic!("{other:?}"),
    };
    text.match_indices("log x").map(line).collect()
}

#[test]
fn a_name_means_its_innermost_declaration() {
    let text = "let x
                fn f(x) { log x }
                if 1 { let x; log x }
                for x in [] { log x }
                try { log x } catch as x { log x } finally { log x }
                read '' as x { log x } catch { log x }
                log x";
    assert_eq!(declaring_lines(text), [2, 3, 4, 1, 5, 1, 6, 1, 1]);
}

#[test]
fn a_declaration_covers_its_whole_block() {
    assert_eq!(declaring_lines("let x\nif 1 { tick { log x }\nlet x }"), [3]);
    assert_eq!(declaring_lines("let x\nif 1 { log x\nfn x() { } }"), [3]);
}

#[test]
fn the_sequence_of_a_loop_cannot_see_its_variable() {
    assert_eq!(declaring_lines("let x\nfor x in [tick { log x }] { log x }"), [1, 2]);
}

#[test]
fn each_declaration_has_its_kind() {
    let text = "let a; fn b(c) { }; for d in [] { }; try { } catch as e { }; a.then as f { }";
    assert_eq!(those(|variable| variable.kind == VariableKind::Let, text), "a");
    assert_eq!(those(|variable| variable.kind == VariableKind::Function, text), "b");
    assert_eq!(those(|variable| variable.kind == VariableKind::Parameter, text), "c e f");
    assert_eq!(those(|variable| variable.kind == VariableKind::Loop, text), "d");
}

#[test]
fn only_the_outermost_block_is_the_top_level() {
    let text = "let a; fn b(c) { let d }; if 1 { let e }; for f in [] { }";
    assert_eq!(those(|variable| variable.top_level, text), "a b");
}

#[test]
fn changing_an_item_or_a_field_reassigns_nothing() {
    let text = "fn f(a, b, c, d, e) { a = 1; tick { b += 1 }; c[0] = 1; d.size = 1; let g = e; f = nil }";
    assert_eq!(those(|variable| variable.reassigned, text), "a b f");
}

#[test]
fn a_use_in_a_closure_captures_and_one_in_a_plain_block_does_not() {
    let text = "fn f(a, b, c, d, e, g, h) {
                    if 1 { for i in 0..1 { try { log a } finally { } } }
                    timeout b { log c }.then { d = 1 }
                    read '' { } catch { log e }
                    on exit { log g }
                    return fn() { log h }
                }";
    assert_eq!(those(|variable| variable.captured, text), "c d e g h");
}

#[test]
fn a_capture_passes_through_every_function_on_the_way() {
    assert_eq!(captures("fn f(a) { tick { let b; tick { tick { log b, a } } } }"), ["a", "b a", "b a"]);
}

#[test]
fn a_closure_captures_a_variable_once() {
    assert_eq!(
        captures("fn f(a, b) { tick { log a; tick { log a, a }; tick { log b, a } } }"),
        ["a b", "a", "b a"]
    );
}

#[test]
fn top_level_variables_take_no_place_in_a_closure() {
    assert_eq!(captures("let a; for i in 0..3 { tick { log a, i } }"), ["i"]);
}

#[test]
fn a_capture_before_the_end_of_its_let_is_early() {
    assert_eq!(early("tick { tick { log a }; let a = 1; let b = 2; tick { log b } }"), "a");
    assert_eq!(early("tick { let beat = interval 5 { cancel beat } }"), "beat");
}

#[test]
fn a_hoisted_function_captures_its_own_block_early() {
    assert_eq!(early("tick { let a = 1; fn f() { tick { log a } } }"), "a");
    assert_eq!(early("tick { fn even() { odd() }; fn odd() { even() } }"), "even odd");
}

#[test]
fn a_function_hoisted_in_an_inner_block_is_not_early_for_the_outer() {
    assert_eq!(early("tick { let a = 1; if a { fn f() { log a, b } }; let b }"), "b");
}

#[test]
fn what_has_a_value_from_the_start_is_never_captured_early() {
    assert_eq!(early("fn f(a) { fn g() { log a }; for i in a { fn h() { log i } } }"), "");
    assert_eq!(early("tick { tick { later() }; fn later() { } }"), "");
}

#[test]
fn a_name_is_the_programs_then_an_earlier_entrys_then_built_in() {
    let program = parse("let len; log len, max, min; max = 1", 0).unwrap();
    let known = ["len", "max"].map(str::to_owned).into_iter().zip(0..).collect();
    let resolution = resolve(&program, &known).unwrap();
    let StatementKind::Log(values) = &program[1].kind else { panic!() };
    let bindings: Vec<_> = values.iter().map(|value| resolution.bindings[&value.span.start]).collect();
    assert!(matches!(
        bindings[..],
        [Binding::Variable(_), Binding::KnownGlobal, Binding::Builtin(Builtin::Min)]
    ));
}

#[test]
fn what_only_resembles_a_mistake_is_accepted() {
    for text in [
        "fn len(a, b) { }; len(1, 2)",
        "let console = {log: fn(a) { }}; console.log(1)",
        "let const = 1; let of = const",
        "let thenable = {then: fn(f) { }}; thenable.then(len)",
        "let p = resolve(); p = {then: len}; p.then('')",
        "while 1 { try { break } finally { continue } }",
        "async fn f() { for i in await 1 { timeout await i { } } }",
        "on exit { return }",
        "for i in await 1 { try { await i } finally { } }",
        "let map = {}; fn sort(a, b, c) { }; sort(map, 1, 2)",
    ] {
        assert_eq!(analyse(text).err(), None, "{text}");
    }
}
