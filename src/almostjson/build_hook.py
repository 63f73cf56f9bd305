"""The step that `pyproject.toml` adds to the build. Nothing imports it at run time."""

from __future__ import annotations

import os
import subprocess
import sys

from setuptools.command.build_py import build_py


class BuildWithRegexes(build_py):
    editable_mode: bool  # type: ignore[misc]

    def run(self) -> None:
        # An editable install copies nothing, but only a copy has the grammars inside the package.
        is_editable, self.editable_mode = self.editable_mode, False
        super().run()
        self.editable_mode = is_editable
        copy = os.path.join(self.build_lib, "almostjson", "text")
        folder = os.path.abspath(self.get_package_dir("almostjson.text") if is_editable else copy)
        # The package works without the file, so a failure must not stop an install.
        command = [sys.executable, "-B", "-m", "almostjson.precompile", folder]
        subprocess.run(command, cwd=self.build_lib, check=False)
