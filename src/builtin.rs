//! The names that every program starts with: built-in functions and process events.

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
}

impl Builtin {
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|builtin| builtin.name() == name)
    }
}

/// What `on NAME { }` can listen for. The names are Node's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ProcessEvent {
    BeforeExit,
    Exit,
    UncaughtException,
    UnhandledRejection,
    RejectionHandled,
    Warning,
}

impl ProcessEvent {
    pub const ALL: [Self; 6] = [
        Self::BeforeExit,
        Self::Exit,
        Self::UncaughtException,
        Self::UnhandledRejection,
        Self::RejectionHandled,
        Self::Warning,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::BeforeExit => "beforeExit",
            Self::Exit => "exit",
            Self::UncaughtException => "uncaughtException",
            Self::UnhandledRejection => "unhandledRejection",
            Self::RejectionHandled => "rejectionHandled",
            Self::Warning => "warning",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|event| event.name() == name)
    }
}
