//! The names that every program starts with: built-in functions and events.

macro_rules! builtins {
    ($($variant:ident $name:literal $least:literal..=$most:literal,)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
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
    Ceil "ceil" 1..=1,
    Round "round" 1..=2,
    Trunc "trunc" 1..=1,
    Pow "pow" 2..=2,
    Exp "exp" 1..=1,
    Ln "ln" 1..=1,
    Log2 "log2" 1..=1,
    Log10 "log10" 1..=1,
    Fixed "fixed" 2..=2,
    Range "range" 1..=3,
    Concat "concat" 2..=2,
    Reverse "reverse" 1..=1,
    Insert "insert" 3..=3,
    RemoveAt "removeAt" 2..=2,
    Sum "sum" 1..=1,
    IndexOf "indexOf" 2..=3,
    Includes "includes" 2..=2,
    Map "map" 2..=2,
    Filter "filter" 2..=2,
    Reduce "reduce" 3..=3,
    Find "find" 2..=2,
    FindIndex "findIndex" 2..=2,
    SomeItem "some" 2..=2,
    Every "every" 2..=2,
    Sort "sort" 1..=2,
    SortBy "sortBy" 2..=2,
    Trim "trim" 1..=1,
    Upper "upper" 1..=1,
    Lower "lower" 1..=1,
    StartsWith "startsWith" 2..=2,
    EndsWith "endsWith" 2..=2,
    Replace "replace" 3..=3,
    Repeat "repeat" 2..=2,
    PadStart "padStart" 2..=3,
    PadEnd "padEnd" 2..=3,
    Values "values" 1..=1,
    Entries "entries" 1..=1,
    Has "has" 2..=2,
    Delete "delete" 2..=2,
    TypeOf "typeOf" 1..=1,
    ToJson "toJson" 1..=2,
    NewMap "newMap" 0..=1,
    ToChunk "toChunk" 1..=1,
    Args "args" 0..=0,
    Env "env" 1..=1,
    LogError "logError" 0..=255,
    WriteStdout "writeStdout" 1..=1,
    WriteStderr "writeStderr" 1..=1,
    Assert "assert" 1..=2,
    AssertEqual "assertEqual" 2..=3,
    StackOf "stackOf" 1..=1,
    ParseJson "parseJson" 1..=1,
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
    WriteFile "writeFile" 2..=2,
    AppendFile "appendFile" 2..=2,
    StatFile "statFile" 1..=1,
    RemoveFile "removeFile" 1..=1,
    ListFolder "listFolder" 1..=1,
    ReadLine "readLine" 0..=0,
    RunWork "runWork" 1..=255,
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

    /// Whether a call is of no use unless its value is used.
    pub fn only_computes(self) -> bool {
        use Builtin::*;
        let changes =
            matches!(self, Push | Pop | Shift | Reverse | Insert | RemoveAt | Delete | Sort | SortBy);
        let prints = matches!(self, LogError | WriteStdout | WriteStderr);
        // These may be called for what they throw.
        let checks = matches!(self, ToJson | ParseJson | Assert | AssertEqual);
        !(self.needs_the_loop() || self.calls_back() || changes || prints || checks)
    }

    /// Whether it calls a function that it is given. Such a one is compiled to a loop around that call.
    pub fn calls_back(self) -> bool {
        use Builtin::*;
        matches!(self, Map | Filter | Reduce | Find | FindIndex | SomeItem | Every | Sort | SortBy)
    }

    /// Whether a later declaration in a piped program takes its name, as it does a name that is unknown.
    pub fn gives_way(self) -> bool {
        let is_within = |first: Self, last: Self| (first as u8..=last as u8).contains(&(self as u8));
        is_within(Self::Ceil, Self::ParseJson) || is_within(Self::WriteFile, Self::RunWork)
    }

    pub fn gives_a_promise(self) -> bool {
        use Builtin::*;
        matches!(self, Resolve | Reject | All | Race | Any | AllSettled | Sleep | NextImmediate)
            || matches!(self, ReadFile | WriteFile | AppendFile | StatFile | RemoveFile | ListFolder)
            || matches!(self, ReadLine | RunWork)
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
    ProcessEventName {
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
    StreamEventName {
        Listening "listening",
        Connection "connection",
        Connect "connect",
        Data "data",
        Text "text",
        Line "line",
        Drain "drain",
        End "end",
        Finish "finish",
        Error "error",
        Close "close",
    }
}

impl StreamEventName {
    /// Whether a server has it, and whether a socket has it.
    pub fn owners(self) -> (bool, bool) {
        match self {
            Self::Listening | Self::Connection => (true, false),
            Self::Error | Self::Close => (true, true),
            _ => (false, true),
        }
    }
}
