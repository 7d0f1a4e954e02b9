//! Advice that names a control. A terminal has flags, files and other commands, and the playground has none.
//!
//! Any message that can reach the playground takes such advice from here, so each piece has both wordings.

use std::fmt;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::limits::{Count, Size};
use crate::source::script::Language;

/// Like a locale, it holds for every thread, and so no part of the engine has to pass it on.
static IS_FOR_THE_PLAYGROUND: AtomicBool = AtomicBool::new(false);

/// What runs the program on real Node, if it was given on the command line.
static REAL_COMMAND: Mutex<Option<String>> = Mutex::new(None);

pub(crate) fn set_real_command(command: Option<String>) {
    _ = REAL_COMMAND.lock().map(|mut own| *own = command);
}

/// Words all advice for the playground while `work` runs.
pub(crate) fn for_the_playground<T>(work: impl FnOnce() -> T) -> T {
    IS_FOR_THE_PLAYGROUND.store(true, Ordering::Relaxed);
    let result = work();
    IS_FOR_THE_PLAYGROUND.store(false, Ordering::Relaxed);
    result
}

#[derive(Debug, Clone, Copy)]
#[cfg_attr(not(feature = "javascript"), allow(dead_code))]
pub(crate) enum Remedy<'a> {
    /// Each of these three holds the limit that was reached.
    MoreSteps(u64),
    MoreMemory(usize),
    DeeperCalls(u32),
    LongerSearch,
    LargerSearch,
    LongerTrace,
    /// For a server or a socket that waits for the outside.
    StopWaiting,
    /// For a text that was read as another language.
    ReadAs(Language),
    /// For what is not modelled. It holds the program's file.
    RealNode(&'a str),
    /// For the TypeScript that is more than types.
    PlainJavaScript,
    /// For a text with more in it than the program. It holds how to mend a file.
    SaveAgain(&'a str),
}

impl Remedy<'_> {
    fn in_a_terminal(self) -> String {
        match self {
            Self::MoreSteps(limit) => format!(
                "a simulated run stops after {} steps; if this one would end, raise `--max-steps`",
                Count(limit)
            ),
            Self::MoreMemory(limit) => format!("the limit is {}; `--max-memory` raises it", Size(limit)),
            Self::DeeperCalls(limit) => format!(
                "calls may nest {} deep; if this recursion would end, raise `--max-call-depth`",
                Count(limit.into())
            ),
            Self::LongerSearch => "`--time-limit` gives it more".into(),
            Self::LargerSearch => "`--max-memory` gives it more".into(),
            Self::LongerTrace => "`--max-trace` allows more".into(),
            Self::StopWaiting => "`close`, `end` or `unref` it, or use the real clock".into(),
            Self::ReadAs(Language::El) => "start evloop with `--lang el`".into(),
            Self::ReadAs(Language::Mjs) => "name the file .mjs, or pass `--lang mjs`".into(),
            Self::ReadAs(_) => "start evloop with `--lang js`".into(),
            Self::RealNode(file) => {
                let given = REAL_COMMAND.lock().ok().and_then(|command| command.clone());
                let command = given.unwrap_or_else(|| format!("evloop explain --real {file}"));
                format!(
                    ": see docs/javascript.md. Or run it on your own Node, with real side effects: {command}"
                )
            }
            Self::PlainJavaScript => {
                "write it in plain JavaScript, or compile the file with `tsc` first".into()
            }
            Self::SaveAgain(how) => how.into(),
        }
    }

    fn in_the_playground(self) -> String {
        match self {
            Self::MoreSteps(_) => {
                "the playground stops a long run, where Node would go on; give it less to do, or a way to end"
                    .into()
            }
            Self::MoreMemory(limit) => format!("the playground gives a program {}", Size(limit)),
            Self::DeeperCalls(limit) => {
                format!("in the playground, calls may nest {} deep", Count(limit.into()))
            }
            Self::LongerSearch | Self::LargerSearch => "a program with fewer callbacks needs less".into(),
            Self::LongerTrace => "The playground steps through no more".into(),
            Self::StopWaiting => "`close`, `end` or `unref` it".into(),
            Self::ReadAs(Language::El) => "choose \".el\" above the program".into(),
            Self::ReadAs(Language::Mjs) => "choose \"ES module\" above the program".into(),
            Self::ReadAs(_) => "choose \"JavaScript\" above the program".into(),
            Self::RealNode(_) => String::new(),
            Self::PlainJavaScript => "write it in plain JavaScript".into(),
            Self::SaveAgain(_) => "paste only the program itself, as plain text".into(),
        }
    }
}

impl fmt::Display for Remedy<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_for_the_playground = IS_FOR_THE_PLAYGROUND.load(Ordering::Relaxed);
        formatter.write_str(&if is_for_the_playground {
            self.in_the_playground()
        } else {
            self.in_a_terminal()
        })
    }
}

impl From<Remedy<'_>> for String {
    fn from(remedy: Remedy<'_>) -> Self {
        remedy.to_string()
    }
}
