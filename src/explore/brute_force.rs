//! Checks the search against trying every whole number of milliseconds at every reading of the clock.
//!
//! The two share the loop and the VM, but not the bounds, the merging of states or the histories.

use std::cell::RefCell;
use std::collections::{BTreeSet, VecDeque};
use std::io;
use std::rc::Rc;
use std::time::Duration;

use fastrand::Rng;

use super::world::MOST_EARLY_WAKES;
use super::{Gap, Setup, explore};
use crate::el::vm::Bytecode;
use crate::event_loop::process::{Capture, Launch, Output, Process, Runner};
use crate::event_loop::{
    Clock, Event, Host, Loop, Network, Profile, Reply, Request, SortedQueue, SystemError, Wait,
};
use crate::host::Loopback;
use crate::limits::Interrupt;
use crate::limits::Limits;
use crate::runtime::Runtime;

const LONGEST_DELAY: u64 = 2;

/// Counts through every sequence of choices, whose length depends on the choices.
#[derive(Default)]
struct Odometer {
    /// Each choice, and its greatest value.
    wheels: Vec<(u64, u64)>,
    position: usize,
}

impl Odometer {
    fn choose(&mut self, greatest: u64) -> u64 {
        if self.position == self.wheels.len() {
            self.wheels.push((0, greatest));
        }
        self.position += 1;
        self.wheels[self.position - 1].0
    }

    fn turn(&mut self) -> bool {
        self.position = 0;
        while self.wheels.pop_if(|(value, greatest)| value == greatest).is_some() {}
        self.wheels.last_mut().map(|(value, _)| *value += 1).is_some()
    }
}

struct WholeMilliseconds {
    now: u64,
    was_read: bool,
    early_wakes: u8,
    odometer: Rc<RefCell<Odometer>>,
    network: Loopback,
}

impl Clock for WholeMilliseconds {
    type Time = u64;

    fn read_clock(&mut self) -> u64 {
        // Only differences matter, so the first reading may as well be fixed.
        if std::mem::replace(&mut self.was_read, true) {
            self.now += self.odometer.borrow_mut().choose(LONGEST_DELAY + 1);
        }
        self.now
    }

    fn is_before(&mut self, first: u64, second: u64) -> bool {
        first < second
    }
}

impl Host for WholeMilliseconds {
    type Queue = SortedQueue<u64>;
    type File = ();

    fn network(&mut self) -> &mut impl Network {
        &mut self.network
    }

    fn submit(&mut self, _: Box<Request<()>>) {
        unreachable!("these programs make no requests")
    }

    fn perform(&mut self, _: Request<()>) -> Result<Reply, SystemError> {
        unreachable!("these programs make no requests")
    }

    fn poll(&mut self, wait: Wait<u64>, _: &mut VecDeque<Event<()>>) {
        if let Wait::Timed { wake, loop_time } = wait {
            self.now += wake.saturating_sub(loop_time);
        }
    }

    fn wakes_early(&mut self) -> bool {
        let wakes = self.early_wakes < MOST_EARLY_WAKES && self.odometer.borrow_mut().choose(1) == 1;
        self.early_wakes += u8::from(wakes);
        wakes
    }

    /// The wall clock's millisecond may be about to end as the wait starts.
    fn busy(&mut self, ms: u64) {
        self.now += ms - 1;
    }

    fn elapsed_ms(&mut self) -> f64 {
        self.now as f64
    }

    fn random(&mut self) -> f64 {
        unreachable!("these programs use no random numbers")
    }
}

fn by_brute_force(program: &Bytecode, profile: Profile) -> BTreeSet<String> {
    let (odometer, limits) = (Rc::new(RefCell::new(Odometer::default())), Limits::default());
    let mut outputs = BTreeSet::new();
    loop {
        let network = Loopback::default();
        let host = WholeMilliseconds {
            now: 1,
            was_read: false,
            early_wakes: 0,
            odometer: Rc::clone(&odometer),
            network,
        };
        let stdout = Capture::new(limits.memory);
        let output = Output::new(Box::new(stdout.clone()), Box::new(io::sink()), false);
        let scheduler = Box::new(Loop::new(host, profile));
        let process = Process::new(scheduler, profile, limits, output, Interrupt::default());
        assert_eq!(Runner::new(program.launch(process).unwrap()).run(), 0);
        outputs.insert(stdout.take());
        if !odometer.borrow_mut().turn() {
            return outputs;
        }
    }
}

fn by_search(program: &Bytecode, profile: Profile) -> BTreeSet<String> {
    let setup = Setup {
        profile,
        pool_threads: 1,
        limits: Limits::default(),
        search_threads: 1,
        time_limit: Duration::MAX,
        longest_stall_ms: None,
        wanted_output: None,
        interrupt: Interrupt::default(),
    };
    let report = explore(program, &setup, &|_| {}).unwrap();
    // What profile 10 leaves out is missing from the brute force too.
    let is_a_habit = |gap: &Gap| profile == Profile::Node10 && matches!(gap, Gap::Caveat { .. });
    assert!(report.gaps.iter().all(is_a_habit));
    report.orders.into_iter().map(|order| order.outcome.stdout()).collect()
}

/// Three or four callbacks, of which timers fire three times at most, and one more statement somewhere.
fn small_program(rng: &mut Rng) -> String {
    let count = rng.usize(3..=4);
    let target = rng.usize(..count);
    // The last body is that of the main script.
    let mut bodies = vec![String::new(); count + 1];
    let (mut firings, place) = (0, rng.usize(..=count));
    let action = rng.u8(..6);
    let is_refreshed = action == 0;
    bodies[place] = match action {
        0 => "if timer && !done { done = true; refresh timer }\n".to_owned(),
        1 => format!("cancel handle{target}\n"),
        2 => format!("if !done {{ done = true; busy {} }}\n", rng.u8(1..=3)),
        3 => format!("if handle{target} {{ unref handle{target} }}\n"),
        4 => "then { log 'then' }\n".to_owned(),
        _ => String::new(),
    };
    firings += usize::from(is_refreshed);
    for index in (0..count).rev() {
        let (body, delay) = (format!("log {index}\n{}", bodies[index]), rng.u64(1..=LONGEST_DELAY));
        let handle = format!("handle{index}");
        let statement = match rng.u8(..6) {
            0 if firings < 2 && bodies[index].is_empty() => {
                firings += 2;
                format!(
                    "{handle} = interval {delay} {{ {body}rounds += 1; if rounds >= 2 {{ cancel {handle} }} }}\n"
                )
            }
            0..=3 if firings < 3 => {
                firings += 1;
                format!("{handle} = timeout {delay} {{ {body}}}\ntimer = {handle}\n")
            }
            _ => format!("{handle} = immediate {{ {body}}}\n"),
        };
        let parent = if index < 2 || rng.bool() { count } else { rng.usize(..index) };
        bodies[parent].insert_str(0, &statement);
    }
    let handles: String = (0..count).map(|index| format!("let handle{index}\n")).collect();
    format!("{handles}let timer\nlet done = false\nlet rounds = 0\n{}", bodies[count])
}

#[test]
fn the_search_finds_exactly_the_orders_of_whole_milliseconds() {
    let count = std::env::var("EVLOOP_PROGRAMS").map_or(60, |count| count.parse().unwrap());
    let mut racy = 0;
    for (seed, profile) in (0..count).zip(Profile::ALL.into_iter().cycle()) {
        let text = small_program(&mut Rng::with_seed(seed));
        let program = crate::el::vm::Code::new(
            Runtime::new().compile(&crate::source::script::Script::new("small.el", &text)).unwrap(),
        );
        let program = Bytecode { program, stress: false };
        let expected = by_brute_force(&program, profile);
        assert_eq!(by_search(&program, profile), expected, "on Node {profile}:\n{text}");
        racy += u64::from(expected.len() > 1);
    }
    assert!(racy * 2 > count, "only {racy} of {count} programs race");
}
