use std::path::Path;

use proptest::prelude::*;

use super::{Outline, Role};
use crate::cli::files::el_files;
use crate::el::resolve::{Binding, resolve};
use crate::el::syntax::parse;

/// Every name is bound as the resolver binds it, or by neither.
#[track_caller]
fn check_against_resolver(text: &str) {
    let resolution = resolve(&parse(text, 0).unwrap(), &Default::default()).unwrap();
    let outline = Outline::of(text);
    for name in &outline.names {
        let binding = resolution.binding_at(name.span.start);
        let expected = match binding {
            Some(Binding::Variable(id)) => Some(resolution.variable(id).declared_at),
            _ => None,
        };
        let found = outline.declaration_of(name).map(|declaration| declaration.span);
        let is_bound = name.role == Role::Use || name.is_declaration();
        assert_eq!(
            (found, is_bound),
            (expected, binding.is_some()),
            "{} at {:?} in\n{text}",
            name.text,
            name.span
        );
    }
}

#[test]
fn the_programs_of_the_project_are_bound_as_the_resolver_binds_them() {
    let folders = ["examples", "tests/cases", "tests/language"]
        .map(|folder| Path::new(env!("CARGO_MANIFEST_DIR")).join(folder));
    let texts = el_files(&folders).unwrap().into_iter().map(|path| std::fs::read_to_string(path).unwrap());
    let alone: Vec<_> = texts.filter(|text| Outline::of(text).imports.is_empty()).collect();
    assert!(alone.len() > 100);
    alone.iter().for_each(|text| check_against_resolver(text));
}

#[test]
fn a_header_gives_its_names_to_its_own_block() {
    check_against_resolver(
        "let a; let b; let exit
         for a in map(a, fn(b) { return a + b }) { log a, b; let c = fn() { return d }; let d }
         for a, b in then { return a }.then as b { return b } { let a; log a, b }
         read a as a { log a, b } catch as b { log a, b }
         if a { let b } else if fn(a) { return a }(b) { log a } else { log b }
         try { } catch as a { log a } finally { log a }
         on exit as a { log exit, a }
         on a.b.data as b { log {a: a ? b : a, b: write a, b { }, 'c': `${a}${{a: b}.a}`} }
         test 'a' { let a; log a }",
    );
}

proptest! {
    #[test]
    fn any_tokens_have_an_outline_whose_links_hold(
        text in "((import|export|from|let|fn|as|for|on|a|'a'|`|\\$\\{|[(){}\\[\\],.:;\n]) ){0,40}",
    ) {
        let outline = Outline::of(&text);
        for name in &outline.names {
            if let Role::Imported { import, original, .. } = name.role {
                prop_assert!(import < outline.imports.len() && original < outline.names.len());
            }
            prop_assert!(outline.declaration_of(name).is_none_or(|found| found.text == name.text));
        }
    }
}
