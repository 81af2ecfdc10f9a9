//! Prose after any output changes nothing that the output stated.

#![no_main]

use proofrun_agents::{Runtime, declares_human_task, read};

libfuzzer_sys::fuzz_target!(|output: &[u8]| {
    let claim = |bytes: &[u8]| read(Runtime::Command, bytes).unwrap().claim;
    assert_eq!(claim(output), claim(&[output, b"\nThat is all.\n"].concat()));
    declares_human_task(&String::from_utf8_lossy(output));
});
