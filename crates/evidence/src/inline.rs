//! Tests that live inside a source file: test-only items, and examples in documentation.

use std::collections::BTreeMap;
use std::ops::Range;

use proofrun_syntax::Node;

use crate::code::{Code, Edit, items};

/// The inline tests of one file.
#[derive(Default)]
struct Parts {
    /// Test-only items with the blank space above them, by module and then by the item's name.
    items: BTreeMap<(String, String), Vec<Range<usize>>>,
    /// Where each module's last item ends.
    ends: BTreeMap<String, usize>,
    /// The place for documentation, by function; the file's own is under the empty name.
    docs: BTreeMap<String, Range<usize>>,
}

impl Parts {
    fn of(code: &Code) -> Self {
        let mut parts = Self::default();
        parts.collect(code, code.root(), "");
        let docs = code.ecosystem.docs;
        parts.docs.extend(docs(code, None).map(|range| (String::new(), range)));
        for function in code.functions() {
            let twins = (0..).map(|twin| format!("{}#{twin}", function.name));
            let free = twins.take(8).find(|name| !parts.docs.contains_key(name));
            parts.docs.extend(free.zip(docs(code, Some(&function))));
        }
        parts
    }

    fn collect(&mut self, code: &Code, module: Node, path: &str) {
        self.ends.insert(path.to_owned(), module.start_byte());
        for item in items(module).into_iter().filter(|item| item.node.kind() != "}") {
            let name = code.field(item.node, "name");
            self.ends.insert(path.to_owned(), item.node.end_byte());
            if (code.ecosystem.is_inline_test)(code, &item) {
                let range = item.gap..item.node.end_byte();
                self.items.entry((path.to_owned(), name.to_owned())).or_default().push(range);
            } else if let ("mod_item", Some(body)) = (item.node.kind(), item.node.child_by_field_name("body"))
            {
                self.collect(code, body, &format!("{path}/{name}"));
            }
        }
    }
}

/// Where the test-only items of `code` are.
pub fn test_items(code: &Code) -> Vec<Range<usize>> {
    let mut parts = Parts::default();
    parts.collect(code, code.root(), "");
    parts.items.into_values().flatten().collect()
}

/// The code of `source` under the inline tests of `tests`, another version of the same file; with
/// `None`, under no test items at all. Tests whose module or function is gone are left out.
pub fn graft(source: &Code, tests: Option<&Code>) -> String {
    let (ours, theirs) = (Parts::of(source), tests.map(Parts::of).unwrap_or_default());
    let text = |range: &Range<usize>| tests.map_or("", |tests| &tests.text[range.clone()]);
    let mut edits = Vec::new();
    for (key, ranges) in &ours.items {
        let others = theirs.items.get(key).map_or(&[][..], Vec::as_slice);
        let swapped = ranges.iter().enumerate();
        edits
            .extend(swapped.map(|(n, range)| Edit(range.clone(), others.get(n).map_or("", text).to_owned())));
    }
    for (key, ranges) in &theirs.items {
        let Some(end) = ours.ends.get(&key.0) else { continue };
        for item in ranges.iter().skip(ours.items.get(key).map_or(0, Vec::len)).map(text) {
            edits.push(Edit::insert(
                *end,
                if item.starts_with(['\r', '\n']) { item.into() } else { format!("\n{item}") },
            ));
        }
    }
    let examples = source.ecosystem.examples;
    for (name, range) in ours.docs {
        let other = theirs.docs.get(&name).map(text);
        let differing = other.filter(|other| examples(other) != examples(&source.text[range.clone()]));
        edits.extend(differing.map(|other| Edit(range, other.to_owned())));
    }
    source.edited(edits)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grafted(path: &str, source: &str, tests: &str) -> String {
        let parse = |text: &str| Code::parse(path, text.to_owned()).unwrap();
        graft(&parse(source), Some(&parse(tests)))
    }

    #[test]
    fn test_items_are_swapped_restored_and_dropped_in_their_own_module() {
        let old = "fn f() { 1 }\nmod m {\n    fn g() {}\n    #[test]\n    fn inner() {}\n}\n\n#[cfg(test)]\nmod tests { old }\n";
        let new = "fn f() { 2 }\nmod m {\n    fn g() {}\n}\n\n#[cfg(test)]\nmod tests { new }\n#[test]\nfn extra() {}\n";
        assert_eq!(grafted("a.rs", new, old), old.replace("{ 1 }", "{ 2 }"));
        assert_eq!(grafted("a.rs", old, new), new.replace("{ 2 }", "{ 1 }"));
    }

    #[test]
    fn code_that_only_mentions_tests_is_source() {
        let source = "/// See #[test].\n#[cfg(not(test))]\nfn f() {}\n#[cfg(any(test, unix))]\nfn g() {}\n";
        assert_eq!(grafted("a.rs", source, ""), source);
    }

    #[test]
    fn examples_count_as_tests_and_prose_does_not() {
        let python = |doc: &str, value| format!("def f():\n    {doc}return {value}\n");
        let example = "'''\n    >>> f()\n    1\n    '''\n    ";
        assert_eq!(grafted("a.py", &python("", 2), &python(example, 1)), python(example, 2));
        assert_eq!(grafted("a.py", &python("'New.'\n    ", 2), &python("", 1)), python("'New.'\n    ", 2));
        let rust = |fence: &str, value| format!("/// ```{fence}\n/// f();\n/// ```\nfn f() {{ {value} }}\n");
        assert_eq!(grafted("a.rs", &rust("ignore", 2), &rust("", 1)), rust("", 2));
    }
}
