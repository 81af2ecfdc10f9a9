//! The receipt as one self-contained page, with no script and nothing to fetch.

use proofrun_receipt::{Receipt, name_of};

use crate::sections::sections;
use crate::{Tone, plain};

fn escaped(text: &str) -> String {
    plain(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

pub fn html(receipt: &Receipt) -> String {
    let mut body = String::new();
    for section in sections(receipt) {
        let items: String = section.items.iter().map(|item| format!("<li>{}</li>", escaped(item))).collect();
        let class = if section.label == "Output" { " class=\"code\"" } else { "" };
        body += &format!("<section><h2>{}</h2><ul{class}>{items}</ul></section>\n", section.label);
    }
    body +=
        &format!("<section><h2>Next</h2><p class=\"code\">{}</p></section>\n", escaped(&receipt.next_action));
    let row = |cells: [&str; 4]| {
        format!("<tr>{}</tr>\n", cells.map(|cell| format!("<td>{}</td>", escaped(cell))).concat())
    };
    let ledger = &receipt.checked.ledger;
    let gaps = ledger.excluded().iter().map(|gap| {
        let standing = gap.accepted_by.as_ref().map_or("open".into(), |by| format!("accepted by {by}"));
        let entry = format!("gap: {}, {standing}", name_of(&gap.reason));
        row([&gap.subject, &name_of(&gap.stage), &entry, gap.detail.as_deref().unwrap_or_default()])
    });
    let analysed = ledger.analysed().iter().map(|entry| {
        row([
            &entry.subject,
            &name_of(&entry.stage),
            &name_of(&entry.how),
            entry.detail.as_deref().unwrap_or_default(),
        ])
    });
    if ledger.observed() > 0 {
        let rows: String = gaps.chain(analysed).collect();
        body += &format!(
            "<details><summary>The whole ledger</summary><table>\n\
             <tr><th>Subject</th><th>Stage</th><th>Entry</th><th>Detail</th></tr>\n{rows}</table></details>\n"
        );
    }
    let (headline, tone) =
        (escaped(&receipt.headline), format!("{:?}", Tone::of(receipt.verdict)).to_lowercase());
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <title>proofrun: {headline}</title>\n<style>\n{}</style>\n\
         <main>\n<h1 class=\"{tone}\">{headline}</h1>\n{body}</main>\n</html>\n",
        include_str!("receipt.css")
    )
}
