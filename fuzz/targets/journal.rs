//! Any journal is an error, or folds to a state that gives a receipt.

#![no_main]

libfuzzer_sys::fuzz_target!(|journal: &[u8]| {
    if let Ok(state) = proofrun_engine::replay(journal) {
        state.receipt(false);
        state.needs_verify();
    }
});
