//! Repository-relative paths as text, and the small patterns that the tables are written in.

/// The last part of `path`.
pub fn name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The folder that holds `path`; empty at the top.
pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// `path` as seen from `folder`, without `.` and `..`.
pub fn join(folder: &str, path: &str) -> String {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// Whether `name` fits `pattern` in any letter case, where `*` stands for any run of characters.
pub fn fits(pattern: &str, name: &str) -> bool {
    fn fit(pattern: &[u8], name: &[u8]) -> bool {
        match pattern.split_first() {
            None => name.is_empty(),
            Some((b'*', rest)) => (0..=name.len()).any(|skip| fit(rest, &name[skip..])),
            Some((first, rest)) => {
                name.split_first().is_some_and(|(c, tail)| c.eq_ignore_ascii_case(first) && fit(rest, tail))
            }
        }
    }
    fit(pattern.as_bytes(), name.as_bytes())
}

/// Whether any of the space-separated `patterns` describes `path`. One that ends in `/` names a
/// folder at any depth; any other names the last parts of the path.
pub fn matches(patterns: &str, path: &str) -> bool {
    patterns.split_ascii_whitespace().any(|pattern| match pattern.strip_suffix('/') {
        Some(folder) => parent(path).split('/').any(|part| fits(folder, part)),
        None => {
            let mut parts = path.rsplit('/');
            pattern.rsplit('/').all(|wanted| parts.next().is_some_and(|part| fits(wanted, part)))
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_name_files_folders_and_endings() {
        assert!(matches("x *.test.*", "src/A.Test.tsx"));
        assert!(matches("tests/", "a/tests/b/c.txt") && !matches("tests/", "a/tests"));
        assert!(matches(".cargo/config*", "a/.cargo/config.toml") && !matches(".cargo/config*", "config"));
        assert!(!matches("test_*.py", "test_a/b.py"));
    }
}
