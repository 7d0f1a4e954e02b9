//! The runs that look into some failures. Tests that have failed together ask much the same, and so share the answers.

use std::cell::RefCell;
use std::ffi::OsString;

use rustc_hash::FxHashMap;

use crate::hunt::runs::{Halt, Runs};
use crate::hunt::trial::{Key, Request, Trial};
use crate::steer::Plan;

/// For each test, whether it has passed or has failed as it first did. One that has done neither is left out.
type Results = FxHashMap<Key, bool>;

pub(super) struct Probes<'a> {
    pub runs: &'a Runs<'a>,
    pub command: &'a [OsString],
    /// The run in which `keys` have failed.
    first: &'a Trial,
    keys: &'a [Key],
    /// By the token, by which of its runs that is, and by whether that has waited in real time.
    known: RefCell<FxHashMap<(String, u32, bool), Results>>,
}

impl<'a> Probes<'a> {
    pub fn new(runs: &'a Runs<'a>, command: &'a [OsString], first: &'a Trial, keys: &'a [Key]) -> Self {
        Self { runs, command, first, keys, known: RefCell::default() }
    }

    pub fn fails(&self, key: &Key, plan: &Plan) -> Result<bool, Halt> {
        Ok(self.ask(key, plan, 0, false)? == Some(true))
    }

    pub fn passes(&self, key: &Key, plan: &Plan) -> Result<bool, Halt> {
        Ok(self.ask(key, plan, 0, false)? == Some(false))
    }

    /// Whether the test fails in the run of that number.
    pub fn ask(&self, key: &Key, plan: &Plan, number: u32, real_time: bool) -> Result<Option<bool>, Halt> {
        let question = (plan.to_string(), number, real_time);
        if !self.known.borrow().contains_key(&question) {
            let request = self.runs.request_for(plan);
            let trial = self
                .runs
                .run(self.command, &Request { real_time: real_time || request.real_time, ..request })?;
            let results =
                self.keys.iter().filter_map(|key| Some((key.clone(), self.result_in(&trial, key)?)));
            self.known.borrow_mut().insert(question.clone(), results.collect());
        }
        Ok(self.known.borrow()[&question].get(key).copied())
    }

    pub fn result_in(&self, trial: &Trial, key: &Key) -> Option<bool> {
        trial.fails(key).filter(|&fails| !fails || trial.failures[key].is_like(&self.first.failures[key]))
    }
}
