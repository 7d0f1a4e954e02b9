#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| evloop::fuzzing::parser(text));
