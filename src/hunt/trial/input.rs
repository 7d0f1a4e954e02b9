//! Gives each of several runs the same standard input.

use std::io::{self, Read, Write};
use std::os::unix::fs::FileTypeExt;
use std::process::Stdio;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::{fs, thread};

const MOST_BYTES: u64 = 64 << 20;

/// What has come through evloop's own so far, and whether that is all.
type Received = (Mutex<(Vec<u8>, bool)>, Condvar);

#[derive(Clone, Default)]
pub(crate) enum Input {
    #[default]
    Nothing,
    /// evloop's own, which can be opened again.
    File,
    Pipe(Arc<Received>),
}

impl Input {
    /// It does not wait, since a pipe may stay open for ever beside a program that never reads it.
    pub fn inherited() -> Self {
        match fs::metadata("/dev/stdin") {
            Ok(own) if own.is_file() => return Self::File,
            Ok(own) if !own.file_type().is_char_device() => {}
            _ => return Self::Nothing,
        }
        let shared = Arc::<Received>::default();
        let own = Arc::clone(&shared);
        thread::spawn(move || {
            let (mut stdin, mut chunk, mut count) = (io::stdin().take(MOST_BYTES), [0; 1 << 16], 1);
            while count > 0 {
                count = stdin.read(&mut chunk).unwrap_or(0);
                let mut state = own.0.lock().unwrap_or_else(PoisonError::into_inner);
                state.0.extend(&chunk[..count]);
                state.1 = count == 0;
                own.1.notify_all();
            }
        });
        Self::Pipe(shared)
    }

    pub(super) fn open(&self) -> io::Result<Stdio> {
        let shared = match self {
            Self::Nothing => return Ok(Stdio::null()),
            Self::File => return Ok(fs::File::open("/dev/stdin")?.into()),
            Self::Pipe(shared) => Arc::clone(shared),
        };
        let (reader, mut writer) = io::pipe()?;
        thread::spawn(move || {
            let mut given = 0;
            loop {
                let state = shared.0.lock().unwrap_or_else(PoisonError::into_inner);
                let state = shared.1.wait_while(state, |(bytes, is_all)| bytes.len() == given && !*is_all);
                let chunk = state.unwrap_or_else(PoisonError::into_inner).0[given..].to_vec();
                given += chunk.len();
                if chunk.is_empty() || writer.write_all(&chunk).is_err() {
                    return;
                }
            }
        });
        Ok(reader.into())
    }
}
