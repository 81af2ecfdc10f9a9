//! Any capture decodes, and none with a torn last event is whole.

#![no_main]

use proofrun_agents::{read, transcript};
use proofrun_graph::Runtime;

libfuzzer_sys::fuzz_target!(|capture: &[u8]| {
    for runtime in [Runtime::Claude, Runtime::Codex, Runtime::Gemini, Runtime::Opencode] {
        assert!(!read(runtime, &[capture, b"\n{\"type\":\"resu"].concat()[..]).unwrap().whole);
        String::from_utf8_lossy(capture).lines().for_each(|line| drop(transcript(runtime, line)));
    }
});
