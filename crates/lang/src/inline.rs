//! Tests that live inside a source file: test-only items, and examples in documentation.

use std::collections::BTreeMap;
use std::ops::Range;

use tree_sitter::Node;

use crate::code::{Edit, Function, among, inside, items};
use crate::source::Source;

/// The inline tests of one file.
#[derive(Default)]
struct Parts {
    /// Test-only items with the blank space above them, by module and then by the item's name.
    items: BTreeMap<(String, String), Vec<Range<usize>>>,
    /// Where each module's last item ends.
    ends: BTreeMap<String, usize>,
    /// The place for documentation, by item; the file's own is under the empty name.
    docs: BTreeMap<String, Range<usize>>,
}

impl Parts {
    fn of(code: &Source) -> Self {
        let mut parts = Self::default();
        parts.collect(code, code.root(), "");
        let docs = code.language.syntax.inline.docs;
        parts.docs.extend(docs(code, None).map(|range| (String::new(), range)));
        let kinds = code.language.syntax.inline.documented;
        let others =
            inside(code.root(), |_| !kinds.is_empty()).into_iter().filter(|it| among(kinds, it.node.kind()));
        let others = others.map(|item| {
            let name = format!(
                "{} {}{}",
                item.node.kind(),
                code.field(item.node, "name"),
                code.field(item.node, "type")
            );
            Function {
                name,
                item,
                body: item.node.child_by_field_name("body").unwrap_or(item.node),
                fingerprint: 0,
            }
        });
        for function in code.functions().into_iter().chain(others) {
            let twins = (0..).map(|twin| format!("{}#{twin}", function.name));
            let free = twins.take(8).find(|name| !parts.docs.contains_key(name));
            parts.docs.extend(free.zip(docs(code, Some(&function))));
        }
        parts
    }

    fn collect(&mut self, code: &Source, module: Node, path: &str) {
        self.ends.insert(path.to_owned(), module.start_byte());
        for item in items(module).into_iter().filter(|item| item.node.kind() != "}") {
            let name = code.field(item.node, "name");
            self.ends.insert(path.to_owned(), item.node.end_byte());
            if (code.language.syntax.inline.is_test)(code, &item) {
                let range = item.gap..item.node.end_byte();
                self.items.entry((path.to_owned(), name.to_owned())).or_default().push(range);
            } else if let Some(body) = item.node.child_by_field_name("body")
                && item.node.kind() == code.language.syntax.inline.module
            {
                self.collect(code, body, &format!("{path}/{name}"));
            }
        }
    }
}

/// Where the test-only items of `code` are.
pub fn test_items(code: &Source) -> Vec<Range<usize>> {
    let mut parts = Parts::default();
    parts.collect(code, code.root(), "");
    parts.items.into_values().flatten().collect()
}

/// The code of `source` under the inline tests of `tests`, another version of the same file; with
/// `None`, under no test items at all. Tests whose module or function is gone are left out.
pub fn graft(source: &Source, tests: Option<&Source>) -> String {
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
    let examples = source.language.syntax.inline.examples;
    for (name, range) in ours.docs {
        let other = theirs.docs.get(&name).map(text);
        let differing = other.filter(|other| examples(other) != examples(&source.text[range.clone()]));
        edits.extend(differing.and_then(|other| swap_docs(&source.text, range, other)));
    }
    source.edited(edits)
}

/// Documentation ends with the blank space before the next statement, unless it is the whole body.
fn swap_docs(text: &str, range: Range<usize>, other: &str) -> Option<Edit> {
    let is_whole_body = |docs: &str| docs.ends_with(|last: char| !last.is_whitespace());
    let line = text[..range.start].rsplit('\n').next()?;
    match (is_whole_body(&text[range.clone()]), is_whole_body(other)) {
        (true, false) if other.is_empty() => None,
        (false, true) if line.trim().is_empty() => Some(Edit(range, format!("{other}\n{line}"))),
        (false, true) => Some(Edit(range, format!("{other}; "))),
        (true, _) | (false, false) => Some(Edit(range, other.to_owned())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grafted(path: &str, source: &str, tests: &str) -> String {
        let parse = |text: &str| Source::parse(path, text.to_owned()).unwrap();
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
        let class = |value| format!("class A:\n    '''\n    >>> A.b\n    {value}\n    '''\n    b = 2\n");
        assert_eq!(grafted("a.py", &class(2), &class(1)), class(1));
        let bare = |value| class(value).replace("    b = 2\n", "");
        assert_eq!(grafted("a.py", &bare(2), &bare(1)), bare(1));
        assert_eq!(grafted("a.py", &class(2), &bare(1)), class(1));
        assert_eq!(grafted("a.py", &bare(2), "class A:\n    pass\n"), bare(2));
        let vitest = |source, test| {
            format!("const a = {source}\nif (import.meta.vitest) {{ it('a', () => {test}) }}\n")
        };
        assert_eq!(grafted("a.ts", &vitest(2, 2), &vitest(1, 1)), vitest(2, 1));
        let rust = |fence: &str, value| format!("/// ```{fence}\n/// f();\n/// ```\nfn f() {{ {value} }}\n");
        assert_eq!(grafted("a.rs", &rust("ignore", 2), &rust("", 1)), rust("", 2));
    }
}
