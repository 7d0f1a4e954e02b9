//! What a sleeping thread waits for, from the system call that it is in. What cannot be read counts as outside.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;

use rustix::net::{getpeername, getsockname};
use rustix::process::{Pid, PidfdFlags, PidfdGetfdFlags, pidfd_getfd, pidfd_open};

use super::processes::file_of;
use crate::steer::protocol::{MS, SECOND};
use crate::steer::rest::Doing;

/// esbuild serves Vite and tsx from a process whose Go runtime always has timers. Of those, only the ones that look
/// for changed files lead to an answer, and they are no longer than this.
const LONGEST_TIMER_OF_ESBUILD: u64 = 100 * MS;

#[derive(Debug, Clone, PartialEq, Eq)]
enum Call {
    Children,
    /// With no descriptors, it is a lock or a sleep.
    Input(Descriptors, Timeout),
    Output(u64),
    Unknown,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Descriptors {
    None,
    One(u64),
    /// The address and the length of an array of `pollfd`.
    Polled(u64, u64),
    /// The addresses of sets of bits, and how many bits they have.
    Selected([u64; 3], u64),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Timeout {
    None,
    Milliseconds(u64),
    /// The address of a `timespec`.
    At(u64),
}

/// Reads a line of `/proc/PID/syscall`: the call's number, then its arguments.
fn call_of(line: &str) -> Call {
    let mut words = line.split(' ');
    let number = words.next().and_then(|number| number.parse().ok());
    let arguments: Vec<u64> =
        words.flat_map(|word| u64::from_str_radix(word.trim().trim_start_matches("0x"), 16)).collect();
    let (Some(number), Some(&[a, b, c, d, e])) = (number, arguments.first_chunk()) else {
        return Call::Unknown;
    };
    let ms = |argument: u64| u64::try_from(argument as i32).map_or(Timeout::None, Timeout::Milliseconds);
    let at = |address: u64| if address == 0 { Timeout::None } else { Timeout::At(address) };
    match number {
        libc::SYS_wait4 | libc::SYS_waitid | libc::SYS_rt_sigsuspend => Call::Children,
        libc::SYS_rt_sigtimedwait if c == 0 => Call::Children,
        libc::SYS_read | libc::SYS_readv | libc::SYS_recvfrom | libc::SYS_recvmsg | libc::SYS_splice => {
            Call::Input(Descriptors::One(a), Timeout::None)
        }
        libc::SYS_write | libc::SYS_writev | libc::SYS_sendto | libc::SYS_sendmsg => Call::Output(a),
        libc::SYS_futex => Call::Input(Descriptors::None, at(d)),
        libc::SYS_nanosleep => Call::Input(Descriptors::None, at(a)),
        libc::SYS_epoll_pwait => Call::Input(Descriptors::One(a), ms(d)),
        libc::SYS_ppoll => Call::Input(Descriptors::Polled(a, b), at(c)),
        libc::SYS_pselect6 => Call::Input(Descriptors::Selected([b, c, d], a), at(e)),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_epoll_wait => Call::Input(Descriptors::One(a), ms(d)),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_poll => Call::Input(Descriptors::Polled(a, b), ms(c)),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_select => Call::Input(Descriptors::Selected([b, c, d], a), at(e)),
        _ => Call::Unknown,
    }
}

pub(super) struct Sleeper<'a> {
    pub pid: u32,
    pub thread: u32,
    pub program: &'a str,
    /// Whether the pipe or socket with an inode has come from outside the run.
    pub is_inherited: &'a dyn Fn(u64) -> bool,
}

impl Sleeper<'_> {
    pub fn doing(&self) -> Doing {
        match file_of(self.pid, self.thread, "syscall").as_str() {
            "running\n" => Doing::Runs,
            line => self.doing_in(call_of(line)).unwrap_or(Doing::AwaitsOutside),
        }
    }

    fn doing_in(&self, call: Call) -> Option<Doing> {
        match call {
            Call::Children => Some(Doing::AwaitsChildren),
            Call::Output(fd) if self.is_of_the_run(fd) => Some(Doing::AwaitsTheRun),
            // Whoever reads the command's output is usually only slow.
            Call::Output(_) => Some(Doing::Runs),
            Call::Input(descriptors, timeout) => {
                self.list(&descriptors)?.into_iter().all(|fd| self.is_of_the_run(fd)).then_some(())?;
                match timeout {
                    Timeout::None => Some(Doing::AwaitsTheRun),
                    _ if descriptors == Descriptors::None && self.is_of_rolldown() => {
                        Some(Doing::AwaitsTheRun)
                    }
                    _ if self.program != "esbuild" => None,
                    _ if self.length_of(timeout)? > LONGEST_TIMER_OF_ESBUILD => Some(Doing::AwaitsTheRun),
                    _ => Some(Doing::Runs),
                }
            }
            Call::Unknown => None,
        }
    }

    /// Rolldown serves Vite from threads of Tokio's, and one that has run out of work waits ten seconds for more.
    fn is_of_rolldown(&self) -> bool {
        file_of(self.pid, self.thread, "comm").starts_with("tokio")
            && file_of(self.pid, self.thread, "maps").contains("/rolldown-binding.")
    }

    fn read(&self, address: u64, length: u64) -> Option<Vec<u8>> {
        let mut bytes = vec![0; usize::try_from(length).ok().filter(|&length| length <= 1 << 20)?];
        File::open(format!("/proc/{}/mem", self.pid)).ok()?.read_exact_at(&mut bytes, address).ok()?;
        Some(bytes)
    }

    fn length_of(&self, timeout: Timeout) -> Option<u64> {
        match timeout {
            Timeout::None => None,
            Timeout::Milliseconds(ms) => Some(ms * MS),
            Timeout::At(address) => {
                let bytes = self.read(address, 16)?;
                let [seconds, nanoseconds] =
                    [0, 1].map(|index| u64::from_ne_bytes(bytes.as_chunks().0[index]));
                Some(seconds.saturating_mul(SECOND).saturating_add(nanoseconds))
            }
        }
    }

    fn list(&self, descriptors: &Descriptors) -> Option<Vec<u64>> {
        Some(match *descriptors {
            Descriptors::None => Vec::new(),
            Descriptors::One(fd) => vec![fd],
            Descriptors::Polled(address, count) => {
                let bytes = self.read(address, count.checked_mul(8)?)?;
                bytes
                    .as_chunks()
                    .0
                    .iter()
                    .step_by(2)
                    .flat_map(|&fd| u64::try_from(i32::from_ne_bytes(fd)))
                    .collect()
            }
            Descriptors::Selected(addresses, count) => {
                let sets = addresses.into_iter().filter(|&address| address != 0);
                let sets: Vec<_> =
                    sets.map(|address| self.read(address, count.div_ceil(8))).collect::<Option<_>>()?;
                let is_set = |fd: &u64| sets.iter().any(|set| set[*fd as usize / 8] >> (fd % 8) & 1 != 0);
                (0..if sets.is_empty() { 0 } else { count }).filter(is_set).collect()
            }
        })
    }

    /// Whether only a process of the run can make this descriptor ready.
    fn is_of_the_run(&self, fd: u64) -> bool {
        let Ok(link) = fs::read_link(format!("/proc/{}/fd/{fd}", self.pid)) else { return false };
        let details = || file_of(self.pid, self.thread, &format!("fdinfo/{fd}"));
        let is_own = |inode: &str| inode.parse().is_ok_and(|inode| !(self.is_inherited)(inode));
        match link.to_string_lossy().trim_end_matches(']').split_once(":[") {
            Some(("pipe", inode)) => is_own(inode),
            // Node gives a child its input through a pair. Some containers do not let evloop ask the socket.
            Some(("socket", inode)) => is_own(inode) && self.is_of_a_pair(fd).unwrap_or(fd == 0),
            Some(("anon_inode", "eventfd" | "signalfd" | "pidfd")) | Some(("pidfd", _)) => true,
            Some(("anon_inode", "timerfd")) => details().contains("it_value: (0, 0)"),
            Some(("anon_inode", "eventpoll")) => {
                let watched =
                    |line: &str| line.strip_prefix("tfd:")?.split_whitespace().next()?.parse::<u64>().ok();
                details().lines().filter_map(watched).all(|inner| inner != fd && self.is_of_the_run(inner))
            }
            _ => false,
        }
    }

    /// Only the two ends of a `socketpair` both have no name.
    fn is_of_a_pair(&self, fd: u64) -> Option<bool> {
        let process = pidfd_open(Pid::from_raw(self.pid as i32)?, PidfdFlags::empty()).ok()?;
        let socket = pidfd_getfd(process, fd as i32, PidfdGetfdFlags::empty()).ok()?;
        let names = [getsockname(&socket).ok(), getpeername(&socket).ok().flatten()];
        Some(
            names.into_iter().all(|name| {
                name.is_some_and(|name| name.addr_len() as usize == size_of::<libc::sa_family_t>())
            }),
        )
    }
}

#[cfg(test)]
mod tests {
    use std::net::TcpListener;
    use std::os::fd::{AsRawFd, RawFd};
    use std::os::unix::net::UnixStream;

    use super::*;

    fn doing(line: &str, program: &str, inherits: bool) -> Option<Doing> {
        let pid = std::process::id();
        Sleeper { pid, thread: pid, program, is_inherited: &|_| inherits }.doing_in(call_of(line))
    }

    #[test]
    fn a_wait_with_a_timeout_is_no_rest_and_nor_is_one_that_cannot_be_read() {
        let futex =
            |timeout: *const [u64; 2]| format!("{} 0x7ffd 0x80 0x0 {timeout:p} 0x0 0x0", libc::SYS_futex);
        assert_eq!(doing(&futex(std::ptr::null()), "python3", false), Some(Doing::AwaitsTheRun));
        assert_eq!(doing(&futex(&[60, 0]), "python3", false), None);
        assert_eq!(doing(&futex(&[60, 0]), "esbuild", false), Some(Doing::AwaitsTheRun));
        assert_eq!(doing(&futex(&[0, 100 * MS]), "esbuild", false), Some(Doing::Runs));
        assert_eq!(["", "-1 0x7ffd 0x7f00"].map(|line| doing(line, "sh", false)), [None; 2]);
    }

    #[test]
    fn a_read_is_rest_only_if_no_one_outside_can_write() {
        let reads = |fd: RawFd, inherits| {
            doing(&format!("{} {fd:#x} 0x0 0x0 0x0 0x0", libc::SYS_read), "cat", inherits)
        };
        let (pipe, pair) = (std::io::pipe().unwrap(), UnixStream::pair().unwrap());
        assert_eq!(reads(pipe.0.as_raw_fd(), false), Some(Doing::AwaitsTheRun));
        let pid = std::process::id();
        let own = Sleeper { pid, thread: pid, program: "", is_inherited: &|_| false };
        assert_ne!(own.is_of_a_pair(pair.0.as_raw_fd() as u64), Some(false));
        assert_eq!([pipe.0.as_raw_fd(), pair.0.as_raw_fd()].map(|fd| reads(fd, true)), [None; 2]);
        assert_eq!(reads(TcpListener::bind("127.0.0.1:0").unwrap().as_raw_fd(), false), None);
    }
}
