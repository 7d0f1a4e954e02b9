//! The numbers of Linux that this library uses, on the two processors that it knows.

use core::ffi::c_int;

const fn pick(x86_64: usize, aarch64: usize) -> usize {
    if cfg!(target_arch = "x86_64") { x86_64 } else { aarch64 }
}

pub const SYS_CLOCK_GETTIME: usize = pick(228, 113);
pub const SYS_CLOSE: usize = pick(3, 57);
pub const SYS_CONNECT: usize = pick(42, 203);
pub const SYS_COPY_FILE_RANGE: usize = pick(326, 285);
pub const SYS_EPOLL_CTL: usize = pick(233, 21);
pub const SYS_EPOLL_PWAIT: usize = pick(281, 22);
pub const SYS_EXIT_GROUP: usize = pick(231, 94);
pub const SYS_FCNTL: usize = pick(72, 25);
pub const SYS_FUTEX: usize = pick(202, 98);
pub const SYS_GETPEERNAME: usize = pick(52, 205);
pub const SYS_GETPID: usize = pick(39, 172);
pub const SYS_GETPPID: usize = pick(110, 173);
pub const SYS_GETSOCKNAME: usize = pick(51, 204);
pub const SYS_GETSOCKOPT: usize = pick(55, 209);
pub const SYS_GETTID: usize = pick(186, 178);
pub const SYS_IOCTL: usize = pick(16, 29);
pub const SYS_IO_URING_SETUP: usize = 425;
pub const SYS_MMAP: usize = pick(9, 222);
pub const SYS_MUNMAP: usize = pick(11, 215);
pub const SYS_NEWFSTATAT: usize = pick(262, 79);
pub const SYS_OPENAT: usize = pick(257, 56);
pub const SYS_PPOLL: usize = pick(271, 73);
pub const SYS_PWRITEV: usize = pick(296, 70);
pub const SYS_READ: usize = pick(0, 63);
pub const SYS_SCHED_YIELD: usize = pick(24, 124);
pub const SYS_SENDMSG: usize = pick(46, 211);
pub const SYS_SETITIMER: usize = pick(38, 103);
pub const SYS_SETSOCKOPT: usize = pick(54, 208);
pub const SYS_SOCKET: usize = pick(41, 198);
pub const SYS_STATX: usize = pick(332, 291);
pub const SYS_UTIMENSAT: usize = pick(280, 88);
pub const SYS_WAIT4: usize = pick(61, 260);
#[cfg(preloaded)]
pub const SYS_WRITE: usize = pick(1, 64);

/// Where a `stat` has its mode and its three times, in words, and a `statx` its four.
pub const WORD_OF_MODE: usize = pick(3, 2);
pub const WORD_OF_STAT_TIMES: usize = 9;
pub const WORD_OF_STATX_TIMES: usize = 8;
pub const S_IFMT: u32 = 0o170_000;
pub const S_IFIFO: u32 = 0o010_000;
pub const S_IFCHR: u32 = 0o020_000;
pub const S_IFREG: u32 = 0o100_000;
pub const S_IFSOCK: u32 = 0o140_000;

pub const CLOCK_REALTIME: c_int = 0;
pub const CLOCK_MONOTONIC: c_int = 1;
pub const CLOCK_REALTIME_COARSE: c_int = 5;
pub const CLOCK_MONOTONIC_COARSE: c_int = 6;
pub const TIMER_ABSTIME: c_int = 1;

pub const EINTR: c_int = 4;
pub const EAGAIN: c_int = 11;
pub const ENOSYS: c_int = 38;
pub const ETIMEDOUT: c_int = 110;
pub const EINPROGRESS: c_int = 115;

pub const EPOLL_CTL_ADD: c_int = 1;
pub const EPOLL_CTL_DEL: c_int = 2;
pub const EPOLLIN: u32 = 1;
pub const EPOLLERR: u32 = 8;
pub const EPOLLHUP: u32 = 0x10;

pub const FUTEX_WAIT: usize = 0;
pub const FUTEX_WAKE: usize = 1;
pub const FUTEX_WAIT_BITSET: usize = 9;
pub const FUTEX_COMMAND: usize = 0x7F;
pub const FUTEX_PRIVATE: usize = 0x80;

pub const AT_FDCWD: usize = -100_isize as usize;
pub const AT_EMPTY_PATH: usize = 0x1000;
pub const O_RDONLY: usize = 0;
pub const O_RDWR: usize = 2;
pub const O_CLOEXEC: usize = 0o2_000_000;

pub const PROT_READ_AND_WRITE: usize = 3;
pub const MAP_SHARED: usize = 1;
pub const MAP_PRIVATE_ANONYMOUS: usize = 0x22;

pub const AF_UNIX: u16 = 1;
pub const AF_INET: u16 = 2;
pub const AF_INET6: u16 = 10;
