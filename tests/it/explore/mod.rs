//! `evloop explore`, and `evloop run --schedule`.

mod causes;
mod caveats;
mod clock;
mod effort;
mod orders;
mod reports;
mod tokens;
mod verdicts;

use std::path::Path;

use serde_json::Value;

use crate::support::{Outcome, Scratch, evloop, folder_of, outcome_of};

/// So that no search that can end depends on the speed of the machine.
const PATIENT: [&str; 2] = ["--time-limit", "100"];

const RACE: &str = "timeout 0 { log 'timeout' }\nimmediate { log 'immediate' }";

fn explore(program: &Path, options: &[&str]) -> Outcome {
    let patience = if options.contains(&PATIENT[0]) { &[][..] } else { &PATIENT };
    let mut command = evloop();
    command.arg("explore").arg(program.file_name().unwrap()).args(options).args(patience);
    outcome_of(command.current_dir(folder_of(program)))
}

fn explore_text(text: &str, options: &[&str]) -> Outcome {
    explore(&Scratch::new(text).program, options)
}

/// What `--json` gives.
pub struct Listing(Value);

impl Listing {
    pub fn of(program: &Path, options: &[&str]) -> Self {
        let outcome = explore(program, &[options, &["--json"]].concat());
        assert_eq!(outcome.exit, Some(0), "{}: {outcome:?}", program.display());
        let listing = Self(serde_json::from_str(&outcome.stdout).unwrap());
        causes::assert_distinct(&listing, program);
        listing
    }

    fn of_text(text: &str, options: &[&str]) -> Self {
        Self::of(&Scratch::new(text).program, options)
    }

    pub fn is_complete(&self) -> bool {
        self.0["complete"].as_bool().unwrap()
    }

    fn orders(&self) -> &[Value] {
        self.0["orders"].as_array().unwrap()
    }

    pub fn outputs(&self) -> Vec<&str> {
        self.orders().iter().map(|order| order["stdout"].as_str().unwrap()).collect()
    }

    pub fn outputs_within(&self, stall_ms: u64) -> impl Iterator<Item = &str> {
        let orders = self.orders().iter().filter(move |order| order["stall_ms"].as_u64() <= Some(stall_ms));
        orders.map(|order| order["stdout"].as_str().unwrap())
    }

    pub fn has(&self, outcome: &Outcome) -> bool {
        crate::cases::is_among(outcome, self.orders())
    }
}
