//! Files that stay open from one request to the next, as those of streams do.
//!
//! A request borrows its file for the round trip, so no host needs a table that its threads share.

use std::collections::BTreeMap;
use std::io;

use super::{FileAction, FileSystem, Reply, Request, SystemError, failed, failed_on};

/// By descriptor.
#[derive(Debug, Clone, Hash)]
pub(crate) struct OpenFiles<F>(BTreeMap<u32, F>);

impl<F> OpenFiles<F> {
    pub fn new() -> Self {
        Self(BTreeMap::new())
    }

    pub fn lend(&mut self, request: &mut Request<F>) {
        request.file = request.call.descriptor().and_then(|descriptor| self.0.remove(&descriptor));
    }

    pub(super) fn take_back(&mut self, request: &mut Request<F>) {
        if let Some((descriptor, file)) = request.call.descriptor().zip(request.file.take()) {
            self.0.insert(descriptor, file);
        }
    }
}

pub(super) fn act<F>(
    files: &mut impl FileSystem<File = F>,
    file: &mut Option<F>,
    path: &str,
    action: &FileAction,
) -> Result<Reply, SystemError> {
    match action {
        FileAction::Open(purpose) => {
            *file = Some(files.open(path, *purpose).map_err(failed_on("open", path))?)
        }
        FileAction::Read { length, position } => {
            return read(files, file, *length, *position).map(Reply::Data).map_err(failed("read"));
        }
        FileAction::Write { data, position } => {
            write(files, file, data, *position).map_err(failed("write"))?
        }
        FileAction::Close => *file = None,
    }
    Ok(Reply::Done)
}

fn moved_to<'a, F>(
    files: &mut impl FileSystem<File = F>,
    file: &'a mut Option<F>,
    position: Option<u64>,
) -> io::Result<&'a mut F> {
    let file = file.as_mut().ok_or_else(|| io::Error::from_raw_os_error(libc::EBADF))?;
    position.map_or(Ok(()), |position| files.seek(file, position))?;
    Ok(file)
}

fn read<F>(
    files: &mut impl FileSystem<File = F>,
    file: &mut Option<F>,
    length: usize,
    position: Option<u64>,
) -> io::Result<Vec<u8>> {
    let (file, mut data) = (moved_to(files, file, position)?, vec![0; length]);
    let count = files.read(file, &mut data)?;
    data.truncate(count);
    Ok(data)
}

/// libuv writes all of it within the one trip.
fn write<F>(
    files: &mut impl FileSystem<File = F>,
    file: &mut Option<F>,
    mut data: &[u8],
    position: Option<u64>,
) -> io::Result<()> {
    let file = moved_to(files, file, position)?;
    while !data.is_empty() {
        match files.write(file, data)? {
            0 => return Err(io::Error::from_raw_os_error(libc::EIO)),
            count => data = &data[count..],
        }
    }
    Ok(())
}
