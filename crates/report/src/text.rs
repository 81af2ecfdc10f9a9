//! The receipt for a terminal.

use proofrun_receipt::Receipt;

use crate::sections::{one_line, sections};
use crate::{Style, Tone};

const LABEL: usize = 12;

pub fn text(receipt: &Receipt, style: Style) -> String {
    let mut out = String::new();
    for line in style.wrap(&one_line(&receipt.headline), 0) {
        out += &(style.paint(Tone::of(receipt.verdict), &line) + "\n");
    }
    out.push('\n');
    let mut put = |label: &str, lines: Vec<String>| {
        for (index, line) in lines.iter().enumerate() {
            let label = format!("{:LABEL$}", if index == 0 { label } else { "" });
            out += format!("  {}{line}", style.paint(Tone::Quiet, &label)).trim_end();
            out.push('\n');
        }
    };
    for section in sections(receipt) {
        put(section.label, section.short().flat_map(|item| style.wrap(&item, LABEL + 2)).collect());
    }
    // Never wrapped: it ends in a command that people copy.
    put("Next", crate::plain(&receipt.next_action).lines().map(String::from).collect());
    out
}
