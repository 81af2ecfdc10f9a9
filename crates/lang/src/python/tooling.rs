//! Python's builds, environments and caches.

use std::path::Path;

use proofrun_receipt::shell_word;
use serde_json::Value;

use super::{pytest, unittest};
use crate::code::pattern;
use crate::needs::{Needs, When};
use crate::paths::{Patterns, file_name, join};
use crate::tooling::{Environment, Lead, Manifest, Parts, Tooling, Variables};

pub static TOOLING: Tooling = Tooling {
    markers: &[
        ("uv.lock", "Python", "uv run pytest"),
        ("poetry.lock", "Python", "poetry run pytest"),
        ("pyproject.toml", "Python", "python3 -m pytest"),
        ("tox.ini", "Python", "tox"),
        ("noxfile.py", "Python", "nox"),
        ("pytest.ini", "Python", "python3 -m pytest"),
        ("setup.py", "Python", "python3 -m pytest"),
        ("Pipfile", "Python", "pipenv run pytest"),
        ("manage.py", "Django", "python3 manage.py test"),
    ],
    suggest: super::suggestion::suggest,
    needs: Needs {
        variables: Patterns::new(
            "PYTHON* PYTEST_* PYENV_* PIP_* PIPX_* UV_* POETRY_* TOX_* CONDA_* VIRTUAL_ENV REQUESTS_CA_BUNDLE \
             DJANGO_SETTINGS_MODULE",
        ),
        toolchains: "${PYENV_ROOT:-~/.pyenv} ${VIRTUAL_ENV} ${CONDA_PREFIX} ${PYTHONPATH} ${PYTHONHOME} \
            ${PIP_CERT} ${PIP_FIND_LINKS} ${REQUESTS_CA_BUNDLE} ~/Library/Python \
            ${UV_PYTHON_INSTALL_DIR:-${XDG_DATA_HOME:-~/.local/share}/uv/python} \
            ${XDG_CACHE_HOME:-~/.cache}/pypoetry/virtualenvs ${XDG_DATA_HOME:-~/.local/share}/virtualenvs",
        settings: "${PIP_CONFIG_FILE} ${XDG_CONFIG_HOME:-~/.config}/pip/pip.conf ~/.pip/pip.conf \
            ${XDG_CONFIG_HOME:-~/.config}/uv/uv.toml ${XDG_CONFIG_HOME:-~/.config}/pypoetry/config.toml",
        caches: "${UV_CACHE_DIR} ${PIP_CACHE_DIR}",
        installed: "${VIRTUAL_ENV}",
        // `uv run` would build the project again, for which it has to download a build backend.
        sets: &[
            (When::Offline, "UV_OFFLINE", "1"),
            (When::Offline, "UV_NO_SYNC", "1"),
            (When::With("uv.lock"), "UV_LINK_MODE", "copy"),
        ],
        ..Needs::NONE
    },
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
        redirect(variables, steering.hooks);
        variables.0.remove("PYTHONPYCACHEPREFIX");
        variables.append("PYTEST_ADDOPTS", " ", pytest::NAME_ALL);
    },
    redirect,
    launcher,
    environments: &[
        Environment {
            tool: "poetry",
            marker: "poetry.lock",
            query: "poetry env info --path",
            variable: "VIRTUAL_ENV",
        },
        Environment { tool: "pipenv", marker: "Pipfile", query: "pipenv --venv", variable: "VIRTUAL_ENV" },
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
    interpreters: &["bin/python"],
    // Poetry lists an editable install in RECORD by its whole path, and deletes that to install it again.
    signposts: Patterns::new("*.pth *.egg-link __editable__*.py _editable_impl_*.py pyvenv.cfg RECORD"),
    caches: Patterns::new(
        "__pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox htmlcov .coverage .coverage.* \
         coverage.xml .benchmarks",
    ),
    cache_variables: &["VIRTUAL_ENV", "UV_CACHE_DIR", "PIP_CACHE_DIR"],
    warm: Patterns::new(".tox .nox __pycache__"),
    beside: &["__pycache__"],
    ..Tooling::NONE
};

fn redirect(variables: &mut Variables, hooks: &Path) {
    let inherited = variables.0.remove("PYTHONPATH");
    variables.set("PYTHONPATH", hooks);
    inherited.iter().for_each(|paths| variables.append("PYTHONPATH", ":", paths));
    variables.append("TOX_OVERRIDE", ";", "testenv.pass_env+=PYTHONPATH");
}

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
