//! The functions that the module imports.

#![allow(unsafe_code)]

use std::io;

use serde::de::DeserializeOwned;

#[link(wasm_import_module = "evloop")]
unsafe extern "C" {
    /// Milliseconds since the epoch, on a clock that never goes back.
    pub(super) safe fn now() -> f64;
    /// Gives the length of the answer, or its complement if the answer is the code of an error.
    fn request(call: &Bytes, path: &Bytes, data: &Bytes, number: usize) -> isize;
    /// Copies the latest answer.
    fn take_answer(into: *mut u8);
}

#[repr(C)]
struct Bytes(*const u8, usize);

pub(super) fn ask(call: &str, path: &[u8], data: &[u8], number: usize) -> io::Result<Vec<u8>> {
    let [call, path, data] = [call.as_bytes(), path, data].map(|bytes| Bytes(bytes.as_ptr(), bytes.len()));
    // SAFETY: the embedder only reads the three slices, and only during the call.
    let length = unsafe { request(&call, &path, &data, number) };
    let mut answer = vec![0; length.max(!length) as usize];
    // SAFETY: the embedder writes as many bytes as it has announced.
    unsafe { take_answer(answer.as_mut_ptr()) };
    if length < 0 { Err(super::errno::named(&answer)) } else { Ok(answer) }
}

/// For the calls that answer in JSON.
pub(super) fn ask_for<T: DeserializeOwned>(call: &str, path: &[u8], number: usize) -> io::Result<T> {
    Ok(serde_json::from_slice(&ask(call, path, &[], number)?)?)
}
