//! `evloop fmt`: reads files, and writes them back in the one style.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::{Path, PathBuf};

use clap::Args;

use super::files::el_files;
use super::limits::SourceLimit;
use super::{REFUSED, streams};
use crate::el::format::format;
use crate::source::Sources;
use crate::source::diagnostic::harmless;
use crate::source::error::Error;
use crate::source::script::{Script, extension_of};

/// The exit code of `--check` when a file would change.
const UNFORMATTED: i32 = 1;

#[derive(Args)]
pub(super) struct Options {
    /// Files, folders to search for .el files, or - for standard input
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Write nothing, name the files that would change, and exit with 1 if there are any
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    limit: SourceLimit,
}

pub(super) fn run(options: &Options) -> Result<i32, Error> {
    let mut worst = 0;
    let mut report = |result: Result<i32, Error>| {
        worst = worst.max(result.inspect_err(streams::complain).unwrap_or(REFUSED));
    };
    for path in &options.paths {
        if path == Path::new("-") {
            report(format_stdin(options));
            continue;
        }
        match el_files(std::slice::from_ref(path)) {
            Ok(files) => files.iter().for_each(|file| report(format_file(file, options))),
            Err(error) => report(Err(error)),
        }
    }
    Ok(worst)
}

fn format_stdin(options: &Options) -> Result<i32, Error> {
    let name = "<stdin>";
    let original = read(name, Ok(streams::stdin()), options)?;
    let formatted = format_bytes(name, &original, options)?;
    if options.check {
        return Ok(if formatted == original { 0 } else { name_unformatted(name) });
    }
    let mut stdout = streams::stdout();
    match stdout.write_all(&formatted).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::cannot("write to standard output", &error))
        }
        _ => Ok(0),
    }
}

fn format_file(path: &Path, options: &Options) -> Result<i32, Error> {
    let name = path.display().to_string();
    // A short JavaScript program may well parse as `.el`.
    if matches!(&*extension_of(&name), "js" | "cjs" | "mjs" | "jsx" | "ts" | "cts" | "mts" | "tsx") {
        return Err(Error::plain(format!("`fmt` takes .el programs, and {name} is JavaScript")));
    }
    let original = read(&name, File::open(path), options)?;
    let formatted = format_bytes(&name, &original, options)?;
    if formatted == original {
        return Ok(0);
    }
    if options.check {
        return Ok(name_unformatted(&name));
    }
    replace(path, &formatted).map(|()| 0).map_err(|error| Error::cannot(&format!("write {name}"), &error))
}

fn name_unformatted(name: &str) -> i32 {
    streams::print(&format!("{}\n", harmless(name)));
    UNFORMATTED
}

/// Takes one byte more than the limit, so that a text above it is refused and not cut short.
fn read(name: &str, source: io::Result<impl Read>, options: &Options) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    source
        .and_then(|source| source.take(options.limit.bytes() as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| Error::cannot(&format!("read {name}"), &error))?;
    Ok(bytes)
}

/// The result has the encoding and the byte order mark of the original.
fn format_bytes(name: &str, original: &[u8], options: &Options) -> Result<Vec<u8>, Error> {
    let Script { text, .. } = Script::read(name, Ok(original), options.limit.bytes())?;
    let formatted = format(&text).map_err(|diagnostics| {
        let mut sources = Sources::default();
        sources.add(name, &text);
        Error::in_source(diagnostics, sources)
    })?;
    let marked = format!("\u{feff}{formatted}");
    Ok(match original {
        [0xFF, 0xFE, ..] => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        [0xFE, 0xFF, ..] => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        [0xEF, 0xBB, 0xBF, ..] => marked.into_bytes(),
        _ => formatted.into_bytes(),
    })
}

/// Renames a complete copy over the file, so that a full disk or a signal leaves the old text in place.
fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let target = fs::canonicalize(path)?;
    // A rename alone would also replace a file that is read-only.
    let original = OpenOptions::new().write(true).open(&target)?.metadata()?;
    let mut copy = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(&target))?;
    copy.as_file_mut().write_all(contents)?;
    // Only root may give a file away, but any member may keep its group.
    _ = fchown(&copy, Some(original.uid()), Some(original.gid()))
        .or_else(|_| fchown(&copy, None, Some(original.gid())));
    copy.as_file().set_permissions(original.permissions())?;
    copy.as_file().sync_data()?;
    copy.persist(&target)?;
    Ok(())
}
