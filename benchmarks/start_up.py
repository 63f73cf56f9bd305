"""What a new process pays for one small repair, over the same with json_repair, and for one tool call.

Both run from plain compiled copies in an empty environment, since an editable install's import hook would
add the same time to each and so flatter the ratio. Times are CPU time, the least of many rounds.
"""

import compileall
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import venv
from functools import partial
from importlib import import_module
from pathlib import Path

from almostjson.compiler.tables import fresh_tables
from benchmarks.peers import print_table
from benchmarks.timing import least

ROUNDS = 21
PACKAGES = ("almostjson", "almostjson.grammars", "lark", "json_repair")
TEXTS = {
    "`{a: 1,}`": "{a: 1,}",
    "a small repr": repr({"name": "Ada", "tags": ("x", "y"), "active": True, "boss": None}),
    "one inner quote": '{"a": "she said "no" twice"}',
    "the same within a sentence": 'Here it is: {"a": "she said "no" twice"} I hope that helps.',
}
CALLS = {
    "Hermes": '<tool_call>{"name": "tides", "arguments": {"port": "Oban"}}</tool_call>',
    "Qwen3-Coder": "On it.\n<tool_call>\n<function=tides>\n<parameter=port>\nOban\n</parameter>\n</function>",
    "pythonic": "[tides(port='Oban', days=2)]",
}
# As the scripts that pip writes for the two commands.
OUR_COMMAND = "import sys; from almostjson.cli.main import main; sys.exit(main())"
THEIR_COMMAND = "import sys; from json_repair.__main__ import cli; sys.exit(cli())"


def install(folder):
    """Gives the interpreter, which finds the copies when it runs in `folder`."""
    venv.create(folder / "venv", symlinks=True)
    for name in PACKAGES:
        (source,) = import_module(name).__path__
        shutil.copytree(source, folder.joinpath(*name.split(".")), dirs_exist_ok=True)
        compileall.compile_dir(folder.joinpath(*name.split(".")), quiet=1)
    return folder / "venv" / "bin" / "python"


def cpu_seconds(command, folder):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, cwd=folder, env={"PATH": os.defpath}, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure_calls(python, folder):
    codes = ["repair('{a: 1,}')", *(f"tool_calls({text!r})[0]" for text in CALLS.values())]
    programs = [[python, "-c", f"import almostjson; almostjson.{code}.risk"] for code in codes]
    repair, *calls = least(*(partial(cpu_seconds, each, folder) for each in programs), rounds=ROUNDS)
    return [(name, f"{own * 1e3:.0f}", f"{own / repair:.2f}") for name, own in zip(CALLS, calls, strict=True)]


def measure(python, folder):
    for label, text in TEXTS.items():
        (folder / "input").write_text(text, encoding="utf-8")
        programs = [
            [f"import almostjson; almostjson.repair({text!r}).risk"],
            [f"import json_repair; json_repair.loads({text!r})"],
            [OUR_COMMAND, "fix", "input"],
            [THEIR_COMMAND, "input"],
        ]
        runs = (partial(cpu_seconds, [python, "-c", *each], folder) for each in programs)
        library, their_library, command, their_command = least(*runs, rounds=ROUNDS)
        yield (
            label,
            *(f"{library * 1e3:.0f}", f"{library / their_library:.2f}"),
            *(f"{command * 1e3:.0f}", f"{command / their_command:.2f}"),
        )


if __name__ == "__main__":
    if not fresh_tables():
        print("The tables are stale; run `python -m almostjson.compiler.tabulate`.\n", file=sys.stderr)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        python = install(folder)
        headings = ["a process that repairs", "`repair`, ms", "over json_repair"]
        print_table([*headings, "`almostjson fix`, ms", "over its command"], measure(python, folder))
        print_table(["a process that reads one call", "ms", "over one repair"], measure_calls(python, folder))
