//! TypeScript. The recordings are of Node 24, which needs `--experimental-transform-types` for `beyond-types`.

use crate::support::{Scratch, project_path, run, text_of};

#[test]
fn programs_print_what_node_prints() {
    for name in ["types.mts", "beyond-types.cts"] {
        let program = project_path("tests/typescript").join(name);
        let outcome = run(&program, &[]);
        assert_eq!(
            (&outcome.stdout, outcome.exit),
            (&text_of(&program.with_extension("out")), Some(0)),
            "{outcome:?}"
        );
    }
}

#[test]
fn errors_point_into_the_original() {
    for (text, place, exit) in [
        (
            "type A = {\n  b: 1\n}\nconst f = async (a: A) => { await 1; missing(a) }\nsetTimeout(f, 1, { b: 1 })",
            "a.ts:4:38",
            1,
        ),
        ("let a: number\nlet b: = 2", "a.ts:2:8", 2),
        ("\nnamespace Space { export const a = 1 }", "a.ts:2:11", 2),
    ] {
        let outcome = run(&Scratch::named("a.ts", text).program, &[]);
        assert!(outcome.exit == Some(exit) && outcome.stderr.contains(place), "{outcome:?}");
    }
}

#[test]
fn deep_nesting_is_refused() {
    for text in ["(".repeat(60_000), format!("let a: {}", "A<".repeat(2000)), "!".repeat(600_000)] {
        assert_eq!(run(&Scratch::named("a.ts", &text).program, &[]).exit, Some(2));
    }
}
