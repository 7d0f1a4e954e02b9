//! `evloop test`: each test is a program of its own, and passes only if a search proves that every order does.

use std::path::{Path, PathBuf};

use clap::Args;

use super::arguments::{Machine, Versions};
use super::explore::{self, Effort};
use super::files::el_files;
use super::limits::SourceLimit;
use super::{REFUSED, shell, signals, streams};
use crate::el::modules::tests_in;
use crate::explore::{Need, Order, Report};
use crate::limits::{Count, Interrupt};
use crate::runtime::Runtime;
use crate::source::diagnostic::harmless;
use crate::source::error::Error;
use crate::source::script::{Language, Script, Tests};

const MOST_LINES_SHOWN: usize = 20;

#[derive(Args)]
pub(super) struct Options {
    /// Files, or folders to look for .el files in
    #[arg(value_name = "FILE", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Run only the tests whose names have this text
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    filter: Option<String>,
    /// The version of Node to follow: 10, 18, 20, 22, 24 or 26, or all
    #[arg(long, value_name = "VERSION", default_value = "26")]
    node: Versions,
    #[command(flatten)]
    effort: Effort,
    #[command(flatten)]
    machine: Machine,
    #[command(flatten)]
    limit: SourceLimit,
}

#[derive(Default)]
struct Tally {
    passed: u64,
    failed: u64,
    unproved: u64,
    faulty_files: u64,
    was_interrupted: bool,
    could_not_print: bool,
}

pub(super) fn run(options: &Options) -> Result<i32, Error> {
    let mut runtime = options.machine.runtime();
    runtime.limits.source_size = options.limit.bytes();
    let interrupt = Interrupt::default();
    signals::interrupt_on_ctrl_c(interrupt.clone())?;
    let mut tester = Tester { options, runtime, interrupt, tally: Tally::default() };
    for path in el_files(&options.paths)? {
        if let Err(error) = tester.test_file(&path) {
            streams::complain(&error);
            tester.tally.faulty_files += 1;
        }
        if tester.tally.was_interrupted {
            break;
        }
    }
    tester.conclude()
}

struct Tester<'a> {
    options: &'a Options,
    runtime: Runtime,
    interrupt: Interrupt,
    tally: Tally,
}

impl Tester<'_> {
    fn test_file(&mut self, path: &Path) -> Result<(), Error> {
        let mut script =
            Script { tests: Tests::Kept, ..Script::open(path, self.runtime.limits.source_size)? };
        if script.language != Language::El {
            let advice = "for tests in JavaScript, use `evloop hunt -- npm test`";
            return Err(Error::plain(format!(
                "`test` takes .el files, and {} is none: {advice}",
                script.name
            )));
        }
        let ((tree, resolution), sources) = self.runtime.analyse(&script)?;
        let filter = self.options.filter.as_deref().unwrap_or_default();
        for (index, name) in tests_in(&tree).filter(|name| name.text.contains(filter)).enumerate() {
            if index == 0 {
                streams::warn(&resolution.warnings, &sources);
                self.print(&format!("{}\n", harmless(&script.name)));
            }
            script.tests = Tests::Only(name.text.clone());
            let (verdict, details) = self.judge(&script, &name.text)?;
            self.print(&format!("  {verdict:<10}{}\n", harmless(&name.text)));
            self.print(&textwrap::indent(&details, "    "));
            if self.tally.was_interrupted {
                break;
            }
        }
        Ok(())
    }

    /// Gives a word for the verdict, and what explains it.
    fn judge(&mut self, script: &Script, name: &str) -> Result<(&'static str, String), Error> {
        let mut doubt = None;
        for &profile in self.options.node.profiles().iter().rev() {
            let runtime = self.runtime.clone().profile(profile);
            let setup = self.options.effort.setup(&runtime, self.interrupt.clone());
            let report = explore::search(script, &runtime, &setup)?;
            self.tally.was_interrupted |= report.was_interrupted || self.interrupt.is_requested();
            let fails = |order: &&Order| order.outcome.fails() && !order.outcome.was_stopped();
            if let Some(likeliest) = report.orders.iter().find(fails) {
                self.tally.failed += 1;
                return Ok(("FAILED", failure(&report, likeliest, &script.name, name)));
            }
            if !(report.has_every_order() && report.has_run()) {
                let gaps = explore::gaps(&report);
                doubt.get_or_insert(format!(
                    "No order failed on Node {profile}, but that proves nothing.\n{gaps}\n"
                ));
            }
            if self.tally.was_interrupted {
                doubt.get_or_insert_with(|| "The search was interrupted.\n".to_owned());
                break;
            }
        }
        *(if doubt.is_some() { &mut self.tally.unproved } else { &mut self.tally.passed }) += 1;
        Ok(doubt.map_or(("ok", String::new()), |doubt| ("UNPROVED", doubt)))
    }

    fn print(&mut self, text: &str) {
        self.tally.could_not_print |= streams::print(text) != 0;
    }

    fn conclude(&mut self) -> Result<i32, Error> {
        let Tally { passed, failed, unproved, faulty_files, was_interrupted, .. } = self.tally;
        if passed + failed + unproved == 0 {
            return match (faulty_files, &self.options.filter) {
                (0, Some(filter)) => Err(Error::plain(format!("no test has {filter:?} in its name"))),
                (0, None) => {
                    Err(Error::plain("no tests were found: write `test \"name\" { ... }` in an .el file"))
                }
                _ => Ok(REFUSED),
            };
        }
        let bound = self.options.effort.max_stall.map(|ms| format!(" with no stall of more than {ms} ms"));
        let mut parts = vec![format!("{} passed in every order{}", Count(passed), bound.unwrap_or_default())];
        parts.extend((failed > 0).then(|| format!("{} failed", Count(failed))));
        parts.extend((unproved > 0).then(|| format!("{} unproved", Count(unproved))));
        let files = if faulty_files == 1 { "file" } else { "files" };
        parts.extend(
            (faulty_files > 0).then(|| format!("{} {files} could not be tested", Count(faulty_files))),
        );
        parts.extend(was_interrupted.then(|| "and the rest were not run".to_owned()));
        self.print(&format!("\n{}.\n", parts.join(", ")));
        let is_clean = failed + unproved == 0 && !was_interrupted && !self.tally.could_not_print;
        Ok(if faulty_files > 0 { REFUSED } else { i32::from(!is_clean) })
    }
}

/// What a failing order printed, its error, what brings it about, and the command that replays it.
fn failure(report: &Report, order: &Order, file: &str, name: &str) -> String {
    let lines = explore::marked_lines(&order.outcome);
    let hidden = lines.len().saturating_sub(MOST_LINES_SHOWN);
    let mut text = String::new();
    text.extend((hidden > 0).then(|| format!("after {} lines of output:\n", Count(hidden as u64))));
    text.extend(lines[hidden..].iter().map(|(mark, line)| format!("{mark} {}\n", harmless(line))));
    text += &match &order.outcome.error {
        Some(error) => error.report.clone(),
        None => format!("It ends with exit code {}.\n", order.outcome.exit),
    };
    let (version, causes) = (report.profile, explore::causes(order).collect::<Vec<_>>().join(", "));
    let passing = report.orders.iter().find(|other| !other.outcome.fails());
    text += &match (passing, order.need) {
        (None, _) if report.has_every_order() => format!("It fails in every order on Node {version}.\n"),
        (None, _) => format!("It failed in every order that was found on Node {version}.\n"),
        (Some(passing), Need::Usual) => {
            let luck = explore::causes(passing).collect::<Vec<_>>().join(", ");
            format!("It fails in the usual order on Node {version}, and passes {luck}.\n")
        }
        _ if order.stall_ms > 0 => {
            format!("It fails on Node {version} {causes}. That needs a stall of {} ms.\n", order.stall_ms)
        }
        _ => format!("It fails on Node {version} {causes}.\n"),
    };
    let command =
        ["evloop", "run", file, "--test", name, "--schedule", &order.token.to_string()].map(str::to_owned);
    text + &harmless(&shell::join(command)) + "\n"
}
