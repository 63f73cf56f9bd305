import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support import cases

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=200,
                          suppress_health_check=list(HealthCheck))  # fmt: skip
settings.register_profile("thorough", settings.get_profile("seeded"), derandomize=False, max_examples=1500)
settings.load_profile("seeded")


@pytest.fixture
def unavailable():
    """Skips a test that lacks something, but fails it in CI, where nothing may be missing."""
    return pytest.fail if os.environ.get("CI") == "true" else pytest.skip


@pytest.fixture
def shared(unavailable):
    """Reads a set of cases that is kept outside the project."""
    if not cases.DIRECTORY.is_dir():
        unavailable(f"the outside test data is not at {cases.DIRECTORY}; set ALMOSTJSON_CASES")
    return cases.read


@pytest.fixture
def cli(tmp_path, monkeypatch, capsysbinary):
    """Runs the command in this process, in an empty directory. Gives the status, stdout and stderr."""
    from almostjson.cli.main import main

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")

    def run(*arguments, text=None):
        if text is not None:
            (tmp_path / "in").write_bytes(text if isinstance(text, bytes) else text.encode())
            arguments = (*arguments, "in")
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return status, *(stream.decode(errors="surrogateescape") for stream in capsysbinary.readouterr())

    return run


@pytest.fixture
def python():
    """Runs a new interpreter, and gives what it printed."""
    return lambda code: (
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    )


class Copy:
    """The package laid out as in a wheel, where a test may edit its files."""

    def __init__(self, folder, source=None):
        self.package = folder / "almostjson"
        shutil.copytree(source or ROOT / "src" / "almostjson", self.package)
        if source is None:
            shutil.copytree(ROOT / "grammars", self.package / "grammars")

    def run(self, *arguments):
        """Runs a new interpreter that imports this copy, and gives what it printed."""
        done = subprocess.run(
            [sys.executable, "-B", *arguments], capture_output=True, encoding="utf-8", cwd=self.package.parent
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def replace(self, name, old, new):
        text = (self.package / name).read_text(encoding="utf-8")
        assert old in text
        (self.package / name).write_text(text.replace(old, new), encoding="utf-8")


@pytest.fixture(scope="session")
def package_with_tables(tmp_path_factory):
    """Stale tables are no fault of the code, so the tests make their own where they have to."""
    from almostjson.compiler.tables import fresh_tables

    copy = Copy(tmp_path_factory.mktemp("package"))
    if not fresh_tables():
        copy.run("-m", "almostjson.compiler.tabulate")
    return copy.package


@pytest.fixture
def copy(tmp_path, package_with_tables):
    return Copy(tmp_path, package_with_tables)
