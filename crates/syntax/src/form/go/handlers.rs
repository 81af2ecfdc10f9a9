//! Request handlers, whose bodies are not read.
//!
//! They are most of a server's text and cannot define a tool unless they mention one, and a Go
//! package has to be read whole.

/// A function that serves a request has one of these in its signature.
const SERVES: &[&str] = &["CallToolResult", "context.Context"];

/// A function that may register something has one of these anywhere.
const REGISTERS: &[&str] = &["Tool{", "Tool(", "Tools", "Server", "Schema{", "egister"];

const MAX_SIGNATURE: usize = 1000;

/// Whether the function whose braces are at `open` and `close` only serves requests.
pub fn is_handler(source: &str, open: usize, close: usize) -> bool {
    let before = source.as_bytes()[..open].iter().rev().take(MAX_SIGNATURE);
    let length = before.take_while(|&&byte| byte != b'\n').count();
    if length == MAX_SIGNATURE {
        return false;
    }
    let (signature, whole) = (&source[open - length..open], &source[open - length..close]);
    signature.contains("func")
        && signature.trim_end().trim_end_matches(')').ends_with("error")
        && SERVES.iter().any(|word| signature.contains(word))
        && !REGISTERS.iter().any(|word| whole.contains(word))
}
