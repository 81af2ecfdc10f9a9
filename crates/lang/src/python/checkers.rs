//! The programs that check Python.

use crate::checkers::Checkers;

pub static CHECKERS: Checkers = Checkers {
    drivers: "python python3 uv uvx poetry pdm hatch pipenv pixi rye invoke inv poe",
    tests: "pytest py.test unittest nosetests nose2 doctest",
    suites: "tox nox",
    linters: "mypy pyright basedpyright pyrefly ty ruff flake8 pylint pyflakes pycodestyle black isort bandit",
    keeping: "-k -m --lf --last-failed",
    skipping: "--ignore --ignore-glob --deselect --collect-only --co --exit-zero",
};
