//! The command for a Python project: its own environment, and the runner that it names.

use crate::code::pattern;
use crate::paths::file_name;
use crate::suggestion::{Folder, Suggestion};

const SETTINGS: &str = "pyproject.toml setup.cfg setup.py tox.ini noxfile.py Pipfile requirements.txt \
    requirements-dev.txt dev-requirements.txt requirements-test.txt test-requirements.txt";

pub fn suggest(folder: &Folder) -> Option<Suggestion> {
    let project = folder.read("pyproject.toml");
    let uses = |tool: &str| {
        folder.inherits(&format!("{tool}.lock"))
            || [']', '.'].iter().any(|it| project.contains(&format!("[tool.{tool}{it}")))
    };
    let runner = runner(folder);
    let managed = |tool: &'static str, prepare| {
        let runner = if runner == "-m pytest" { "pytest".into() } else { format!("python {runner}") };
        Suggestion::of(format!("{tool} run {runner}"), Some(prepare))
            .map(|it| it.within(tool, format!("{tool} run")))
    };
    let venv = [".venv", "venv"].into_iter().find(|name| folder.has(&format!("{name}/bin/python")));
    if uses("uv") {
        managed("uv", "uv sync")
    } else if uses("poetry") {
        managed("poetry", "poetry lock && poetry install")
    } else if folder.has("pdm.lock") {
        managed("pdm", "pdm install")
    } else if folder.has("Pipfile") {
        managed("pipenv", "pipenv install --dev")
    } else if let Some(venv) = venv {
        let installer = match folder.has(&format!("{venv}/bin/pip")) {
            true => format!("{venv}/bin/python -m pip install"),
            false => format!("uv pip install --python {venv}"),
        };
        let is_package =
            project.contains("[project]") || folder.has("setup.py") || !folder.has("requirements.txt");
        let wanted = if is_package { "-e ." } else { "-r requirements.txt" };
        Suggestion::of(format!("{venv}/bin/python {runner}"), Some(&format!("{installer} {wanted}")))
            .map(|it| it.within(venv, format!("PATH=\"$PWD/{venv}/bin:$PATH\"")))
    } else if folder.has("tox.toml")
        || pattern!(r"\[(testenv|tool\.tox)").is_match(&folder.read("tox.ini pyproject.toml"))
    {
        // Without `-e`, tox runs every environment, most of which need another Python.
        Suggestion::of("tox -e py", None)
    } else if let Some(session) = pattern!(r"(?m)^def (tests?)\(").captures(&folder.read("noxfile.py")) {
        Suggestion::of(format!("nox -s {}", &session[1]), None)
    } else {
        Suggestion::of(format!("python3 {runner}"), None)
    }
}

/// The arguments that make Python run the tests.
fn runner(folder: &Folder) -> String {
    let is_test = |path: &&str| path.ends_with(".py") && file_name(path).starts_with("test");
    let tests = Vec::from_iter(folder.below().filter(is_test).take(20));
    let names_pytest = folder.read(SETTINGS).contains("pytest")
        || folder.has("pytest.ini")
        || folder.below().any(|path| file_name(path) == "conftest.py");
    let needs_no_pytest = || {
        let texts = String::from_iter(tests.iter().map(|path| folder.read(path)));
        texts.contains("unittest") && !pattern!(r"(?m)pytest|^(async )?def test").is_match(&texts)
    };
    let apart = ["tests", "test"].into_iter().find(|name| {
        tests.iter().any(|path| path.starts_with(&format!("{name}/")))
            && !folder.has(&format!("{name}/__init__.py"))
    });
    match apart {
        _ if !names_pytest && folder.has("manage.py") => "manage.py test".into(),
        _ if names_pytest || !needs_no_pytest() => "-m pytest".into(),
        Some(name) => format!("-m unittest discover -s {name}"),
        None => "-m unittest".into(),
    }
}
