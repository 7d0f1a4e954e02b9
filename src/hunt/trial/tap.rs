//! Reads TAP, line by line, for the runners that have no adapter. Subtests are indented by four spaces each.

use super::notes::Place;
use crate::hunt::paths::relative;

const MOST_FAILURES: usize = 1000;

#[derive(Default)]
pub(crate) struct Tap {
    pub failed: Vec<Point>,
    /// The subtests that are open, each with whether a point in it has failed.
    open: Vec<(String, bool)>,
    /// tape names its tests in plain comments.
    comment: Option<String>,
    /// Within a block of YAML: its indentation, and whether it is about the latest failure.
    yaml: Option<(usize, bool)>,
    has_just_failed: bool,
    file: Option<String>,
    line: Option<String>,
}

pub(crate) struct Point {
    /// From the outermost subtest in.
    pub names: Vec<String>,
    pub error: String,
    pub place: Option<Place>,
}

impl Tap {
    pub fn take(&mut self, line: &str) {
        let text = line.trim();
        let indentation = line.len() - line.trim_start().len();
        let has_just_failed = std::mem::take(&mut self.has_just_failed);
        if let Some((own, is_of_a_failure)) =
            self.yaml.filter(|&(own, _)| indentation >= own || text.is_empty())
        {
            self.yaml = self.yaml.filter(|_| text != "..." || indentation != own);
            return if is_of_a_failure {
                self.take_diagnostic(text)
            };
        }
        self.yaml = (text == "---" && indentation > 0).then_some((indentation, has_just_failed));
        if let Some(name) = text.strip_prefix("# Subtest: ") {
            self.open.truncate(indentation / 4);
            self.open.push((name.to_owned(), false));
        } else if let Some(name) = line.strip_prefix("# ") {
            self.comment = Some(name.trim().to_owned());
        } else if let Some(rest) =
            text.strip_prefix("not ok").filter(|it| it.is_empty() || it.starts_with(' '))
        {
            self.take_point(indentation / 4, Some(rest));
        } else if text.starts_with("ok ") {
            self.take_point(indentation / 4, None);
        }
    }

    /// A point at the depth of a subtest's own line closes that one.
    fn take_point(&mut self, depth: usize, failure: Option<&str>) {
        let closed = self.open.drain(depth.min(self.open.len())..).next();
        let Some(rest) = failure else { return };
        let (description, directive) = rest.split_once(" # ").unwrap_or((rest, ""));
        if ["todo", "skip"].iter().any(|word| directive.to_lowercase().starts_with(word)) {
            return;
        }
        self.open.iter_mut().for_each(|(_, has_failed)| *has_failed = true);
        if closed.as_ref().is_some_and(|&(_, has_failed)| has_failed) || self.failed.len() >= MOST_FAILURES {
            return;
        }
        let error =
            description.trim_start_matches(|it: char| it.is_ascii_digit() || " -".contains(it)).to_owned();
        let mut names: Vec<String> = self.open.iter().chain(&closed).map(|(name, _)| name.clone()).collect();
        names.extend(names.is_empty().then(|| self.comment.clone().unwrap_or_else(|| error.clone())));
        self.failed.push(Point { names, error, place: None });
        (self.has_just_failed, self.file, self.line) = (true, None, None);
    }

    /// tap gives a place as two keys, and tape as the frame of a stack.
    fn take_diagnostic(&mut self, text: &str) {
        let Some(point) = self.failed.last_mut().filter(|point| point.place.is_none()) else { return };
        let (key, value) =
            text.split_once(": ").map_or(("", ""), |(key, it)| (key, it.trim_matches(['"', '\''])));
        let place = |file: &str, line: &str| Some(Place { file: relative(file), line: line.parse().ok()? });
        match key {
            "file" | "fileName" => self.file = Some(value.to_owned()),
            "line" | "lineNumber" => self.line = Some(value.to_owned()),
            "at" => {
                let frame = value.trim_end_matches(')').rsplit('(').next().unwrap_or_default();
                let mut parts = frame.rsplitn(3, ':').skip(1);
                point.place = parts.next().zip(parts.next()).and_then(|(line, file)| place(file, line));
            }
            _ => {}
        }
        if let Some((file, line)) = self.file.as_ref().zip(self.line.as_ref()) {
            point.place = place(file, line);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn failures_in(text: &str) -> Vec<String> {
        let mut tap = Tap::default();
        text.lines().for_each(|line| tap.take(line));
        let describe = |Point { names, error, place }| {
            format!("{}: {error} {:?}", names.join(" > "), place.map(|Place { file, line }| (file, line)))
        };
        tap.failed.into_iter().map(describe).collect()
    }

    #[test]
    fn only_the_innermost_failure_of_subtests_counts() {
        let text = "# Subtest: a.js\n    # Subtest: saves\n        not ok 1 - should be equal\n          ---\n          at:\n            fileName: a.js\n            lineNumber: 7\n          source: |\n            not ok 9\n          ...\n        1..1\n    not ok 1 - saves # time=3ms\n    not ok 2 - later # TODO\nnot ok 1 - a.js\n";
        assert_eq!(failures_in(text), [r#"a.js > saves: should be equal Some(("a.js", 7))"#]);
    }

    #[test]
    fn a_flat_stream_names_its_tests_in_comments() {
        let text = "# loads\nok 1 fine\n# saves\nnot ok 2 is late\n  ---\n    at: Test.f (b c.js:3:9)\n  ...\nnot okay\n";
        assert_eq!(failures_in(text), [r#"saves: is late Some(("b c.js", 3))"#]);
    }
}
