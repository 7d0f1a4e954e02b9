//! A program for the user's own Node, and one traced run of it.

use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use crate::hunt::traces::open_source;
use crate::hunt::trial::{self, Ending, Input, Request, Seeding, Trial};
use crate::limits::Interrupt;
use crate::source::error::Error;
use crate::source::script::{Language, Script, extension_of};
use crate::steer::{Patience, Plan, Settings, Tracing, name_all};
use crate::trace::{Trace, steered};

/// A timer that is longer only keeps its process alive.
const LONGEST_SIMULATED_TIME: Duration = Duration::from_secs(365 * 24 * 3600);
/// Linux takes no longer argument.
const LONGEST_TEXT: usize = 128 << 10;

pub(crate) struct Program {
    command: Vec<OsString>,
    /// With none, the user has given the whole command.
    script: Option<Script>,
    input: Input,
    pub interrupt: Interrupt,
}

/// What a run may take.
#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    pub steps: usize,
    pub time: Duration,
}

pub(crate) struct Traced {
    pub trace: Trace,
    pub warnings: Vec<String>,
    /// Words on why it may not repeat exactly.
    pub doubt: Option<String>,
    /// It has not come to rest: a limit or a signal has ended it.
    pub is_unfinished: bool,
    pub(super) trial: Trial,
}

impl Program {
    pub fn of_command(command: Vec<OsString>) -> Self {
        Self { command, script: None, input: Input::inherited(), interrupt: Interrupt::default() }
    }

    /// Node tells a file's language by itself. A text that `has_language` is handed to it with that.
    pub fn of_script(script: Script, has_language: bool, arguments: &[OsString]) -> Result<Self, Error> {
        if script.language == Language::El && (has_language || extension_of(&script.name) == "el") {
            return Err(Error::plain(
                "`--real` runs JavaScript. Leave it out, or give it the file that `evloop convert` prints",
            ));
        }
        let input_type = match script.language {
            Language::Mjs => Some("--input-type=module"),
            Language::Cjs => Some("--input-type=commonjs"),
            _ => None,
        };
        let own: Vec<&str> = if script.is_file && !(has_language && extension_of(&script.name) == "txt") {
            vec!["--", &script.name]
        } else if script.text.len() < LONGEST_TEXT {
            input_type.into_iter().chain(["--eval", &script.text, "--"]).collect()
        } else {
            return Err(Error::plain("that text is too long to hand to Node: save it as a file"));
        };
        let command = ["node"].into_iter().chain(own).map(OsString::from).chain(arguments.to_vec()).collect();
        Ok(Self { script: Some(script), ..Self::of_command(command) })
    }

    pub fn trace(&self, plan: &Plan, bounds: Bounds) -> Result<Traced, Error> {
        self.run(plan, bounds, false)
    }

    /// A run of a search has the lines of its delays, and need not have those of its callbacks.
    pub(super) fn run(&self, plan: &Plan, bounds: Bounds, is_of_a_search: bool) -> Result<Traced, Error> {
        let tracing = Tracing { most_steps: bounds.steps, locates: !is_of_a_search, ..Tracing::default() };
        let is_self_contained = self.script.is_some();
        let request = Request {
            schedule: Some(plan.to_string()),
            seeding: plan.seed.map_or(Seeding::None, Seeding::Fixed),
            real_time: false,
            script: Settings { explains: is_of_a_search, tracing: Some(tracing), ..Settings::default() },
            patience: Patience { real: bounds.time, simulated: LONGEST_SIMULATED_TIME, is_self_contained },
            compares_output: false,
            input: self.input.clone(),
        };
        let trial = trial::run(&self.command, &request, || self.interrupt.is_requested())?;
        let trial = trial.ok_or_else(|| Error::plain("a signal came before Node had started"))?;
        trial.refusal.as_ref().map_or(Ok(()), |refusal| Err(Error::plain(refusal)))?;
        let (mut trace, is_late) = (self.trace_of(&trial), trial.real_time >= bounds.time);
        let (is_cut, is_stopped) =
            (trace.real.as_ref().is_some_and(|real| real.is_cut), self.interrupt.is_requested());
        let ending = match trial.ending {
            _ if trial.is_too_loud => Some(steered::TOO_MUCH_OUTPUT.to_owned()),
            Ending::Exit(_) => None,
            Ending::Signal(signal) => {
                let name = signal_hook::low_level::signal_name(signal).unwrap_or("a signal");
                Some(format!("The process is killed by {name}."))
            }
            Ending::Hang if is_stopped => Some("A signal has ended the run here.".to_owned()),
            Ending::Hang if is_late => Some(format!(
                "The trace is cut here, after {} s, and the program goes on. `--time-limit` allows more.",
                bounds.time.as_secs_f64()
            )),
            Ending::Hang => Some("The program never ends.".to_owned()),
        };
        let is_unfinished = trace.exit.is_none() && (is_cut || is_late || is_stopped || trial.is_too_loud);
        trace.real.iter_mut().filter(|_| !is_cut).for_each(|real| real.ending.clone_from(&ending));
        let unmet = plan.words_on_unmet(trial.timeline.delays.iter().map(|&(choice, _)| choice));
        let warnings = trial.unsteered.iter().chain(&trial.warnings).cloned().chain(unmet).collect();
        let doubt = (!trial.outside.is_empty()).then(|| name_all(&trial.outside));
        Ok(Traced { trace, warnings, doubt, is_unfinished, trial })
    }

    fn trace_of(&self, trial: &Trial) -> Trace {
        let path = self
            .script
            .as_ref()
            .filter(|it| it.is_file)
            .and_then(|it| Path::new(&it.name).canonicalize().ok());
        let is_the_script = |file: &str| {
            path.as_deref() == Some(Path::new(file)) || file == "[eval]" || file.ends_with("/[eval1]")
        };
        let open = |file: &str| match &self.script {
            Some(script) if is_the_script(file) => (script.name.clone(), script.text.clone()),
            _ => open_source(file),
        };
        steered::trace_of(&steered::Run {
            notes: trial.timeline.traced.iter().map(|(loop_name, _, note)| (*loop_name, note)).collect(),
            streams: Some(&trial.streams),
            exit: match trial.ending {
                _ if trial.is_too_loud => None,
                Ending::Exit(code) => Some(code),
                Ending::Signal(signal) => Some(128 + signal),
                Ending::Hang => None,
            },
            main_file: self.script.as_ref().map(|_| "[eval]"),
            open: &open,
        })
    }
}
