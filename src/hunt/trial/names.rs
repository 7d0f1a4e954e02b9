//! The user's words for Node's resources.

use super::notes::Call;
use crate::trace;

impl Call {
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

    pub fn only_reads(&self) -> bool {
        let name = self.name().to_lowercase();
        ["read", "stat", "access", "exists", "realpath"].iter().any(|word| name.contains(word))
    }

    pub fn is_pipe_of_a_child(&self) -> bool {
        self.class == "PIPEWRAP" && self.what.as_ref().is_some_and(|what| what.starts_with("child_process"))
    }

    pub fn is_worker(&self) -> bool {
        self.class == "WORKER"
    }

    pub fn is_interval(&self) -> bool {
        self.class == "Timeout" && self.what.as_ref().is_some_and(|what| what.ends_with("setInterval"))
    }

    /// As in "fs.readFile".
    pub fn name(&self) -> String {
        match (&*self.class, &self.what) {
            ("Timeout", _) if self.is_interval() => "setInterval".to_owned(),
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
        match &*self.class {
            "Timeout" if self.is_interval() => "the interval",
            "Timeout" => "the timeout",
            "Immediate" => "the immediate",
            "PROCESSWRAP" => "the child's exit",
            "SIGNALWRAP" => "the signal",
            "FSEVENTWRAP" | "STATWATCHER" => "the change of a watched file",
            "MESSAGEPORT" => "a message",
            "WORKER" => "the worker's exit",
            "PIPEWRAP" => "an event of the pipe",
            "TCPSERVERWRAP" | "PIPESERVERWRAP" => "a new connection",
            "TCPCONNECTWRAP" | "PIPECONNECTWRAP" => "the `connect` event",
            "TCPWRAP" | "TLSWRAP" | "WRITEWRAP" | "SHUTDOWNWRAP" | "UDPWRAP" => "an event of the socket",
            "HTTPINCOMINGMESSAGE" => "the server's request",
            "HTTPCLIENTREQUEST" => "the response",
            _ => return format!("{}'s callback", self.name().rsplit('.').next().unwrap_or_default()),
        }
        .to_owned()
    }
}
