//! The names that every program starts with: built-in functions and events.

macro_rules! builtins {
    ($($variant:ident $name:literal $least:literal..=$most:literal,)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub(crate) enum Builtin { $($variant,)* }

        impl Builtin {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// How many arguments a direct call may pass.
            pub fn arity(self) -> std::ops::RangeInclusive<usize> {
                match self { $(Self::$variant => $least..=$most,)* }
            }
        }
    };
}

builtins! {
    Len "len" 1..=1,
    Push "push" 2..=2,
    Pop "pop" 1..=1,
    Shift "shift" 1..=1,
    Slice "slice" 2..=3,
    Join "join" 2..=2,
    Split "split" 2..=2,
    Keys "keys" 1..=1,
    Str "str" 1..=1,
    Num "num" 1..=1,
    Floor "floor" 1..=1,
    Abs "abs" 1..=1,
    Sqrt "sqrt" 1..=1,
    Min "min" 2..=2,
    Max "max" 2..=2,
    Random "random" 0..=0,
    Now "now" 0..=0,
    Error "error" 1..=1,
    Exit "exit" 0..=1,
    ExitCode "exitCode" 1..=1,
    Resolve "resolve" 0..=1,
    Reject "reject" 0..=1,
    Deferred "deferred" 0..=0,
    All "all" 1..=1,
    Race "race" 1..=1,
    Any "any" 1..=1,
    AllSettled "allSettled" 1..=1,
    Sleep "sleep" 1..=1,
    NextImmediate "nextImmediate" 0..=0,
    ReadFile "readFile" 1..=1,
    End "end" 1..=1,
    Destroy "destroy" 1..=1,
    Close "close" 1..=1,
    Pause "pause" 1..=1,
    Resume "resume" 1..=1,
}

impl Builtin {
    /// The list has those that only compute first.
    pub fn needs_the_loop(self) -> bool {
        self as u8 > Self::Error as u8
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|builtin| builtin.name() == name)
    }
}

macro_rules! events {
    ($(#[$doc:meta])* $kind:ident { $($variant:ident $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub(crate) enum $kind { $($variant,)* }

        impl $kind {
            pub const ALL: [Self; [$($name,)*].len()] = [$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            pub fn named(name: &str) -> Option<Self> {
                Self::ALL.into_iter().find(|event| event.name() == name)
            }
        }
    };
}

events! {
    /// What `on NAME { }` can listen for. The names are Node's.
    ProcessEvent {
        BeforeExit "beforeExit",
        Exit "exit",
        UncaughtException "uncaughtException",
        UnhandledRejection "unhandledRejection",
        RejectionHandled "rejectionHandled",
        Warning "warning",
    }
}

events! {
    /// What `on socket.NAME { }` and `on server.NAME { }` can listen for.
    StreamEvent {
        Listening "listening",
        Connection "connection",
        Connect "connect",
        Data "data",
        Drain "drain",
        End "end",
        Finish "finish",
        Error "error",
        Close "close",
    }
}

impl StreamEvent {
    /// Whether a server has it, and whether a socket has it.
    pub fn owners(self) -> (bool, bool) {
        match self {
            Self::Listening | Self::Connection => (true, false),
            Self::Error | Self::Close => (true, true),
            _ => (false, true),
        }
    }
}
