//! The tests that an earlier report has listed, which do not fail a hunt.

use serde::Deserialize;

use super::trial::Test;

#[derive(Default)]
pub(crate) struct Baseline(Vec<Entry>);

#[derive(Deserialize)]
struct Entry {
    test: Option<String>,
    /// The report of a release that knew no tests has none.
    file: Option<String>,
}

#[derive(Deserialize)]
struct Earlier {
    #[serde(rename = "found")]
    _found: bool,
    failure: Option<Entry>,
    #[serde(default)]
    findings: Vec<Entry>,
    #[serde(default)]
    broken: Vec<Entry>,
    #[serde(default)]
    unsettled: Vec<Entry>,
}

impl Baseline {
    pub fn parse(json: &str) -> serde_json::Result<Self> {
        let Earlier { failure, findings, broken, unsettled, .. } = serde_json::from_str(json)?;
        Ok(Self(failure.into_iter().chain(findings).chain(broken).chain(unsettled).collect()))
    }

    pub fn contains(&self, test: &Test) -> bool {
        self.0.iter().any(|entry| match &entry.file {
            Some(_) => entry.file == test.file && entry.test == test.name(),
            None => {
                entry.test.as_ref() == test.names.last() && (entry.test.is_some() || test.runner.is_none())
            }
        })
    }
}
