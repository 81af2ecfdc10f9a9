//! Lines of any length in bounded memory.

use std::io::{self, BufRead, Read};

/// The most that is kept of one line.
pub(crate) const MOST_LINE: usize = 8 << 20;

/// Calls `visit` with each line. Bad bytes become U+FFFD, and a line over 8 MiB loses its end.
pub fn each_line(mut input: impl BufRead, mut visit: impl FnMut(&str)) -> io::Result<()> {
    let mut line = Vec::new();
    while input.by_ref().take(MOST_LINE as u64).read_until(b'\n', &mut line)? > 0 {
        if !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
        }
        visit(String::from_utf8_lossy(&line).trim_end_matches(['\n', '\r']));
        line.clear();
    }
    Ok(())
}
