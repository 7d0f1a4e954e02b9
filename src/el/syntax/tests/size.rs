//! Long programs, at sizes where quadratic work would be felt, and deep ones on both sides of the limit.

use super::{analyse, report};
use crate::el::syntax::ast::{ExprKind, StatementKind};

const LONG: usize = 100_000;
const DEEPEST: usize = 1000;

/// Each way to nest, as what goes before and after the inner part.
const NESTINGS: &[(&str, &str)] = &[
    ("(", ")"),
    ("[", "]"),
    ("({a: ", "})"),
    ("str(", ")"),
    ("x[", "]"),
    ("`${", "}`"),
    ("x ? ", " : x"),
    ("- ", ""),
    ("!", ""),
    ("tick { ", " }"),
    ("timeout ", " { }"),
    ("x.then { ", " }"),
    ("fn(a) { ", " }"),
    ("fn f() { ", " }"),
    ("if x { ", " }"),
    ("for i in x { ", " }"),
    ("try { } catch { ", " }"),
    ("read x { } catch { ", " }"),
    // These pack the most nodes into one level.
    ("x ? x : x || x && x == x < x + x * x(", ")"),
    ("x || x && x == x < x + x * timeout ", " { }.a"),
    ("x[0] = x || x && x == x < x + x * x.then { ", " }"),
];

fn nested((before, after): (&str, &str), levels: usize) -> String {
    let repeats = levels / if before == "({a: " { 2 } else { 1 };
    format!("let x\n{}x{}", before.repeat(repeats), after.repeat(repeats))
}

/// Half of what Rust gives a thread. The tree is dropped there too.
fn on_a_small_stack(test: fn()) {
    std::thread::Builder::new().stack_size(1 << 20).spawn(test).unwrap().join().unwrap();
}

fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

#[test]
fn nesting_up_to_the_limit_is_accepted() {
    on_a_small_stack(|| {
        for &nesting in NESTINGS {
            assert_eq!(analyse(&nested(nesting, DEEPEST)).err(), None, "{nesting:?}");
        }
    });
}

#[test]
fn nesting_past_the_limit_is_refused() {
    on_a_small_stack(|| {
        for &nesting in NESTINGS {
            for levels in [DEEPEST + 2, LONG] {
                let drawn = report(&nested(nesting, levels));
                assert!(drawn.starts_with("error: the program is nested more than 1,000"), "{drawn}");
            }
        }
        insta::assert_snapshot!("too_deep", report(&"(".repeat(DEEPEST + 1)));
    });
}

#[test]
fn an_error_at_the_greatest_depth_is_found() {
    on_a_small_stack(|| {
        let drawn = report(&format!("{}log 1 2{}", "tick { ".repeat(DEEPEST), " }".repeat(DEEPEST)));
        assert_eq!(drawn.matches("error:").count(), 1, "{drawn}");
    });
}

#[test]
fn many_statements() {
    let text = numbered(LONG, |n| format!("let v{} = timeout -1 {{ log v{n} }}\n", n + 1));
    let (program, resolution) = analyse(&format!("let v0\n{text}")).unwrap();
    assert_eq!((program.len(), resolution.variables().len()), (LONG + 1, LONG + 1));
}

#[test]
fn many_captures_in_one_closure() {
    let (lets, uses) = (numbered(LONG, |n| format!("let v{n}; ")), numbered(LONG, |n| format!("v{n}; ")));
    let (_, resolution) = analyse(&format!("tick {{ {lets} tick {{ tick {{ {uses} }} }} }}")).unwrap();
    assert_eq!(resolution.variables().iter().filter(|variable| variable.captured).count(), LONG);
}

#[test]
fn a_long_chain_is_no_deeper_than_a_short_one() {
    on_a_small_stack(|| {
        for link in ["\n.then as v { return -v }", ".a", "(x)", "[0]", " + -x", " && !x", " || x", " ? x : x"]
        {
            let (program, _) = analyse(&format!("let x\nx{}", link.repeat(LONG))).unwrap();
            let StatementKind::Expr(chain) = &program[1].kind else { panic!("{link}") };
            let links = match &chain.kind {
                ExprKind::Postfix(_, suffixes) => suffixes.len(),
                ExprKind::Binary(_, operations) => operations.len(),
                ExprKind::Logical(_, operands) => operands.len() - 1,
                ExprKind::Conditional(arms, _) => arms.len(),
                _ => 0,
            };
            assert_eq!(links, LONG, "{link}");
        }
        let (program, _) = analyse(&format!("if 0 {{ }}{}", " else if -1 { }".repeat(LONG))).unwrap();
        assert!(matches!(&program[0].kind, StatementKind::If { arms, .. } if arms.len() == LONG + 1));
    });
}

#[test]
fn long_tokens() {
    on_a_small_stack(|| {
        let filler = "é\\n".repeat(10 * LONG);
        assert_eq!(analyse(&format!("log '{filler}' # {filler}")).err(), None);
        for text in [format!("'{filler}"), format!("/* {filler}"), format!("`{filler}"), "„".repeat(LONG)] {
            assert_eq!(report(&text).matches("error:").count(), 1);
        }
    });
}

#[test]
fn many_errors() {
    let misspelled = numbered(LONG, |n| format!("let total{n} = totl{n}; "));
    for text in [misspelled, "const a = 1\n".repeat(LONG)] {
        assert!(report(&text).ends_with(&format!("{} more errors are not shown\n", LONG - 20)));
    }
}
