//! What `steer/script/tracing` tells of a loop. Steps and waits are numbered within it, as they are told of.

use serde::Deserialize;

use crate::event_loop::Phase;
use crate::trace::Kind;

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(crate) enum Note {
    Loop {
        node: u8,
        thread_id: u32,
        /// Its own, and then those of its ancestors.
        pids: Vec<u32>,
        is_inherited: bool,
    },
    /// It has no row unless a `Show` follows.
    Step(Step),
    Show {
        step: usize,
        #[serde(flatten)]
        callback: Callback,
        wait: Option<usize>,
        /// Words for the socket or the port that it is an event of.
        handle: Option<String>,
        promise: Option<Promise>,
        /// How many steps with no row have come since the last that has one.
        folded: u32,
    },
    /// The user's code has been found in it.
    Name {
        step: usize,
        #[serde(flatten)]
        callback: Callback,
    },
    End {
        step: usize,
        ms: f64,
    },
    Print {
        step: usize,
        is_error: bool,
        /// It goes to the command's own stream, and not to a parent or a runner.
        is_own: bool,
        text: String,
    },
    /// A wait begins.
    Enter {
        wait: usize,
        kind: Queue,
        #[serde(flatten)]
        callback: Callback,
        from: Option<Place>,
        cause: Link,
        ms: f64,
        delay: u32,
    },
    /// It ends with no step that has a row.
    Leave {
        wait: usize,
        cancelled_by: Option<Link>,
    },
    Reference {
        wait: usize,
        is_referenced: bool,
    },
    Offspring {
        pid: Option<u32>,
        thread_id: Option<u32>,
        cause: Link,
        at: Place,
    },
    Uncaught {
        text: String,
        place: Option<Place>,
    },
    /// These two are told as the loop exits.
    Unrun {
        kind: Queue,
        #[serde(flatten)]
        callback: Callback,
        cause: Link,
    },
    Stuck {
        #[serde(flatten)]
        callback: Callback,
        made_at: Option<Place>,
    },
    Exit,
    Cut(Limit),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Limit {
    Steps,
    Output,
}

#[derive(Debug, Clone, Deserialize)]
pub(crate) struct Step {
    pub kind: Queue,
    /// That of the step before, whether or not that has been told of.
    pub follows: Option<Queue>,
    /// That of its resource, as `async_hooks` gives it, or the name of its event.
    #[serde(rename = "type", default)]
    pub class: String,
    pub turn: u64,
    #[serde(with = "PhaseName")]
    pub phase: Phase,
    pub ms: f64,
    pub cause: Link,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Callback {
    pub what: String,
    pub at: Option<Place>,
    pub queued_at: Option<Place>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Promise {
    pub made_at: Option<Place>,
    pub settled_by: Option<Link>,
}

/// A step, and how many steps with no row lie between it and what it has led to.
#[derive(Debug, Clone, Copy, Deserialize)]
pub(crate) struct Link {
    pub step: usize,
    pub through: u32,
}

#[derive(Debug, Clone, Deserialize)]
pub(crate) struct Place {
    pub file: String,
    pub line: u32,
}

#[derive(Debug, Clone, Copy, Deserialize)]
pub(crate) struct Queue(#[serde(with = "KindName")] pub Kind);

#[derive(Deserialize)]
#[serde(remote = "Kind", rename_all = "lowercase")]
enum KindName {
    Main,
    Tick,
    Job,
    Timer,
    Pool,
    Socket,
    Immediate,
    Close,
    Event,
}

#[derive(Deserialize)]
#[serde(remote = "Phase", rename_all = "lowercase")]
enum PhaseName {
    Main,
    Timers,
    Pending,
    Poll,
    Check,
    Close,
    Exit,
}
