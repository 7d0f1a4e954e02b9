//! The texts that the script in `steer/script` writes into the log.

use serde::Deserialize;

use crate::steer::Origin;
use crate::trace::steered;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(super) enum Text {
    Process {
        node: u8,
        is_worker: bool,
        is_tool: bool,
        file: Option<String>,
        command: Invocation,
    },
    Uncaught {
        error: Thrown,
        test: Option<u32>,
    },
    Exit(i32),
    /// The runner gives up on a whole file after this many milliseconds.
    FileTimeout(f64),
    Start {
        runner: Runner,
        file: String,
        names: Vec<String>,
        is_test: bool,
        timeout: Option<u32>,
        line: Option<u32>,
        is_concurrent: bool,
    },
    Failure {
        error: Thrown,
        timeout: Option<u32>,
    },
    End {
        is_skipped: bool,
        is_retried: bool,
    },
    Call(Call),
    Listener {
        event: String,
        places: Vec<Place>,
    },
    /// A large one, to a socket or a pipe.
    Write {
        places: Vec<Place>,
    },
    Draw(Reading),
    Trace(steered::Note),
}

/// A call by which the user's code has read the date, or drawn a number.
#[derive(Debug, Clone, Deserialize)]
pub(crate) struct Reading {
    /// As in "Date.now()".
    pub what: String,
    pub places: Vec<Place>,
    /// Stands for the first of those.
    pub line: u32,
    /// The package that has made the call as it loads.
    pub loading: Option<String>,
    /// Outside any test, the file of tests that the runner was loading.
    pub file: Option<String>,
    /// The value of `TZ`.
    pub zone: Option<String>,
    #[serde(skip)]
    pub origin: Origin,
    #[serde(skip)]
    pub time: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Runner {
    #[serde(rename = "node:test")]
    Node,
    Jest,
    Vitest,
    Mocha,
    Ava,
    Tap,
}

/// How a Node was started.
#[derive(Debug, Clone, Deserialize)]
pub(crate) struct Invocation {
    pub node: String,
    /// Node's own.
    pub options: Vec<String>,
    /// The script and its arguments.
    pub words: Vec<String>,
    pub folder: String,
    pub env: Vec<(String, String)>,
}

#[derive(Debug, Clone, Deserialize)]
pub(super) struct Thrown {
    pub text: String,
    pub place: Option<Place>,
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub(crate) struct Place {
    #[serde(deserialize_with = "from_here")]
    pub file: String,
    pub line: u32,
}

/// What has made a resource.
#[derive(Debug, Clone, Default, Deserialize)]
pub(crate) struct Call {
    pub id: u32,
    /// The resource's type, as `async_hooks` gives it.
    #[serde(rename = "type")]
    pub class: String,
    /// The function of Node's that was called.
    pub what: Option<String>,
    /// The user's own calls that led to it, from the innermost out.
    pub places: Vec<Place>,
    /// An earlier test has started it, and has not waited for it.
    #[serde(rename = "isLeftOver")]
    pub is_left_over: bool,
}

fn from_here<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    String::deserialize(deserializer).map(|file| crate::hunt::paths::relative(&file))
}
