//! Where marks land, and how much is drawn.

use insta::assert_snapshot;

use super::{report, reports};
use crate::source::diagnostic::{Diagnostic, render};
use crate::source::{Sources, Span};

#[test]
fn carets_line_up_after_tabs_and_wide_characters() {
    assert_snapshot!(reports(&[
        "tick {\n\tlog\t1,\toops\n}",
        "log '時間です', 名前",
        "log 'e\u{301}😀', oops"
    ]));
}

#[test]
fn line_endings_and_a_byte_order_mark_move_nothing() {
    for text in ["log oops\nlet a\nlet a\n", "log 1\nlog 2 +\n", "log 1\nlog 'a\n", "tick {\n  f(\n}\n"] {
        assert_eq!(report(&text.replace('\n', "\r\n")), report(text));
        assert_eq!(report(&text.replace('\n', "\r")), report(text));
        assert_eq!(report(&format!("\u{feff}{text}")), report(text));
    }
}

#[test]
fn a_shebang_counts_as_a_line() {
    assert!(report("#!/usr/bin/env evloop\nlog oops").contains("test.el:2:5"));
}

#[test]
fn a_long_line_is_cut_around_the_mark() {
    let padding = "1, ".repeat(500);
    assert_snapshot!(reports(&[
        &format!("log {padding}oops, {padding}1"),
        &format!("log {}", "x".repeat(500))
    ]));
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let drawn = report("log '\x1b[2J\u{202e}\x07', \x1b");
    assert!(drawn.contains("U+001B"), "{drawn}");
    assert!(!drawn.contains(['\x1b', '\u{202e}', '\x07']), "{drawn:?}");
}

#[test]
fn errors_past_the_twentieth_are_only_counted() {
    let drawn = report(&"log oops\n".repeat(23));
    assert_eq!(drawn.matches("error:").count(), 20);
    assert!(drawn.ends_with("note: 3 more errors are not shown\n"), "{drawn}");
}

#[test]
fn a_mark_in_another_source_names_it_with_or_without_colour() {
    let mut sources = Sources::default();
    sources.add("first", "let a");
    let base = sources.add("second", "log a");
    let errors = [Diagnostic::new("why", Span::new(base + 4, base + 5)).also(Span::new(4, 5), "from here")];
    let (plain, coloured) = (render(&errors, &sources, false), render(&errors, &sources, true));
    assert_ne!(coloured, plain);
    assert_eq!(anstream::adapter::strip_str(&coloured).to_string(), plain);
    assert_snapshot!("two_sources", plain);
}
