import os
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings

import cases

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
