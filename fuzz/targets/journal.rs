//! Any journal is an error, or folds to a state that gives a receipt.

#![no_main]

libfuzzer_sys::fuzz_target!(|journal: &[u8]| {
    if let Ok(run) = proofrun_run::Reader::default().read(journal, |_, _| {}) {
        proofrun_report::receipt_of(run.account(false));
        run.needs_verify();
    }
});
