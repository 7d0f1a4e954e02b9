//! The report of a hunt as JUnit XML, with a suite for each file and a case for each test.

use std::collections::BTreeMap;
use std::io;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::{json, words};
use crate::hunt::{Finding, Report, Setup, Standing, Test};
use crate::source::diagnostic::harmless;

/// The element that says why a case has not passed, its message, and the finding behind it.
type Outcome<'a> = Option<(&'static str, String, Option<&'a Finding>)>;

pub(super) fn of(report: &Report, setup: &Setup) -> io::Result<String> {
    let judged: Vec<&Finding> = [Standing::Flaky, Standing::Broken, Standing::Unsettled]
        .into_iter()
        .flat_map(|it| report.all(it))
        .collect();
    let mut files: BTreeMap<String, Vec<(&Test, Outcome)>> = BTreeMap::new();
    let mut add = |test, outcome| files.entry(file_of(test)).or_default().push((test, outcome));
    for &finding in &judged {
        let (test, error) = (&finding.failure.test, words::short_error(finding));
        let (element, message) = match finding.verdict.standing() {
            _ if setup.baseline.contains(test) => ("skipped", format!("In the baseline: {error}")),
            Standing::Flaky => ("failure", error),
            _ => ("error", error),
        };
        add(test, Some((element, message, Some(finding))));
    }
    for (id, test) in report.tests.iter().filter(|(_, test)| judged.iter().all(|it| it.failure.test != *test))
    {
        add(
            test,
            (!report.is_hunted(*id))
                .then(|| ("skipped", "It has not been tried under delays.".to_owned(), None)),
        );
    }

    let mut writer = Writer::new_with_indent(Vec::new(), ' ', 2);
    writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let (all, time) = (counts(files.values().flatten()), format!("{:.3}", report.total.1.as_secs_f64()));
    let suites =
        writer.create_element("testsuites").with_attributes([("name", "evloop hunt"), ("time", &time)]);
    suites.with_attributes(all.iter().map(|(name, count)| (*name, &**count))).write_inner_content(
        |writer| {
            files.iter().try_for_each(|(file, cases)| {
                let suite = writer.create_element("testsuite").with_attribute(("name", &**file));
                let suite =
                    suite.with_attributes(counts(cases.iter()).iter().map(|(name, count)| (*name, &**count)));
                suite
                    .write_inner_content(|writer| {
                        cases.iter().try_for_each(|case| write_case(writer, file, case))
                    })
                    .map(drop)
            })
        },
    )?;
    Ok(String::from_utf8_lossy(&writer.into_inner()).into_owned() + "\n")
}

fn file_of(test: &Test) -> String {
    harmless(test.file.as_deref().unwrap_or("the command"))
}

fn counts<'a>(
    cases: impl Iterator<Item = &'a (&'a Test, Outcome<'a>)> + Clone,
) -> [(&'static str, String); 4] {
    let with = |element: &str| {
        cases.clone().filter(|(_, outcome)| outcome.as_ref().is_some_and(|it| it.0 == element)).count()
    };
    [
        ("tests", cases.clone().count()),
        ("failures", with("failure")),
        ("errors", with("error")),
        ("skipped", with("skipped")),
    ]
    .map(|(name, count)| (name, count.to_string()))
}

fn write_case(
    writer: &mut Writer<Vec<u8>>,
    file: &str,
    (test, outcome): &(&Test, Outcome),
) -> io::Result<()> {
    let case = writer.create_element("testcase").with_attributes([
        ("name", &*words::name(test)),
        ("classname", file),
        ("file", file),
    ]);
    let Some((element, message, finding)) = outcome else { return case.write_empty().map(drop) };
    let inner = |writer: &mut Writer<Vec<u8>>| {
        let own = writer.create_element(*element).with_attribute(("message", &**message));
        match finding {
            Some(finding) => own
                .with_attribute(("type", json::verdict(finding)))
                .write_text_content(BytesText::new(&words::details(finding).join("\n"))),
            None => own.write_empty(),
        }
        .map(drop)
    };
    case.write_inner_content(inner).map(drop)
}
