//! The real clock, real files on worker threads, and sleep in the operating system's poller.

mod clock;
mod files;
mod handover;
mod network;
mod pool;
mod spinning;
mod sync;

use std::collections::VecDeque;
use std::fs::File;
use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use mio::{Events, Poll, Token, Waker};
use rustix::event::{PollFd, PollFlags};

use crate::event_loop::{
    Clock, Event, Host, Network, Readiness, Reply, Request, SocketId, SystemError, Wait, Wheel,
};
use crate::limits::Interrupt;
use clock::Milliseconds;
use network::Tcp;
use pool::Pool;

const MILLISECOND: Duration = Duration::from_millis(1);
const WAKER: Token = Token(usize::MAX);
/// As many as libuv takes in one poll.
const MAX_EVENTS: usize = 1024;
/// How often `busy`, and a synchronous call that blocks, look for an interrupt.
const BUSY_SLICE: Duration = Duration::from_millis(10);

pub(crate) struct RealHost {
    clock: Milliseconds,
    /// What the clock showed when it started.
    first_ms: u64,
    tcp: Tcp,
    events: Events,
    pool: Pool,
    interrupt: Interrupt,
    random: fastrand::Rng,
}

impl RealHost {
    pub fn new(threads: usize, interrupt: Interrupt) -> io::Result<Self> {
        let host = Self::beside_the_loop(threads, interrupt)?;
        host.interrupt.wake_with(host.pool.waker());
        Ok(host)
    }

    /// For a job, which shares its interrupt with a loop that must still be woken by it.
    fn beside_the_loop(threads: usize, interrupt: Interrupt) -> io::Result<Self> {
        let poll = Poll::new()?;
        let waker = Arc::new(Waker::new(poll.registry(), WAKER)?);
        let (events, pool) = (Events::with_capacity(MAX_EVENTS), Pool::new(threads, waker));
        Ok(Self {
            clock: Milliseconds::start(),
            first_ms: 0,
            tcp: Tcp::new(poll),
            events,
            pool,
            interrupt,
            random: fastrand::Rng::new(),
        })
    }

    /// Sleeps until something is ready, the deadline has passed or the run is interrupted. Tells
    /// whether it has asked the poller.
    #[inline(never)]
    fn sleep(&mut self, deadline: Option<Instant>, ready: &mut VecDeque<Event<File>>) -> bool {
        let mut has_asked = false;
        while ready.is_empty()
            && !self.interrupt.is_requested()
            && !self.interrupt.has_input()
            && self.pool.prepare_to_sleep()
        {
            let timeout = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
            match timeout {
                Some(Duration::ZERO) => break,
                Some(rest) if rest < MILLISECOND => self.wait_briefly(rest, ready),
                _ => {
                    self.ask_poller(timeout.map(|long| Duration::from_millis(long.as_millis() as u64)), ready)
                }
            }
            has_asked = true;
        }
        self.pool.woke_up();
        has_asked
    }

    /// The poller counts in whole milliseconds, which would make every timer late by part of one.
    fn wait_briefly(&mut self, timeout: Duration, ready: &mut VecDeque<Event<File>>) {
        let mut poller = [PollFd::new(self.tcp.poll.registry(), PollFlags::IN)];
        if rustix::event::poll(&mut poller, timeout.try_into().ok().as_ref()).is_ok_and(|count| count > 0) {
            self.ask_poller(Some(Duration::ZERO), ready);
        }
    }

    fn ask_poller(&mut self, timeout: Option<Duration>, ready: &mut VecDeque<Event<File>>) {
        // A signal is the only reason for a valid poller to fail, and then it has no events.
        _ = self.tcp.poll.poll(&mut self.events, timeout);
        for event in self.events.iter().filter(|event| event.token() != WAKER) {
            let ended = event.is_read_closed() || event.is_error();
            let writable = event.is_writable() || event.is_write_closed() || event.is_error();
            let readiness = Readiness { readable: event.is_readable() || ended, writable, ended };
            ready.push_back(Event::Socket(SocketId(event.token().0 as u64), readiness));
        }
    }
}

impl Clock for RealHost {
    type Time = u64;

    #[inline]
    fn read_clock(&mut self) -> u64 {
        self.first_ms + self.clock.read()
    }

    fn is_before(&mut self, first: u64, second: u64) -> bool {
        first < second
    }
}

impl Host for RealHost {
    type Queue = Wheel;
    type File = File;

    fn network(&mut self) -> &mut impl Network {
        &mut self.tcp
    }

    fn perform(&mut self, request: Request<File>) -> Result<Reply, SystemError> {
        files::perform(request, &self.interrupt)
    }

    fn submit(&mut self, request: Box<Request<File>>) {
        self.pool.submit(request);
    }

    #[inline(always)]
    fn poll(&mut self, wait: Wait<u64>, ready: &mut VecDeque<Event<File>>) {
        let has_asked = match wait {
            Wait::Timed { wake, loop_time } if wake > loop_time => {
                let deadline = Duration::from_millis(self.clock.read() + (wake - loop_time));
                self.sleep(Some(self.clock.started + deadline), ready)
            }
            Wait::Forever => self.sleep(None, ready),
            _ => false,
        };
        if !has_asked && self.tcp.is_in_use() {
            self.ask_poller(Some(Duration::ZERO), ready);
        }
        self.pool.take_finished(|request| ready.push_back(Event::Trip(request)));
        if self.interrupt.take_input() {
            ready.push_back(Event::Input);
        }
    }

    fn busy(&mut self, ms: u64) {
        let (started, length) = (Instant::now(), Duration::from_millis(ms));
        while let Some(left) = length.checked_sub(started.elapsed())
            && !self.interrupt.is_requested()
        {
            std::thread::sleep(left.min(BUSY_SLICE));
        }
    }

    fn elapsed_ms(&mut self) -> f64 {
        self.first_ms as f64 + self.clock.started.elapsed().as_secs_f64() * 1000.0
    }

    fn continue_from(&mut self, time: u64) {
        self.first_ms = time;
    }

    fn random(&mut self) -> f64 {
        self.random.f64()
    }
}
