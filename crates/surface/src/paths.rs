//! Paths inside a tree: relative, with `/` between the parts. The root is the empty path.

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The extension in lower case; empty when there is none.
pub fn extension(path: &str) -> String {
    file_name(path).rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase()).unwrap_or_default()
}

/// The folders that hold `path`, nearest first, ending with the root.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder_of(path)), |folder| (!folder.is_empty()).then(|| folder_of(folder)))
}

/// `relative` seen from `folder`, or `None` when it leaves the tree.
pub fn join(folder: &str, relative: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            part => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// Whether `path` is `tail`, or ends with it after a `/`, in any letter case.
pub fn ends_with(path: &str, tail: &str) -> bool {
    let (path, tail) = (path.as_bytes(), tail.as_bytes());
    path.len().checked_sub(tail.len()).is_some_and(|start| {
        path[start..].eq_ignore_ascii_case(tail) && (start == 0 || path[start - 1] == b'/')
    })
}
