//! Failed system calls, with Node's codes and wording.

use std::io;
use std::net::SocketAddr;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct SystemError {
    pub code: &'static str,
    pub message: String,
    /// `None` for an error of Node's own.
    pub cause: Option<Box<FailedCall>>,
}

/// What Node puts on the error beside its code.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct FailedCall {
    pub syscall: String,
    pub path: Option<String>,
    pub dest: Option<String>,
    pub address: Option<SocketAddr>,
}

macro_rules! errors {
    ($($code:ident $text:literal,)*) => { &[$((libc::$code, stringify!($code), $text),)*] };
}

const ERRORS: &[(i32, &str, &str)] = errors! {
    EACCES "permission denied",
    EADDRINUSE "address already in use",
    EADDRNOTAVAIL "address not available",
    EAFNOSUPPORT "address family not supported",
    EAGAIN "resource temporarily unavailable",
    EBADF "bad file descriptor",
    EBUSY "resource busy or locked",
    ECONNABORTED "software caused connection abort",
    ECONNREFUSED "connection refused",
    ECONNRESET "connection reset by peer",
    ECANCELED "operation canceled",
    EDQUOT "disk quota exceeded",
    EEXIST "file already exists",
    EFBIG "file too large",
    EHOSTUNREACH "host is unreachable",
    EINTR "interrupted system call",
    EINVAL "invalid argument",
    EIO "i/o error",
    EISDIR "illegal operation on a directory",
    ELOOP "too many symbolic links encountered",
    EMFILE "too many open files",
    ENAMETOOLONG "name too long",
    ENETUNREACH "network is unreachable",
    ENFILE "file table overflow",
    ENOBUFS "no buffer space available",
    ENODEV "no such device",
    ENOENT "no such file or directory",
    ENOMEM "not enough memory",
    ENOSPC "no space left on device",
    ENOTCONN "socket is not connected",
    ENOTDIR "not a directory",
    ENOTEMPTY "directory not empty",
    ENOTSUP "operation not supported",
    ENXIO "no such device or address",
    EPERM "operation not permitted",
    EPIPE "broken pipe",
    EROFS "read-only file system",
    ESPIPE "invalid seek",
    ETIMEDOUT "connection timed out",
    ETXTBSY "text file is busy",
    EXDEV "cross-device link not permitted",
};

fn code_and_text(error: &io::Error) -> (&'static str, &'static str) {
    let fallback = if error.kind() == io::ErrorKind::OutOfMemory { libc::ENOMEM } else { libc::EINVAL };
    let number = error.raw_os_error().unwrap_or(fallback);
    let known = ERRORS.iter().find(|entry| entry.0 == number);
    known.map_or(("UNKNOWN", "unknown error"), |&(_, code, text)| (code, text))
}

impl SystemError {
    pub fn new(error: &io::Error, call: &str) -> Self {
        Self::on_files(error, call, None, None)
    }

    pub fn on_files(error: &io::Error, call: &str, path: Option<&str>, dest: Option<&str>) -> Self {
        let (code, text) = code_and_text(error);
        let [from, to] = [(" ", path), (" -> ", dest)]
            .map(|(lead, path)| path.map(|path| format!("{lead}'{path}'")).unwrap_or_default());
        let [path, dest] = [path, dest].map(|path| path.map(str::to_owned));
        let cause = FailedCall { syscall: call.to_owned(), path, dest, address: None };
        Self { code, message: format!("{code}: {text}, {call}{from}{to}"), cause: Some(Box::new(cause)) }
    }

    /// `address` is there for a connection that could not be made.
    pub fn on_socket(error: &io::Error, call: &str, address: Option<SocketAddr>) -> Self {
        let (code, text) = code_and_text(error);
        let message = match address.map(|address| (address.ip(), address.port())) {
            None => format!("{call} {code}"),
            Some((ip, 0)) if call == "listen" => format!("{call} {code}: {text} {ip}"),
            Some((ip, port)) if call == "listen" => format!("{call} {code}: {text} {ip}:{port}"),
            Some((ip, 0)) => format!("{call} {code} {ip}"),
            Some((ip, port)) => format!("{call} {code} {ip}:{port}"),
        };
        let cause = FailedCall { syscall: call.to_owned(), address, ..FailedCall::default() };
        Self { code, message, cause: Some(Box::new(cause)) }
    }

    pub fn number(&self) -> Option<i32> {
        ERRORS.iter().find(|entry| entry.1 == self.code).map(|entry| entry.0)
    }

    /// One of Node's own, not the system's.
    pub fn of_node(code: &'static str, message: &str) -> Self {
        Self { code, message: message.into(), cause: None }
    }

    pub fn file_too_large(size: usize, limit: usize) -> Self {
        let message =
            format!("File size ({size}) is greater than the limit of {} MiB", limit.div_ceil(1 << 20));
        Self { code: "ERR_FS_FILE_TOO_LARGE", message, cause: None }
    }
}
