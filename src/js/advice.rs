//! What to do about something that evloop refuses.

use crate::source::Sources;
use crate::source::diagnostic::Diagnostic;
use crate::source::pasted::Pasted;
use crate::source::remedy::Remedy;
use crate::source::script::extension_of;

/// Each piece of advice, after the words that call for it. The first that fits is given.
const ADVICE: [(&str, &str); 15] = [
    ("Intl", "format the value by hand, as with `toFixed` or `toISOString`"),
    ("test", "call the test's function directly, and check its results with `assert`"),
    ("option flag", "leave it out"),
    ("digest", "use sha1, sha224, sha256, sha384 or sha512"),
    ("international", "use a host name in ASCII"),
    ("host", "use an IP address or `localhost`"),
    ("stdin readline tty repl", "put the input in the program, or read it with `fs.readFile`"),
    ("descriptor writeSync", "use `fs.readFile`, `fs.writeFile` or `fs.appendFile` with a path"),
    ("console", "use `console.log`"),
    ("performance perf_hooks PerformanceObserver", "measure with `performance.now()`"),
    ("TextDecoder", "use a buffer's `toString`, or `string_decoder`"),
    ("crypto", "use a fixed value, or `crypto.pbkdf2` for work on the thread pool"),
    ("socket server net", "keep to `write`, `end`, `destroy`, `pause`, `resume` and their events"),
    ("BroadcastChannel", "use a `MessageChannel`"),
    (
        "fs http https http2 fetch WebSocket dns dgram tls child_process cluster worker_threads zlib sqlite",
        "stand a timer or a file read in for it",
    ),
];

/// `refused` is a name in backticks, or a phrase with such names.
pub(super) fn advice_for(refused: &str, file: &str) -> String {
    let words: Vec<_> = refused.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
    let fitting = ADVICE.iter().find(|(cues, _)| cues.split(' ').any(|cue| words.contains(&cue)));
    let advice = fitting.map_or("leave it out, or write a stand-in of your own", |entry| entry.1);
    format!("{advice}{}", Remedy::RealNode(file))
}

/// The engine names only a token.
pub(super) fn cause_of_syntax_error(fault: Diagnostic, sources: &Sources) -> Diagnostic {
    let (name, pasted) = Pasted::around(fault.span, sources);
    if let Some(cause) = pasted.damage(fault.span).or_else(|| pasted.lookalike(fault.span)) {
        return cause;
    }
    if matches!(&*extension_of(name), "jsx" | "tsx") && pasted.text.contains('<') {
        fault.hint("evloop does not run JSX: compile it to JavaScript first")
    } else {
        fault
    }
}
