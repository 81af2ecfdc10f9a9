//! Any capture decodes, and none with a torn last event is whole.

#![no_main]

use proofrun_agents::{CLIS, Runtime, read};

libfuzzer_sys::fuzz_target!(|capture: &[u8]| {
    for runtime in CLIS.iter().copied().map(Runtime::Cli) {
        assert!(!read(runtime, &[capture, b"\n{\"type\":\"resu"].concat()[..]).unwrap().whole);
        String::from_utf8_lossy(capture).lines().for_each(|line| drop(runtime.transcript(line)));
    }
});
