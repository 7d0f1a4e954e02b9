//! The flags that set limits. The comments here are the text of `--help`.

use clap::Args;

use crate::limits::{Limits, Size};

/// Places in a source have 32 bits, and decoding UTF-16 can make a text half as long again.
const LARGEST_SOURCE: usize = 2 << 30;
const LEAST_MEMORY: usize = 1 << 20;
const HEADING: &str = "Limits";

#[derive(Args)]
pub(super) struct RunLimits {
    /// Memory for values, calls and queued work, such as 512M or 2G
    #[arg(long, help_heading = HEADING, value_name = "SIZE", value_parser = memory, default_value_t = Size(Limits::default().memory))]
    max_memory: Size,
    /// Calls in progress at once
    #[arg(long, help_heading = HEADING, value_name = "N", value_parser = clap::value_parser!(u32).range(1..), default_value_t = Limits::default().call_depth)]
    max_call_depth: u32,
    /// Steps of a run on simulated time
    #[arg(long, help_heading = HEADING, value_name = "N", value_parser = clap::value_parser!(u64).range(1..), default_value_t = Limits::default().steps)]
    max_steps: u64,
}

impl RunLimits {
    pub fn limits(&self) -> Limits {
        Limits {
            memory: self.max_memory.0,
            call_depth: self.max_call_depth,
            steps: self.max_steps,
            ..Limits::default()
        }
    }
}

/// Apart from the others, since commands that run nothing have it too.
#[derive(Args)]
pub(super) struct SourceLimit {
    /// Size of the program's text
    #[arg(long, help_heading = HEADING, value_name = "SIZE", value_parser = source_size, default_value_t = Size(Limits::default().source_size))]
    max_source_size: Size,
}

impl SourceLimit {
    pub fn bytes(&self) -> usize {
        self.max_source_size.0
    }
}

fn memory(text: &str) -> Result<Size, String> {
    match size(text)? {
        ..LEAST_MEMORY => Err(format!("the least is {}, and a bare number counts bytes", Size(LEAST_MEMORY))),
        bytes => Ok(Size(bytes)),
    }
}

fn source_size(text: &str) -> Result<Size, String> {
    match size(text)? {
        bytes @ ..=LARGEST_SOURCE => Ok(Size(bytes)),
        _ => Err(format!("the most is {}", Size(LARGEST_SOURCE))),
    }
}

fn size(text: &str) -> Result<usize, String> {
    let bytes = parse_size::Config::new().with_binary().parse_size(text).ok();
    bytes.and_then(|bytes| bytes.try_into().ok()).ok_or_else(|| "write a size such as 512M or 2G".to_owned())
}
