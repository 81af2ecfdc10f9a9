//! A value is never read as a template, and never becomes the text of a command unless it is all of it.

#![no_main]

use proofrun_graph::{TokenKind, expand, script, tokens};

const VALUE: &str = "\u{10ffff}{{ inputs.again }}";

libfuzzer_sys::fuzz_target!(|text: &str| {
    if text.contains('\u{10ffff}') {
        return;
    }
    let expanded = expand(text, |_| Ok::<_, ()>(VALUE.into())).unwrap();
    let count = tokens(text).filter(|token| token.kind != TokenKind::With).count();
    assert_eq!(expanded.matches(VALUE).count(), count);
    if let Ok(script) = script(text, |_| Ok(VALUE.into())) {
        assert!(script.text == VALUE || !script.text.contains(VALUE));
    }
});
