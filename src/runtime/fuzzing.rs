//! What the targets in `fuzz/` check. Each function panics if it finds a fault.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::el::convert::to_javascript;
use crate::el::syntax::{lexer::lex, parse};
use crate::event_loop::Profile;
use crate::limits::Limits;
use crate::runtime::Runtime;
use crate::source::Sources;
use crate::source::diagnostic::render;
use crate::source::script::Script;

/// Tokens come in order, hold whole characters, and leave out nothing but blanks.
pub fn lexer(text: &str) {
    let is_blank = |gap: &str| gap.chars().all(|each| each.is_whitespace() || each == '\u{feff}');
    let mut done = 0;
    for lexeme in lex(text, 0) {
        let (start, end) = (lexeme.span.start as usize, lexeme.span.end as usize);
        assert!(is_blank(&text[done..start]) && !text[start..end].is_empty());
        done = end;
    }
    assert!(is_blank(&text[done..]));
}

/// A text parses, or gets errors that lie within it and can be drawn.
pub fn parser(text: &str) {
    let mut sources = Sources::default();
    sources.add("earlier.el", "log 1");
    let base = sources.add("fuzz.el", text);
    let Err(errors) = parse(text, base) else { return };
    assert!(!errors.is_empty());
    for error in &errors {
        let range = (error.span.start - base) as usize..(error.span.end - base) as usize;
        assert!(text.get(range).is_some(), "{error:?}");
    }
    render(&errors, &sources, text.len().is_multiple_of(2));
}

/// What parses either gets errors that can be drawn, or compiles, disassembles and converts.
pub fn compiler(text: &str) {
    let script = Script::new("fuzz.el", text);
    match Runtime::new().compile(&script) {
        Ok(program) => {
            program.disassemble(0);
            let (tree, resolution) = Runtime::new().analyse(&script).expect("it compiled").0;
            to_javascript(&tree, &resolution);
        }
        Err(error) => assert!(!error.to_string().is_empty()),
    }
}

/// A program ends within small limits, and does the same with a collection at every allocation.
pub fn vm(text: &str) {
    // Drawing errors is slow, and `parser` covers it.
    if parse(text, 0).is_err() {
        return;
    }
    // The text picks the settings, so that every input is a plain program and every run repeats.
    let mut choice = fastrand::Rng::with_seed(FxBuildHasher.hash_one(text));
    let mut runtime = Runtime::new()
        .profile(Profile::ALL[choice.usize(..Profile::ALL.len())])
        .threads(choice.usize(1..=4))
        .limits(Limits { memory: 1 << 20, call_depth: 100, steps: 5_000, ..Limits::default() })
        .function("echo", |arguments| arguments.first().cloned().ok_or_else(|| "no argument".to_owned()));
    runtime = if choice.bool() { runtime.simulated() } else { runtime.seed(choice.u64(..)) };

    let Ok(plain) = runtime.run("fuzz.el", text) else { return };
    if choice.u8(..3) == 0 {
        runtime.stress = true;
        let stressed = runtime.run("fuzz.el", text).expect("it compiled before");
        // How soon memory runs out depends on when garbage is collected.
        if [&plain, &stressed].iter().all(|outcome| !outcome.stderr.contains("memory")) {
            assert_eq!((plain.stdout, plain.exit_code), (stressed.stdout, stressed.exit_code));
        }
    }
}
