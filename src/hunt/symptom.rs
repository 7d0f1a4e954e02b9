//! Picks out of a run's output what went wrong: the test, the error and its line.
//!
//! It knows how Node, `node:test`, mocha, Jest and Vitest print a failure. For any other output it takes the
//! first line that the passing run does not have.

use std::sync::LazyLock;

use regex_lite::Regex;
use rustc_hash::FxHashSet;

macro_rules! pattern {
    ($text:literal) => {{
        static PATTERN: LazyLock<Regex> = LazyLock::new(|| Regex::new($text).expect("the pattern is valid"));
        &*PATTERN
    }};
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Symptom {
    pub test: Option<String>,
    pub error: Option<String>,
    /// As `file:line`.
    pub place: Option<String>,
}

/// Without what differs from run to run: numbers, and the names of temporary files.
fn shape_of(line: &str) -> String {
    pattern!(r"/tmp/[^\s'/]*|[0-9][0-9.]*").replace_all(line.trim(), "#").into_owned()
}

impl Symptom {
    pub(super) fn of(output: &str, passing: &str) -> Self {
        let usual: FxHashSet<String> = passing.lines().map(shape_of).collect();
        let new: Vec<&str> = output
            .lines()
            .filter(|line| !line.trim().is_empty() && !usual.contains(&shape_of(line)))
            .collect();
        let find = |pattern: &Regex, from: usize| {
            let mut lines = new.iter().enumerate().skip(from);
            lines.find_map(|(index, line)| Some((index, pattern.captures(line)?[1].trim().to_owned())))
        };
        let test =
            find(pattern!(r"^\s*(?:not ok \d+ -|[✖●×✕]|FAIL .* >|\d+\)) +(.+?)(?: \(?[\d.]+ ?ms\)?)?:?$"), 0);
        let start = test.as_ref().map_or(0, |&(index, _)| index);
        let line_after = |marker: &Regex| {
            let mut lines = output.lines().skip_while(|line| !marker.is_match(line)).skip(1);
            Some((start, lines.find(|line| !line.trim().is_empty())?.trim().to_owned()))
        };
        let error = line_after(pattern!(r"^\s*(?:error: \|-|Message:)$"))
            .or_else(|| find(pattern!(r#"^\s*error: ['"](.+)['"]$"#), start))
            .or_else(|| {
                find(pattern!(r"^[\s#]*(?:Uncaught )?\[?((?:\w*Error|Exception)(?: \[\w+\])?: .*)"), start)
            })
            .or_else(|| line_after(pattern!(r"^\s*● ")))
            .or_else(|| Some((0, new.first()?.trim().to_owned())))
            .or_else(|| {
                Some((
                    0,
                    output
                        .lines()
                        .zip(passing.lines().chain([""]))
                        .find(|(own, theirs)| own != theirs)?
                        .0
                        .trim()
                        .to_owned(),
                ))
            });
        let frames = new.iter().skip(error.as_ref().map_or(0, |&(index, _)| index)).chain(&new);
        let place = frames
            .filter(|line| !line.contains("node_modules") && !line.contains("location:"))
            .find_map(|line| {
                let found = pattern!(r"(?:file://)?([^\s(:]+\.[cm]?[jt]sx?):(\d+)").captures(line)?;
                Some(format!("{}:{}", super::relative(&found[1]), &found[2]))
            });
        let error =
            error.map(|(_, error)| error.replace(" [ERR_ASSERTION]", "")).filter(|error| !error.is_empty());
        Self { test: test.map(|(_, name)| name), error, place }
    }

    /// Whether the runner has given up waiting for the test.
    pub(super) fn is_timeout(&self) -> bool {
        let words = pattern!(r"(?i)timeout of \d+ ?ms|timed out (?:in|after) \d+ms");
        self.error.as_ref().is_some_and(|error| words.is_match(error))
    }

    /// Whether another run's output shows this too. One that has failed in many ways shows each of them.
    pub(super) fn is_among(&self, output: &str) -> bool {
        let shape = shape_of(&output.replace(" [ERR_ASSERTION]", ""));
        [&self.test, &self.error].into_iter().flatten().all(|words| shape.contains(&shape_of(words)))
    }
}

/// Node puts its process id in a warning.
pub(super) fn is_same_output(first: &str, second: &str) -> bool {
    let [first, second] = [first, second].map(|output| pattern!(r"\(node:\d+\)").replace_all(output, ""));
    first == second
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(output: &str, expected: [&str; 3]) {
        let Symptom { test, error, place } = Symptom::of(output, "TypeError: logged by a test that passes\n");
        assert_eq!([test, error, place].map(Option::unwrap_or_default), expected);
    }

    #[test]
    fn each_runner_is_read() {
        let frames =
            "    at f (/a/node_modules/b.js:1:1)\n    at g (node:fs:3:1)\n    at h (test/c.js:31:5)\n";
        let node = format!(
            "TypeError: logged by a test that passes\nAssertionError [ERR_ASSERTION]: late\n{frames}"
        );
        check(&node, ["", "AssertionError: late", "test/c.js:31"]);
        check(&format!("not ok 7 - saves\n  error: 'late'\n{frames}"), ["saves", "late", "test/c.js:31"]);
        check(&format!("✖ saves (1.5ms)\n  Error: late\n{frames}"), ["saves", "Error: late", "test/c.js:31"]);
        check(
            &format!("  1) saves\n  1 failing\n  Error: late\n{frames}"),
            ["saves", "Error: late", "test/c.js:31"],
        );
        check(
            &format!("  ● saves\n\n    expect(a).toBe(b)\n{frames}"),
            ["saves", "expect(a).toBe(b)", "test/c.js:31"],
        );
        check(
            " FAIL  c.js > saves\nError: late\n ❯ test/c.ts:31:5\n",
            ["saves", "Error: late", "test/c.ts:31"],
        );
    }

    #[test]
    fn each_runners_timeout_is_known() {
        let is_timeout = |output| Symptom::of(output, "").is_timeout();
        assert!(is_timeout("not ok 1 - saves\n  error: 'test timed out after 50ms'\n"));
        assert!(is_timeout("  1) saves\n  Error: Timeout of 2000ms exceeded. For async tests\n"));
        assert!(is_timeout("  ● saves\n\n    thrown: \"Exceeded timeout of 5000 ms for a test.\n"));
        assert!(is_timeout(" FAIL  c.js > saves\nError: Test timed out in 5000ms.\n"));
        assert!(!is_timeout("Error: the timeout came first\n"));
    }

    #[test]
    fn the_same_error_may_have_other_numbers() {
        let symptom = Symptom::of("Error: woke after 99 ms in /tmp/a-Xy\n", "");
        assert!(symptom.is_among("Error: other\nError: woke after 7 ms in /tmp/a-Zq\n"));
        assert!(!symptom.is_among("Error: other\n"));
    }
}
