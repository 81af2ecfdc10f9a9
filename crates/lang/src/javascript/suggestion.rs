//! The command for a package: its own manager, and a script that it has.

use serde_json::Value;

use crate::suggestion::{Folder, Suggestion};

const LOCKS: &[(&str, &str)] = &[
    ("pnpm-lock.yaml", "pnpm"),
    ("pnpm-workspace.yaml", "pnpm"),
    ("bun.lock", "bun"),
    ("bun.lockb", "bun"),
    ("yarn.lock", "yarn"),
];
const SCRIPTS: &[&str] = &["test", "test:unit", "test:ci", "test:run", "tests", "unit"];

pub fn suggest(folder: &Folder) -> Option<Suggestion> {
    if folder.marker.starts_with("deno") {
        let has_task = folder.read(folder.marker).contains("\"test\": \"");
        return Suggestion::of(if has_task { "deno task test" } else { folder.usual }, None);
    }
    let package: Value = serde_json::from_str(&folder.read("package.json")).ok()?;
    let named = package["packageManager"].as_str().and_then(|it| it.split('@').next());
    let named = ["npm", "pnpm", "yarn", "bun"].into_iter().find(|manager| Some(*manager) == named);
    let locked = || LOCKS.iter().find(|(file, _)| folder.inherits(file)).map(|(_, manager)| *manager);
    let manager = named.or_else(locked).unwrap_or("npm");
    let is_real = |name: &&&str| {
        package["scripts"][**name].as_str().is_some_and(|it| !it.contains("no test specified"))
    };
    let has_members = !package["workspaces"].is_null() || folder.has("pnpm-workspace.yaml");
    let verify = match (manager, SCRIPTS.iter().find(is_real), has_members) {
        ("npm" | "pnpm" | "yarn", Some(&"test"), _) => format!("{manager} test"),
        (_, Some(script), _) => format!("{manager} run {script}"),
        ("pnpm", None, true) => "pnpm -r test".into(),
        ("npm", None, true) => "npm test --workspaces --if-present".into(),
        ("yarn", None, true) if folder.has(".yarnrc.yml") => "yarn workspaces foreach -A run test".into(),
        ("yarn", None, true) => "yarn workspaces run test".into(),
        ("bun", None, _) => "bun test".into(),
        _ => return None,
    };
    let unfrozen = if manager == "pnpm" { " --no-frozen-lockfile" } else { "" };
    Suggestion::of(verify, Some(&format!("{manager} install{unfrozen}")))
}
