//! Starting a program. Whatever environment it is given, it gets the library, unless it could not load that.
//!
//! These hooks run between `fork` or `vfork` and `exec`, so they use no heap and no lock.

use core::ffi::{CStr, c_char, c_int};
use core::fmt::{self, Write};
use core::sync::atomic::Ordering::SeqCst;

use super::{this_thread, with_loop};
use crate::protocol::{PARENT_VARIABLE, is_of_a_run, libraries_in};
use crate::run::{self, Parent};
use crate::sys::{self, entries, environ, real, value_of};
use crate::{files, process};

type Environment = *const *const c_char;

/// Before a program may be started or woken.
fn disturb() {
    if let Some(process) = process::steered() {
        files::prepare(process.memory);
        process::note_disturbance();
    }
}

fn name_the_child() {
    let parent = with_loop(|own| Parent { pid: own.process.pid, name_of_child: own.name_descendant(true) });
    this_thread().filter(|_| parent.is_some()).inspect(|thread| thread.spawn.set(parent));
    disturb();
}

/// Entries of an environment, one after another.
struct Text<'a>(&'a mut [u8], usize);

impl Text<'_> {
    fn push(&mut self, bytes: &[u8]) {
        self.0[self.1..][..bytes.len()].copy_from_slice(bytes);
        self.1 += bytes.len();
    }

    fn end(&self) -> usize {
        self.0[self.1..].as_ptr().expose_provenance()
    }
}

impl Write for Text<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push(text.as_bytes());
        Ok(())
    }
}

/// Calls `start` with `theirs`, or with a copy that has the right variables.
unsafe fn with_variables<T>(theirs: Environment, start: impl FnOnce(Environment) -> T) -> T {
    let Some(run) = run::current() else { return start(theirs) };
    let (ours, value) =
        (run.library.to_bytes(), |name| entries(theirs).find_map(|entry| value_of(entry, name)));
    let (preload, joins) = (value("LD_PRELOAD").unwrap_or_default(), run.can_be_joined());
    let others = libraries_in(preload).filter(|&library| library != ours);
    let libraries = joins.then_some(ours).into_iter().chain(others.clone());
    let parent = this_thread().and_then(|thread| thread.spawn.take()).or(run.parent).filter(|_| joins);
    let is_right = libraries.clone().eq(libraries_in(preload))
        && value(PARENT_VARIABLE).and_then(Parent::parse) == parent;
    // Another evloop within this run has a run of its own.
    if is_right || others.clone().any(is_of_a_run) {
        return start(theirs);
    }
    let kept = entries(theirs)
        .filter(|entry| value_of(entry, "LD_PRELOAD").or(value_of(entry, PARENT_VARIABLE)).is_none());
    let count = kept.clone().count() + 3;
    sys::with_scratch(count + (preload.len() + ours.len() + 128) / 8, |words| {
        let Some((list, words)) = words.map(|words| words.split_at_mut(count)) else { return start(theirs) };
        let mut text = Text(words.align_to_mut().1, 0);
        let first = libraries.clone().next().map(|_| text.end());
        for (index, library) in libraries.enumerate() {
            text.push(if index == 0 { b"LD_PRELOAD=" } else { b":" });
            text.push(library);
        }
        text.push(b"\0");
        let second = parent.map(|_| text.end());
        parent.map(|Parent { pid, name_of_child }| write!(text, "{PARENT_VARIABLE}={pid}:{name_of_child}"));
        let all = kept.map(|entry| CStr::as_ptr(entry).expose_provenance()).chain(first).chain(second);
        list.iter_mut().zip(all).for_each(|(slot, entry)| *slot = entry);
        start(list.as_ptr().cast())
    })
}

hook! {
    fn fork() -> c_int, |real| {
        name_the_child();
        let pid = real();
        if pid == 0 {
            // It has none of the threads, and may have any of their locks.
            process::set_steered(false);
            run::current().inspect(|run| run.unmark_process());
            run::current().inspect(|run| run.memory.alarm_of(sys::process_id()).store(false, SeqCst));
        } else {
            this_thread().inspect(|thread| thread.spawn.set(None));
        }
        pid
    }
}

unsafe fn exec(theirs: Environment, start: impl FnOnce(Environment) -> c_int) -> c_int {
    // A child of `vfork` still has its parent's memory.
    let Some(process) = process::steered().filter(|process| process.pid == sys::process_id()) else {
        return with_variables(theirs, start);
    };
    name_the_child();
    process.memory.mark_thread(process.pid, 0, false);
    let result = with_variables(theirs, start);
    process.memory.mark_thread(process.pid, process.pid, false);
    result
}

hook!(fn execve(path: usize, words: usize, theirs: Environment) -> c_int, |real| exec(theirs, |ours| real(path, words, ours)));
hook!(fn execvpe(file: usize, words: usize, theirs: Environment) -> c_int, |real| exec(theirs, |ours| real(file, words, ours)));
hook!(fn fexecve(fd: c_int, words: usize, theirs: Environment) -> c_int, |real| exec(theirs, |ours| real(fd, words, ours)));

#[unsafe(no_mangle)]
unsafe extern "C" fn execv(path: usize, words: usize) -> c_int {
    exec(environ, |ours| real!(execve: fn(usize, usize, Environment) -> c_int)(path, words, ours))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn execvp(file: usize, words: usize) -> c_int {
    exec(environ, |ours| real!(execvpe: fn(usize, usize, Environment) -> c_int)(file, words, ours))
}

hook! {
    fn posix_spawn(pid: usize, file: usize, actions: usize, options: usize, words: usize, theirs: Environment) -> c_int, |real| {
        name_the_child();
        with_variables(theirs, |ours| real(pid, file, actions, options, words, ours))
    }
}

hook! {
    fn posix_spawnp(pid: usize, file: usize, actions: usize, options: usize, words: usize, theirs: Environment) -> c_int, |real| {
        name_the_child();
        with_variables(theirs, |ours| real(pid, file, actions, options, words, ours))
    }
}

/// The C library starts their shell past every hook, with this process's own environment.
fn before_a_shell() {
    disturb();
    if run::current().is_some_and(|run| !run.can_be_joined()) {
        run::hide_from_the_environment();
    }
}

hook! {
    fn system(command: usize) -> c_int, |real| {
        before_a_shell();
        super::blocking(|| real(command))
    }
}

hook! {
    fn popen(command: usize, mode: usize) -> usize, |real| {
        before_a_shell();
        real(command, mode)
    }
}

hook! {
    fn kill(pid: c_int, signal: c_int) -> c_int, |real| {
        disturb();
        real(pid, signal)
    }
}
