//! Empties the request handlers of a Go file before it is parsed.
//!
//! They are most of a server's text and cannot define a tool unless they mention one, and a Go
//! package has to be read whole. Leaving them out makes a check several times cheaper.

/// A function that serves a request has one of these in its signature.
const SERVES: &[&str] = &["CallToolResult", "context.Context"];

/// A function that may register something has one of these anywhere.
const REGISTERS: &[&str] = &["Tool{", "Tool(", "Tools", "Server", "Schema{", "egister"];

/// `source` with each such body replaced by an unknown result. Lines keep their numbers.
pub(super) fn emptied(source: &str) -> String {
    let mut kept = String::with_capacity(source.len());
    let mut copied = 0;
    let mut open = Vec::new();
    let mut bodies: Vec<(usize, usize)> = Vec::new();
    let mut line_start = 0;
    for (at, byte) in code(source) {
        match byte {
            b'\n' => line_start = at + 1,
            b'{' => open.push((line_start, at)),
            b'}' => {
                // Braces that do not pair are for the grammar to report.
                let Some((start, brace)) = open.pop() else { return source.to_owned() };
                if open.len() < 8
                    && brace - start < 1000
                    && is_handler(&source[start..brace], &source[start..at])
                {
                    while bodies.pop_if(|(inner, _)| *inner > brace).is_some() {}
                    bodies.push((brace + 1, at));
                }
            }
            _ => {}
        }
    }
    if !open.is_empty() {
        return source.to_owned();
    }
    for (start, end) in bodies {
        kept.push_str(&source[copied..start]);
        kept.push_str(" return _ ");
        kept.extend(source[start..end].matches('\n'));
        copied = end;
    }
    kept + &source[copied..]
}

fn is_handler(signature: &str, whole: &str) -> bool {
    signature.contains("func")
        && signature.trim_end().trim_end_matches(')').ends_with("error")
        && SERVES.iter().any(|word| signature.contains(word))
        && !REGISTERS.iter().any(|word| whole.contains(word))
}

/// The bytes that are outside comments and literals, with their offsets.
fn code(source: &str) -> impl Iterator<Item = (usize, u8)> {
    let bytes = source.as_bytes();
    let past = move |from: usize, end: &str| {
        source[from..].find(end).map_or(bytes.len(), |at| from + at + end.len())
    };
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            at = match (*bytes.get(at)?, bytes.get(at + 1)) {
                (b'/', Some(b'/')) => source[at..].find('\n').map_or(bytes.len(), |end| at + end),
                (b'/', Some(b'*')) => past(at + 2, "*/"),
                (b'`', _) => past(at + 1, "`"),
                (quote @ (b'"' | b'\''), _) => {
                    let mut end = at + 1;
                    while bytes.get(end).is_some_and(|&byte| byte != quote && byte != b'\n') {
                        end += if bytes[end] == b'\\' { 2 } else { 1 };
                    }
                    end + 1
                }
                (byte, _) => {
                    at += 1;
                    return Some((at - 1, byte));
                }
            };
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_handler_is_emptied_unless_it_registers() {
        let handler =
            |body| format!("var h = func(ctx context.Context) (any, error) {{\n{body}\n}}\nvar é = 1\n");
        assert_eq!(
            emptied(&handler("if x { log(\"}\", '}', `}`) } // }")),
            handler("").replace("{\n", "{ return _ \n")
        );
        for kept in [handler("s.AddTool(t, h)"), handler("if x {")] {
            assert_eq!(emptied(&kept), kept);
        }
    }
}
