//! Decoding an agent's stdout, by the adapter that was chosen at launch.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use regex::regex;
use serde::Deserialize;

use crate::lines::each_line;
use crate::reading::Reading;
use crate::runtime::Runtime;
use crate::statement::Scanner;

pub fn read(runtime: Runtime, capture: impl BufRead) -> io::Result<Reading> {
    let mut reading = Reading::default();
    let Some(adapter) = runtime.cli() else {
        let mut scanner = Scanner::new(true);
        each_line(capture, |line| {
            let colour = || regex!("\x1b\\[[0-9;]*m");
            scanner.feed(&if line.contains('\x1b') { colour().replace_all(line, "") } else { line.into() });
            if !reading.damaged {
                reading.append_text(line);
                reading.append_text("\n");
            }
        })?;
        return Ok(Reading { claim: scanner.latest, whole: true, ..reading });
    };
    #[derive(Deserialize)]
    struct Head<'a> {
        #[serde(rename = "type", borrow, default)]
        kind: Cow<'a, str>,
    }
    each_line(capture, |line| {
        // Anything else is a notice that the CLI or a wrapper printed between events.
        let line = line.trim_start_matches(['\u{feff}', '\u{fffd}', ' ']);
        if !line.starts_with('{') {
            return;
        }
        let readable = serde_json::from_str(line).is_ok_and(|head: Head<'_>| {
            !adapter.events.contains(&&*head.kind)
                || serde_json::from_str(line)
                    .map(|event| (adapter.decode)(&mut reading, &head.kind, &event))
                    .is_ok()
        });
        reading.damaged |= !readable;
    })?;
    reading.whole &= !reading.damaged;
    reading.claim = Scanner::new(false).scan(&reading.text);
    Ok(reading)
}

/// Whether a capture has its closing event and no background task that could still add another.
pub fn closed(runtime: &str, capture: &Path) -> bool {
    let Some((runtime, file)) = Runtime::named(runtime).ok().zip(File::open(capture).ok()) else {
        return false;
    };
    read(runtime, BufReader::new(file)).is_ok_and(|reading| reading.whole && reading.tasks.is_empty())
}
