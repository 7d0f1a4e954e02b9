//! The report of a hunt for GitHub Actions: an annotation on each test's line, and a summary of the job.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use super::{text, words};
use crate::cli::streams;
use crate::hunt::{Finding, Report, Setup, Standing};

pub(super) fn tell(report: &Report, setup: &Setup) -> io::Result<()> {
    if std::env::var_os("GITHUB_ACTIONS").is_none_or(|value| value != "true") {
        return Ok(());
    }
    for (standing, label) in
        [(Standing::Flaky, "Flaky"), (Standing::Broken, "Broken"), (Standing::Unsettled, "Not settled")]
    {
        // The runner reads its commands from both streams, and standard output may be JSON.
        report
            .all(standing)
            .iter()
            .try_for_each(|finding| writeln!(streams::stderr(), "{}", annotation(finding, label, setup)))?;
    }
    let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY") else { return Ok(()) };
    let whole = text::of(report, setup);
    // No text of a test's can end a fence that is longer than its own runs of backticks.
    let fence = "`".repeat(whole.split(|it| it != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
    write!(
        File::options().append(true).create(true).open(path)?,
        "## evloop hunt\n\n{fence}text\n{whole}{fence}\n"
    )
}

fn annotation(finding: &Finding, label: &str, setup: &Setup) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let place = words::location(finding).map(|(file, line)| {
        let (whole, root) = (
            std::path::absolute(file).unwrap_or_default(),
            std::env::var_os("GITHUB_WORKSPACE").unwrap_or_default(),
        );
        let file = whole.strip_prefix(&root).ok().filter(|_| !root.is_empty()).unwrap_or(Path::new(file));
        format!(
            "file={},{}",
            property(&file.to_string_lossy()),
            line.map(|line| format!("line={line},")).unwrap_or_default()
        )
    });
    let level = if setup.baseline.contains(&finding.failure.test) { "warning" } else { "error" };
    let title = property(&format!("{label}: {}", words::name(&finding.failure.test)));
    format!(
        "::{level} {}title={title}::{}",
        place.unwrap_or_default(),
        data(&words::details(finding).join("\n"))
    )
}
