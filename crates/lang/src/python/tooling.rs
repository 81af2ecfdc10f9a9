//! Python's builds, environments and caches.

use std::path::Path;

use proofrun_receipt::shell_word;
use serde_json::Value;

use super::{pytest, unittest};
use crate::code::pattern;
use crate::paths::{Patterns, file_name, join};
use crate::tooling::{Lead, Manifest, Parts, Tooling};

pub static TOOLING: Tooling = Tooling {
    markers: &[
        ("uv.lock", "Python", "uv run pytest"),
        ("poetry.lock", "Python", "poetry run pytest"),
        ("pyproject.toml", "Python", "python3 -m pytest"),
        ("tox.ini", "Python", "tox"),
        ("noxfile.py", "Python", "nox"),
        ("pytest.ini", "Python", "python3 -m pytest"),
        ("setup.py", "Python", "python3 -m pytest"),
        ("manage.py", "Django", "python3 manage.py test"),
    ],
    manifests: &MANIFESTS,
    is_listing: |path, line| {
        let listing =
            pattern!(r#"^\s*((\w+_requires?|extras_require)\s*=.*|["'][\w.-]+[^"'(]*["'],?|[\]}],?)?\s*$"#);
        file_name(path) == "setup.py" && listing.is_match(line)
    },
    runners: &[&pytest::RUNNER, &unittest::RUNNER],
    selects: true,
    hooks: &[("sitecustomize.py", include_str!("hooks/sitecustomize.py"))],
    steer: |variables, steering, _| {
        let inherited = variables.0.remove("PYTHONPATH");
        variables.set("PYTHONPATH", steering.hooks);
        inherited.iter().for_each(|paths| variables.append("PYTHONPATH", ":", paths));
        variables.0.remove("PYTHONPYCACHEPREFIX");
        variables.append("PYTEST_ADDOPTS", " ", pytest::NAME_ALL);
        variables.append("TOX_OVERRIDE", ";", "testenv.pass_env+=PYTHONPATH");
    },
    launcher,
    environments: &[
        ("poetry", "poetry env info --path", "VIRTUAL_ENV"),
        ("pipenv", "pipenv --venv", "VIRTUAL_ENV"),
    ],
    launchers: Patterns::new("python* uv poetry pipenv"),
    testers: &["pytest", "unittest"],
    type_checkers: Patterns::new("mypy pyright basedpyright ty pyrefly stubtest"),
    linters: "ruff",
    doc_runners: &["doctest", "sybil", "markdown-docs", "mktestdocs", "--codeblocks"],
    follow: |words, folder, _| {
        let modules = words.windows(2).map(|pair| (pair[0], pair[1].replace('.', "/")));
        let leads = modules.flat_map(|(flag, module)| {
            let at = |end: &str| join(folder, &format!("{module}{end}"));
            match flag {
                "-m" if CHECKERS.matches(&module) => [".py", "/__init__.py", "/__main__.py"]
                    .iter()
                    .filter_map(|end| at(end))
                    .map(Lead::Shadow)
                    .collect(),
                "-p" if words.contains(&"pytest") => Vec::from_iter(at(".py").map(Lead::Setup)),
                _ => Vec::new(),
            }
        });
        leads.collect()
    },
    installed_marks: &["pyvenv.cfg"],
    signposts: Patterns::new("*.pth *.egg-link __editable__*.py _editable_impl_*.py pyvenv.cfg"),
    caches: Patterns::new(
        "__pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox htmlcov .coverage .coverage.* \
         coverage.xml .benchmarks",
    ),
    cache_variables: &["VIRTUAL_ENV", "UV_CACHE_DIR", "PIP_CACHE_DIR"],
    warm: Patterns::new(".tox .nox __pycache__"),
    beside: &["__pycache__"],
    ..Tooling::NONE
};

static CHECKERS: Patterns = Patterns::new("*test* *check* *lint* coverage ruff mypy flake8 black tox nox");

static MANIFESTS: [Manifest; 1] = [Manifest {
    files: Patterns::new("pyproject.toml"),
    parts: Parts::Setup(
        "tool.pytest tool.coverage tool.tox tool.mypy tool.pyright tool.ty tool.ruff tool.pylint tool.poe \
         tool.hatch.envs tool.pdm.scripts tool.taskipy project.entry-points.pytest11",
    ),
    versions: "project.version tool.poetry.version",
    entry_points,
}];

fn entry_points(manifest: &Value) -> Vec<Vec<String>> {
    let tables = ["/project/scripts", "/project/gui-scripts", "/tool/poetry/scripts"];
    let targets =
        tables.iter().filter_map(|table| manifest.pointer(table)?.as_object()).flat_map(|it| it.values());
    let files = |target: &str| {
        let module = target.split([':', ' ']).next().unwrap_or(target).replace('.', "/");
        let places = ["", "src/", "lib/", "python/"].into_iter();
        places.flat_map(|root| [".py", "/__init__.py"].map(|end| format!("{root}{module}{end}"))).collect()
    };
    targets.filter_map(Value::as_str).map(files).collect()
}

/// A `#!` line can hold neither a space nor a long path, so Python is started through the shell, as
/// pip does it.
fn launcher(text: String, root: &Path) -> String {
    match text.strip_prefix("#!").and_then(|rest| rest.split_once('\n')) {
        Some((python, rest)) if Path::new(python).starts_with(root) && python.contains("/python") => {
            format!("#!/bin/sh\n'''exec' {} \"$0\" \"$@\"\n' '''\n{rest}", shell_word(python))
        }
        Some(_) | None => text,
    }
}
