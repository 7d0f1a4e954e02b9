//! Starting a child. Whatever environment the program gives it, it gets the library and its own name.

use std::cell::Cell;
use std::ffi::{CStr, CString, c_char, c_int};

use super::with_loop;
use crate::process;
use crate::protocol::VARIABLE;

type Environment = *const *const c_char;

unsafe extern "C" {
    static mut environ: Environment;
}

thread_local! {
    /// For the child that is being started: this process's id, and the child's name.
    static SPAWN: Cell<Option<(u32, u32)>> = const { Cell::new(None) };
}

fn begin_spawn() {
    SPAWN.set(with_loop(|own| (std::process::id(), own.name_descendant(true))));
}

/// Calls `start` with a copy of `theirs` that leads the child to the run.
unsafe fn with_invitation<T>(theirs: Environment, start: impl FnOnce(Environment) -> T) -> T {
    let Some((process, (spawner, name))) = process::joined().zip(SPAWN.take()).filter(|_| !theirs.is_null())
    else {
        return start(theirs);
    };
    let entries = (0..).map(|index| *theirs.add(index)).take_while(|entry| !entry.is_null());
    let value = |entry: *const c_char, name: &str| {
        CStr::from_ptr(entry).to_str().ok()?.strip_prefix(name)?.strip_prefix('=')
    };
    let preload = entries.clone().find_map(|entry| value(entry, "LD_PRELOAD")).unwrap_or_default();
    let own = process
        .variables_for_child(spawner, name, preload)
        .map(|entry| CString::new(entry).unwrap_or_default());
    let kept = entries.filter(|&entry| value(entry, "LD_PRELOAD").or(value(entry, VARIABLE)).is_none());
    let all: Vec<_> = kept.chain(own.iter().map(|entry| entry.as_ptr())).chain([std::ptr::null()]).collect();
    start(all.as_ptr())
}

hook! {
    fn fork() -> c_int, |real| {
        begin_spawn();
        let pid = real();
        if pid == 0 {
            // It has none of the threads, and may have any of their locks.
            process::set_steered(false);
        } else {
            SPAWN.set(None);
            with_loop(|own| u32::try_from(pid).map(|pid| own.add_child(pid)));
        }
        pid
    }
}

hook! {
    fn execvp(file: usize, arguments: usize) -> c_int, |real| {
        let theirs = environ;
        with_invitation(theirs, |ours| {
            environ = ours;
            let result = real(file, arguments);
            environ = theirs;
            result
        })
    }
}

unsafe fn spawn(pid: *mut u32, theirs: Environment, start: impl FnOnce(Environment) -> c_int) -> c_int {
    begin_spawn();
    let error = with_invitation(theirs, start);
    with_loop(|own| pid.as_ref().filter(|_| error == 0).map(|&pid| own.add_child(pid)));
    error
}

hook! {
    fn posix_spawn(pid: *mut u32, file: usize, actions: usize, options: usize, words: usize, theirs: Environment) -> c_int, |real| {
        spawn(pid, theirs, |ours| real(pid, file, actions, options, words, ours))
    }
}

hook! {
    fn posix_spawnp(pid: *mut u32, file: usize, actions: usize, options: usize, words: usize, theirs: Environment) -> c_int, |real| {
        spawn(pid, theirs, |ours| real(pid, file, actions, options, words, ours))
    }
}
