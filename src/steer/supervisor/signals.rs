//! Passes signals on to the command, and collects the processes that have ended.

use std::io;
use std::ops::ControlFlow;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use rustix::process::{Signal, WaitOptions, wait};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use signal_hook::iterator::backend::SignalDelivery;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

use crate::steer::platform::processes;

/// `npx` and other wrappers pass on a signal that the terminal has already given to the whole group.
const LONGEST_ECHO: Duration = Duration::from_secs(1);

pub(super) struct Signals {
    delivery: SignalDelivery<UnixStream, WithRawSiginfo>,
    /// A signal is for evloop itself, and ends the run.
    ends_the_run: bool,
    pub has_ended_the_run: bool,
    from_the_terminal: Option<(i32, Instant)>,
}

impl Signals {
    pub fn take_over(ends_the_run: bool) -> io::Result<Self> {
        let (read, write) = UnixStream::pair()?;
        let numbers = [SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2];
        let delivery = SignalDelivery::with_pipe(read, write, WithRawSiginfo, numbers)?;
        Ok(Self { delivery, ends_the_run, has_ended_the_run: false, from_the_terminal: None })
    }

    pub fn descriptor(&self) -> BorrowedFd<'_> {
        self.delivery.get_read().as_fd()
    }

    /// Breaks with the status of the command once it has ended, or with none if a signal ends the run.
    pub fn take(&mut self, command: u32) -> ControlFlow<Option<ExitStatus>> {
        for signal in self.delivery.pending().filter(|signal| signal.si_signo != SIGCHLD) {
            let is_echo =
                |(number, time): (i32, Instant)| number == signal.si_signo && time.elapsed() < LONGEST_ECHO;
            if self.ends_the_run {
                self.has_ended_the_run = true;
                return ControlFlow::Break(None);
            } else if signal.si_code == libc::SI_KERNEL {
                // It has reached the command too, since that is in the same group.
                self.from_the_terminal = Some((signal.si_signo, Instant::now()));
            } else if !self.from_the_terminal.is_some_and(is_echo) {
                _ = Signal::from_named_raw(signal.si_signo).map(|signal| processes::signal(command, signal));
            }
        }
        let mut status = ControlFlow::Continue(());
        while let Ok(Some((pid, ended))) = wait(WaitOptions::NOHANG) {
            if pid.as_raw_pid() as u32 == command {
                status = ControlFlow::Break(Some(ExitStatus::from_raw(ended.as_raw())));
            }
        }
        status
    }
}
