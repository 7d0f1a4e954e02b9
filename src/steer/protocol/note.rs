//! What the script in each Node tells the library: which test runs, and where each resource comes from.
//!
//! A note is five words of 32 bits and then any text. `script/notes.js` writes it to [`NOTES`]. Reading that gives a
//! [`Status`].

/// This descriptor is never open.
pub const NOTES: i32 = 0x7fff_fff0;

/// The loop's name; whether the user's code has started it; how many of its turns are over; whether this one has come
/// to its poll, and is still in that; and the seconds and nanoseconds since the start of the run.
pub type Status = [u32; 7];

/// A resource of Node's, named so that nothing outside its test can change the name.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Origin {
    /// The test, the suite or the process that was running.
    pub scope: u32,
    /// The call that made it. It is 0 for a resource of the runner's own, which is never delayed.
    pub site: u32,
    /// How many that call had made before, in this scope.
    pub number: u32,
}

/// The scopes that a runner's adapter has reported are odd, and those that are whole processes even.
pub fn is_of_a_runner(scope: u32) -> bool {
    scope % 2 == 1
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Note {
    /// Only for the log, where its value is 1 in a loop that a test has started.
    Text,
    /// A test starts while no other runs.
    Start,
    /// From now on, code of this scope runs. The value is 1 if other tests are under way too.
    Switch,
    /// The callback of a resource starts. In the log, its value is the scope that runs.
    Run,
    /// A timer has been cleared.
    Cleared,
    /// Nothing but timers has run for so long that the program will not end.
    Endless,
    /// The user's code is about to read the date. The text says where.
    Date,
    // These seven tell of a new resource. A timer's value is its length in milliseconds.
    Timer,
    Immediate,
    Stream,
    Process,
    FileWatch,
    Port,
    Request,
    /// A worker has posted a message.
    Posted,
}

impl Note {
    pub const ALL: [Self; 15] = [
        Self::Text,
        Self::Start,
        Self::Switch,
        Self::Run,
        Self::Cleared,
        Self::Endless,
        Self::Date,
        Self::Timer,
        Self::Immediate,
        Self::Stream,
        Self::Process,
        Self::FileWatch,
        Self::Port,
        Self::Request,
        Self::Posted,
    ];

    /// With its origin, its value and its text.
    pub fn decode(bytes: &[u8]) -> Option<(Self, Origin, u32, &[u8])> {
        let (head, text) = bytes.split_first_chunk::<20>()?;
        let [kind, scope, site, number, value] =
            core::array::from_fn(|index| u32::from_le_bytes(head.as_chunks().0[index]));
        Some((*Self::ALL.get(kind as usize)?, Origin { scope, site, number }, value, text))
    }
}
