//! Attends a run: names its loops, lets the one that is due first skip ahead when all else is at rest, and
//! passes signals on.

use std::io::{self, Read, Write};
use std::ops::{ControlFlow, RangeInclusive};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::net::sockopt::socket_peercred;
use rustix::process::{Signal, WaitOptions, geteuid, getpid, set_child_subreaper, wait};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use signal_hook::iterator::backend::SignalDelivery;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

use super::protocol::message::{self, Message};
use super::protocol::{NEVER, mix};
use super::rest::{Rest, is_asleep};
use super::shared::Shared;
use super::{Patience, descendants};

/// The major versions of V8 in Node 18 to 26, and libuv's from 1.43 on.
const KNOWN_V8: RangeInclusive<u32> = 10..=14;
const KNOWN_LIBUV: RangeInclusive<u32> = 0x01_2B_00..=0x01_FF_FF;
/// While a loop would skip and may not, the next look comes after a wait that doubles between these.
const SOONEST_LOOK: Duration = Duration::from_micros(50);
const LATEST_LOOK: Duration = Duration::from_millis(5);
const LOOK_FOR_A_HANG_EVERY: Duration = Duration::from_millis(100);
/// A run that nothing can wake is given this long to prove that wrong.
const DEADLOCK: Duration = Duration::from_secs(2);

struct SteeredLoop {
    stream: UnixStream,
    pid: u32,
    /// `None` until it has said hello.
    thread: Option<u32>,
    sleep: Option<Sleep>,
}

#[derive(Clone, Copy)]
struct Sleep {
    number: u64,
    due: u64,
    awaits_outside: bool,
}

pub(super) struct Supervisor<'a> {
    shared: &'a Shared,
    patience: Option<Patience>,
    socket: String,
    listener: UnixListener,
    signals: SignalDelivery<UnixStream, WithRawSiginfo>,
    loops: Vec<SteeredLoop>,
    names: FxHashSet<u32>,
    doubts: Vec<String>,
    rest: Rest,
}

impl<'a> Supervisor<'a> {
    pub fn new(shared: &'a Shared, patience: Option<Patience>) -> io::Result<Self> {
        set_child_subreaper(Some(getpid()))?;
        let socket = format!("evloop-{:x}", fastrand::u64(..) ^ u64::from(std::process::id()));
        let listener = UnixListener::bind_addr(&SocketAddr::from_abstract_name(&socket)?)?;
        listener.set_nonblocking(true)?;
        let (read, write) = UnixStream::pair()?;
        let numbers = [SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2];
        let signals = SignalDelivery::with_pipe(read, write, WithRawSiginfo, numbers)?;
        let (loops, names, doubts, rest) = Default::default();
        Ok(Self { shared, patience, socket, listener, signals, loops, names, doubts, rest })
    }

    pub fn socket(&self) -> &str {
        &self.socket
    }

    /// How many loops were steered, and the doubts about any Node.
    pub fn summary(self) -> (usize, Vec<String>) {
        (self.names.len(), self.doubts)
    }

    /// Returns when the command has ended, or with `None` when it hangs.
    pub fn supervise(&mut self, command: u32) -> io::Result<Option<ExitStatus>> {
        let (started, mut last_news, mut next_look) = (Instant::now(), Instant::now(), None);
        loop {
            let has_news = self.wait_for_news(next_look.or(self.patience.map(|_| LOOK_FOR_A_HANG_EVERY)))?;
            if let ControlFlow::Break(status) = self.take_signals(command) {
                return Ok(status);
            }
            if has_news {
                last_news = Instant::now();
                self.accept();
                self.take_messages();
            }
            next_look = match self.let_first_skip()? {
                true => None,
                false if has_news => Some(SOONEST_LOOK),
                false => Some(next_look.map_or(SOONEST_LOOK, |last: Duration| LATEST_LOOK.min(2 * last))),
            };
            if let Some(Patience { real, simulated }) = self.patience
                && (started.elapsed() > real
                    || self.shared.virtual_time() > simulated
                    || (last_news.elapsed() > DEADLOCK && self.is_deadlocked()))
            {
                return Ok(None);
            }
        }
    }

    fn wait_for_news(&self, longest: Option<Duration>) -> io::Result<bool> {
        let streams = self.loops.iter().map(|each| &each.stream).chain([self.signals.get_read()]);
        let mut all: Vec<_> = streams.map(|stream| PollFd::new(stream, PollFlags::IN)).collect();
        all.push(PollFd::new(&self.listener, PollFlags::IN));
        match poll(&mut all, longest.and_then(|longest| Timespec::try_from(longest).ok()).as_ref()) {
            Err(rustix::io::Errno::INTR) => Ok(true),
            count => Ok(count? > 0),
        }
    }

    fn take_signals(&mut self, command: u32) -> ControlFlow<Option<ExitStatus>> {
        let mut status = None;
        for signal in self.signals.pending() {
            if signal.si_signo != SIGCHLD && self.patience.is_some() {
                return ControlFlow::Break(None);
            }
            // What the terminal sends has reached the command too, since it is in the same group.
            if signal.si_signo != SIGCHLD && signal.si_code != libc::SI_KERNEL {
                _ = Signal::from_named_raw(signal.si_signo)
                    .map(|signal| descendants::signal(command, signal));
            }
            while let Ok(Some((pid, ended))) = wait(WaitOptions::NOHANG) {
                status = status
                    .or((pid.as_raw_pid() as u32 == command).then(|| ExitStatus::from_raw(ended.as_raw())));
            }
        }
        if status.is_some() { ControlFlow::Break(status) } else { ControlFlow::Continue(()) }
    }

    fn accept(&mut self) {
        while let Ok((stream, _)) = self.listener.accept() {
            // Anyone on the machine can see an abstract socket.
            let peer = socket_peercred(&stream).ok().filter(|peer| peer.uid == geteuid());
            if let Some(peer) = peer.filter(|_| stream.set_nonblocking(true).is_ok()) {
                self.loops.push(SteeredLoop {
                    stream,
                    pid: peer.pid.as_raw_pid() as u32,
                    thread: None,
                    sleep: None,
                });
            }
        }
    }

    fn take_messages(&mut self) {
        let mut loops = std::mem::take(&mut self.loops);
        loops.retain_mut(|each| {
            loop {
                let mut bytes = [0; message::BYTES];
                match each.stream.read_exact(&mut bytes).map(|()| Message::decode(&bytes)) {
                    Ok(Some(Message::Hello { thread, name, v8, libuv })) => {
                        let name = self.admit(each.pid, v8, libuv).then(|| self.unique(name));
                        each.thread = Some(thread);
                        _ = each.stream.write_all(&Message::Welcome { name }.encode());
                    }
                    Ok(Some(Message::Asleep { sleep, due, awaits_outside })) => {
                        each.sleep = Some(Sleep { number: sleep, due, awaits_outside });
                    }
                    Ok(_) => each.sleep = None,
                    Err(error) => return error.kind() == io::ErrorKind::WouldBlock,
                }
            }
        });
        self.loops = loops;
    }

    fn admit(&mut self, pid: u32, v8: u32, libuv: u32) -> bool {
        let is_newer = v8 > *KNOWN_V8.end() && KNOWN_LIBUV.contains(&libuv);
        let is_known = KNOWN_V8.contains(&v8) && KNOWN_LIBUV.contains(&libuv);
        if !is_known {
            let [_, major, minor, _] = libuv.to_be_bytes();
            let path = std::fs::read_link(format!("/proc/{pid}/exe")).unwrap_or_default();
            let fate = if is_newer { "was steered all the same" } else { "ran on its own timing" };
            let doubt = format!(
                "{} has V8 {v8} and libuv {major}.{minor}, and {fate}. evloop knows Node 18 to 26",
                path.display()
            );
            self.doubts.extend((!self.doubts.contains(&doubt)).then_some(doubt));
        }
        is_known || is_newer
    }

    fn unique(&mut self, wanted: u32) -> u32 {
        let mut candidates = std::iter::successors(Some(wanted), |&taken| Some(mix([taken.into()]) as u32));
        candidates.find(|&name| self.names.insert(name)).unwrap_or(wanted)
    }

    /// Gives false if a loop would skip, and something is in the way that will not say when it is done.
    fn let_first_skip(&mut self) -> io::Result<bool> {
        let sleeps = || self.loops.iter().enumerate().filter_map(|(index, each)| Some((index, each.sleep?)));
        let first = sleeps().min_by_key(|(_, sleep)| sleep.due).filter(|(_, sleep)| sleep.due != NEVER);
        let Some((index, sleep)) = first.filter(|_| sleeps().all(|(_, sleep)| !sleep.awaits_outside)) else {
            return Ok(true);
        };
        let Some(bystanders) = self.all_at_rest(Some(index)) else { return Ok(false) };
        // A loop says that it is awake before it does anything, so one that has acted meanwhile shows here.
        if self.wait_for_news(Some(Duration::ZERO))? {
            return Ok(true);
        }
        let own = self.loops[index].pid;
        let is_alone =
            self.loops.len() == 1 && bystanders.iter().all(|&pid| descendants::is_ancestor(pid, own));
        self.loops[index].sleep = None;
        _ = self.loops[index].stream.write_all(&Message::Skip { sleep: sleep.number, is_alone }.encode());
        Ok(true)
    }

    /// If so, gives the processes that are not steered.
    fn all_at_rest(&mut self, except: Option<usize>) -> Option<Vec<u32>> {
        let loops_of = |pid: u32| -> Vec<u32> {
            self.loops.iter().filter(|each| each.pid == pid).filter_map(|each| each.thread).collect()
        };
        let others =
            self.loops.iter().enumerate().filter(|&(index, _)| Some(index) != except).map(|(_, each)| each);
        let (asleep, awake): (Vec<_>, Vec<_>) = others.partition(|each| each.sleep.is_some());
        for each in awake {
            self.rest.is_blocked(each.pid, each.thread?, &loops_of(each.pid)).then_some(())?;
        }
        let threads = |pid| Some(loops_of(pid)).filter(|loops| !loops.is_empty());
        let mut bystanders =
            descendants::all(|pid| threads(pid).unwrap_or_else(|| descendants::threads_of(pid)));
        bystanders.retain(|&pid| threads(pid).is_none());
        // From the leaves up, and the loops last: that is the way that the news of an exit travels.
        let is_at_rest = bystanders.iter().rev().all(|&pid| self.rest.is_idle(pid))
            && asleep.iter().all(|each| each.thread.is_some_and(|thread| is_asleep(each.pid, thread)));
        is_at_rest.then_some(bystanders)
    }

    fn is_deadlocked(&mut self) -> bool {
        let is_for_ever = |sleep: Sleep| sleep.due == NEVER && !sleep.awaits_outside;
        !self.loops.is_empty()
            && self.loops.iter().all(|each| each.sleep.is_none_or(is_for_ever))
            && self.all_at_rest(None).is_some()
    }
}
