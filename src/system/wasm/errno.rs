//! The error numbers of Linux. Here neither `libc` nor the standard library knows any.

use std::io::{self, ErrorKind};

macro_rules! numbers {
    ($($code:ident $number:literal $text:literal,)*) => {
        pub(crate) mod numbers {
            $(pub(crate) const $code: i32 = $number;)*
        }
        const ALL: &[(&str, i32, &str)] = &[$((stringify!($code), $number, $text),)*];
    };
}

numbers! {
    EPERM 1 "Operation not permitted",
    ENOENT 2 "No such file or directory",
    EINTR 4 "Interrupted system call",
    EIO 5 "Input/output error",
    ENXIO 6 "No such device or address",
    EBADF 9 "Bad file descriptor",
    EAGAIN 11 "Resource temporarily unavailable",
    ENOMEM 12 "Cannot allocate memory",
    EACCES 13 "Permission denied",
    EBUSY 16 "Device or resource busy",
    EEXIST 17 "File exists",
    EXDEV 18 "Invalid cross-device link",
    ENODEV 19 "No such device",
    ENOTDIR 20 "Not a directory",
    EISDIR 21 "Is a directory",
    EINVAL 22 "Invalid argument",
    ENFILE 23 "Too many open files in system",
    EMFILE 24 "Too many open files",
    ETXTBSY 26 "Text file busy",
    EFBIG 27 "File too large",
    ENOSPC 28 "No space left on device",
    ESPIPE 29 "Illegal seek",
    EROFS 30 "Read-only file system",
    EPIPE 32 "Broken pipe",
    ENAMETOOLONG 36 "File name too long",
    ENOSYS 38 "Function not implemented",
    ENOTEMPTY 39 "Directory not empty",
    ELOOP 40 "Too many levels of symbolic links",
    ENOTSUP 95 "Operation not supported",
    EAFNOSUPPORT 97 "Address family not supported by protocol",
    EADDRINUSE 98 "Address already in use",
    EADDRNOTAVAIL 99 "Cannot assign requested address",
    ENETUNREACH 101 "Network is unreachable",
    ECONNABORTED 103 "Software caused connection abort",
    ECONNRESET 104 "Connection reset by peer",
    ENOBUFS 105 "No buffer space available",
    ENOTCONN 107 "Transport endpoint is not connected",
    ETIMEDOUT 110 "Connection timed out",
    ECONNREFUSED 111 "Connection refused",
    EHOSTUNREACH 113 "No route to host",
    EDQUOT 122 "Disk quota exceeded",
    ECANCELED 125 "Operation canceled",
}

pub(super) fn named(code: &[u8]) -> io::Error {
    let known = ALL.iter().find(|entry| entry.0.as_bytes() == code);
    io::Error::from_raw_os_error(known.map_or(numbers::EIO, |entry| entry.1))
}

/// For the kinds that evloop tells apart.
pub(crate) fn kind_of(error: &io::Error) -> ErrorKind {
    match error.raw_os_error() {
        Some(numbers::ENOENT) => ErrorKind::NotFound,
        Some(numbers::EAGAIN) => ErrorKind::WouldBlock,
        Some(numbers::EPIPE) => ErrorKind::BrokenPipe,
        Some(numbers::ECONNABORTED) => ErrorKind::ConnectionAborted,
        _ => error.kind(),
    }
}

/// As an error displays on Linux.
pub(crate) fn describe(error: &io::Error) -> String {
    match ALL.iter().find(|entry| Some(entry.1) == error.raw_os_error()) {
        Some((_, number, text)) => format!("{text} (os error {number})"),
        None => error.to_string(),
    }
}
