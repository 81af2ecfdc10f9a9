//! Choosing the best guess among a project's build markers.

use crate::imports::Files;
use crate::languages::toolings;
use crate::markers::{marker, marks};
use crate::other::suggestion::is_task_file;
use crate::paths::{file_name, folder_of};
use crate::suggestion::{Folder, Suggestion};

/// A folder, and the commands to run in it. `markers` come nearest first. In one folder, a task
/// runner's `test` goes before a language's own command, since the project wrote it.
pub fn suggest<'a>(files: &dyn Files, markers: &[&'a str]) -> Option<(&'a str, Suggestion)> {
    let of = |path: &&str| {
        let usual = marker(path)?.suggestion;
        let folder = Folder { files, path: folder_of(path), marker: file_name(path), usual };
        match toolings().find(|tooling| marks(tooling, path)) {
            Some(tooling) => (tooling.suggest)(&folder),
            None => Suggestion::of(usual, None),
        }
    };
    markers.chunk_by(|a, b| folder_of(a) == folder_of(b)).find_map(|here| {
        let (tasks, builds): (Vec<_>, Vec<_>) = here.iter().partition(|path| is_task_file(file_name(path)));
        let task = tasks.iter().find_map(|path| Some((of(path)?, files.read(path)?)));
        let suggestion = match (task, builds.iter().find_map(of)) {
            (Some((task, text)), Some(build)) => {
                let unentered =
                    build.environment.iter().find(|(word, _)| !text.to_lowercase().contains(word));
                let verify =
                    unentered.map_or(task.verify.clone(), |(_, prefix)| format!("{prefix} {}", task.verify));
                Suggestion { verify, ..build }
            }
            (task, build) => task.map(|(task, _)| task).or(build)?,
        };
        Some((folder_of(here[0]), suggestion))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn suggested<const N: usize>(files: [(&str, &str); N]) -> String {
        let mut markers = Vec::from_iter(files.iter().map(|it| it.0).filter(|path| marker(path).is_some()));
        markers.sort_by_key(|path| (path.matches('/').count(), marker(path)));
        let Some((folder, it)) = suggest(&files, &markers) else { return "nothing".into() };
        format!("{folder}: {} | {}", it.verify, it.prepare.unwrap_or_default())
    }

    const PYTEST: (&str, &str) = ("pyproject.toml", "[tool.pytest.ini_options]");
    const TESTED: (&str, &str) = ("package.json", "\u{feff}{\"scripts\": {\"test\": \"vitest\"}}");

    #[test]
    fn a_task_runner_is_suggested_only_for_a_target_that_it_has() {
        assert_eq!(
            suggested([("go.mod", ""), ("Makefile", "test:\r\n\tgo test\r\n")]),
            ": make test | go mod tidy"
        );
        assert_eq!(
            suggested([("go.mod", ""), ("Makefile", ".PHONY: test\nall:\n")]),
            ": go test ./... | go mod tidy"
        );
        assert_eq!(suggested([("Makefile", "check: all\n")]), ": make check | ");
        assert_eq!(suggested([("justfile", "@test filter='' *args:\n  x\n")]), ": just test | ");
        assert_eq!(suggested([("justfile", "test name:\n  x\n")]), "nothing");
        assert_eq!(
            suggested([("Makefile", "html:\n"), ("app/go.mod", "")]),
            "app: go test ./... | go mod tidy"
        );
    }

    #[test]
    fn a_package_is_tested_by_its_own_manager_and_scripts() {
        assert_eq!(suggested([TESTED]), ": npm test | npm install");
        assert_eq!(suggested([TESTED, ("bun.lock", "")]), ": bun run test | bun install");
        let named = r#"{"packageManager": "yarn@4.1.0", "scripts": {"test:unit": "jest"}}"#;
        assert_eq!(suggested([("package.json", named)]), ": yarn run test:unit | yarn install");
        assert_eq!(
            suggested([("package.json", "{}"), ("pnpm-lock.yaml", ""), ("pnpm-workspace.yaml", "")]),
            ": pnpm -r test | pnpm install --no-frozen-lockfile"
        );
        let stub = r#"{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}"#;
        assert_eq!(suggested([("package.json", stub), PYTEST]), ": python3 -m pytest | ");
    }

    #[test]
    fn python_is_run_in_the_projects_environment_with_its_runner() {
        assert_eq!(suggested([PYTEST, ("uv.lock", "")]), ": uv run pytest | uv sync");
        assert_eq!(
            suggested([("pyproject.toml", "[tool.poetry]\n"), ("tests/test_a.py", "import unittest")]),
            ": poetry run python -m unittest discover -s tests | poetry lock && poetry install"
        );
        assert_eq!(
            suggested([PYTEST, ("tox.ini", "[testenv]"), (".venv/bin/python", ""), (".venv/bin/pip", "")]),
            ": .venv/bin/python -m pytest | .venv/bin/python -m pip install -e ."
        );
        assert_eq!(suggested([PYTEST, ("tox.ini", "[testenv]")]), ": tox -e py | ");
        for (recipe, wanted) in
            [("test:\n\tpytest", "uv run make test"), ("test:\n\tuv run pytest", "make test")]
        {
            assert_eq!(
                suggested([PYTEST, ("uv.lock", ""), ("Makefile", recipe)]),
                format!(": {wanted} | uv sync")
            );
        }
        assert_eq!(suggested([PYTEST, ("tox.ini", "[flake8]")]), ": python3 -m pytest | ");
        assert_eq!(suggested([("pyproject.toml", ""), ("manage.py", "")]), ": python3 manage.py test | ");
    }

    #[test]
    fn a_cargo_workspace_is_tested_whole() {
        assert_eq!(
            suggested([("Cargo.toml", "[package]\n[workspace]\n")]),
            ": cargo test --workspace | cargo fetch"
        );
    }
}
