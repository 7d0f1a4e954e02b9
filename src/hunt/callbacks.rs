//! One loop's part of a log, as the callbacks that ran and the calls that set them up.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::steer::{Choice, Event, Kind, Record};
use crate::trace;

/// What `notes.js` writes.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Note {
    Node(u8),
    Worker(bool),
    Init(Resource),
    Run(u64),
}

/// An asynchronous resource of Node's.
#[derive(Debug, Clone, Deserialize)]
pub(super) struct Resource {
    id: u64,
    #[serde(rename = "type")]
    class: String,
    /// The function of Node's that made it.
    what: Option<String>,
    /// The user's own that led to it, from the innermost out.
    #[serde(default)]
    pub calls: Vec<Call>,
    pub delay: Option<f64>,
    /// How many callbacks had begun, and the time.
    #[serde(skip)]
    pub made: (usize, u64),
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub(super) struct Call {
    pub file: String,
    pub line: u32,
}

impl Call {
    pub fn place(&self) -> (String, u32) {
        (super::relative(&self.file), self.line)
    }
}

pub(super) struct Callback {
    pub resource: usize,
    pub time: u64,
    pub output: String,
}

#[derive(Default)]
pub(super) struct Callbacks {
    pub node: u8,
    pub is_worker: bool,
    pub resources: Vec<Resource>,
    pub all: Vec<Callback>,
    /// What the main script printed.
    pub first_output: String,
    /// The resource that each choice is about.
    subjects: FxHashMap<Choice, usize>,
}

impl Resource {
    pub fn queue(&self) -> trace::Kind {
        match &*self.class {
            "Timeout" => trace::Kind::Timer,
            "Immediate" => trace::Kind::Immediate,
            "ZLIB" | "FILEHANDLECLOSEREQ" | "GETADDRINFOREQWRAP" | "GETNAMEINFOREQWRAP" => trace::Kind::Pool,
            class
                if class.starts_with("FSREQ")
                    || (class.ends_with("REQUEST") && !class.starts_with("HTTP")) =>
            {
                trace::Kind::Pool
            }
            _ => trace::Kind::Socket,
        }
    }

    /// Node closes one half of a stream by itself, and seldom tells anyone.
    pub fn is_housekeeping(&self) -> bool {
        self.class == "SHUTDOWNWRAP"
    }

    /// As in "fs.readFile".
    pub fn call(&self) -> String {
        match (&*self.class, &self.what) {
            ("Timeout", Some(what)) if what.ends_with("setInterval") => "setInterval".to_owned(),
            ("Timeout", _) => "setTimeout".to_owned(),
            ("Immediate", _) => "setImmediate".to_owned(),
            ("GETADDRINFOREQWRAP", _) => "dns.lookup".to_owned(),
            ("ZLIB", _) => "zlib".to_owned(),
            (_, Some(what)) => what.replace("/promises", ".promises"),
            (class, None) => class.to_lowercase(),
        }
    }

    /// As in "readFile's callback".
    pub fn callback(&self) -> String {
        let call = self.call();
        match (&*self.class, &*call) {
            ("Timeout", "setInterval") => "the interval".to_owned(),
            ("Timeout", _) => "the timeout".to_owned(),
            ("Immediate", _) => "the immediate".to_owned(),
            ("PROCESSWRAP", _) => "the child's exit".to_owned(),
            ("MESSAGEPORT", _) => "a message".to_owned(),
            ("WORKER", _) => "the worker's exit".to_owned(),
            ("PIPEWRAP", _) => "an event of the pipe".to_owned(),
            ("TCPSERVERWRAP" | "PIPESERVERWRAP", _) => "a new connection".to_owned(),
            ("TCPCONNECTWRAP" | "PIPECONNECTWRAP", _) => "the `connect` event".to_owned(),
            ("TCPWRAP" | "TLSWRAP" | "WRITEWRAP" | "SHUTDOWNWRAP", _) => "an event of the socket".to_owned(),
            ("HTTPINCOMINGMESSAGE", _) => "the server's request".to_owned(),
            ("HTTPCLIENTREQUEST", _) => "the response".to_owned(),
            _ => format!("{}'s callback", call.rsplit('.').next().unwrap_or_default()),
        }
    }

    pub fn place(&self) -> Option<(String, u32)> {
        self.calls.first().map(Call::place)
    }
}

impl Callbacks {
    pub fn of(log: &[Record], loop_name: u32) -> Self {
        let mut own = Self::default();
        let (mut by_id, mut fresh) = (FxHashMap::default(), None);
        // The user's own that was last set up or run.
        let mut latest = None;
        // Choices whose subject is the next callback of their queue.
        let (mut jobs, mut events, mut timers) = (VecDeque::new(), VecDeque::new(), Vec::new());
        let job = |number| Choice { loop_name, kind: Kind::JobWaits, number, step: 0 };
        for record in log.iter().filter(|record| record.loop_name == loop_name) {
            match record.event {
                Event::Note => match serde_json::from_slice(&record.text) {
                    Ok(Note::Node(version)) => own.node = version,
                    Ok(Note::Worker(is_worker)) => own.is_worker = is_worker,
                    Ok(Note::Init(resource)) => {
                        by_id.insert(resource.id, *fresh.insert(own.resources.len()));
                        latest = if resource.calls.is_empty() { latest } else { fresh };
                        own.resources.push(Resource { made: (own.all.len(), record.time), ..resource });
                    }
                    Ok(Note::Run(id)) => {
                        let Some(&resource) = by_id.get(&id) else { continue };
                        let awaiting: Vec<Choice> = match own.resources[resource].queue() {
                            trace::Kind::Pool => jobs.pop_front().into_iter().collect(),
                            trace::Kind::Socket => events.pop_front().into_iter().collect(),
                            trace::Kind::Timer => std::mem::take(&mut timers),
                            _ => Vec::new(),
                        };
                        awaiting
                            .into_iter()
                            .for_each(|choice| _ = own.subjects.entry(choice).or_insert(resource));
                        own.all.push(Callback { resource, time: record.time, output: String::new() });
                        fresh = None;
                        latest =
                            if own.resources[resource].calls.is_empty() { latest } else { Some(resource) };
                    }
                    Err(_) => {}
                },
                Event::Submitted(number) => {
                    let request =
                        fresh.take().filter(|&index| own.resources[index].queue() == trace::Kind::Pool);
                    own.subjects.extend(request.map(|request| (job(number), request)));
                }
                Event::Delivered(choice) if choice.kind == Kind::Ready => events.push_back(choice),
                Event::Delivered(choice) => jobs.push_back(job(choice.number)),
                Event::Chose(choice, _) if choice.kind == Kind::Message => events.push_back(choice),
                Event::Chose(choice, _) if choice.kind == Kind::EarlyTimer => timers.push(choice),
                Event::Chose(choice, _) if matches!(choice.kind, Kind::Stall | Kind::StallAtDate) => {
                    if choice.kind == Kind::Stall && choice.step > 0 {
                        // The loop has moved on, so an event with no callback has none to come.
                        events.clear();
                    }
                    own.subjects.extend(latest.map(|subject| (choice, subject)));
                }
                Event::Chose(..) => {}
                Event::Output => {
                    let output =
                        own.all.last_mut().map_or(&mut own.first_output, |callback| &mut callback.output);
                    output.push_str(&String::from_utf8_lossy(
                        &anstream::adapter::strip_bytes(&record.text).into_vec(),
                    ));
                }
            }
        }
        own
    }

    pub fn subject_of(&self, choice: Choice) -> Option<&Resource> {
        let is_of_a_job = matches!(choice.kind, Kind::JobTakes | Kind::StallAtSubmit);
        let choice = if is_of_a_job { Choice { kind: Kind::JobWaits, ..choice } } else { choice };
        self.subjects.get(&choice).map(|&index| &self.resources[index])
    }

    /// The callbacks that the user's code has led to.
    pub fn own(&self) -> impl Iterator<Item = (&Callback, &Resource)> {
        let all = self.all.iter().map(|callback| (callback, &self.resources[callback.resource]));
        all.filter(|(_, resource)| !resource.calls.is_empty())
    }
}
