"""A seeded generator of documents that one writer, with one habit of escaping, filled with real text.

The text is what is installed beside the tests, so the cases differ between machines. Each file belongs to
one half: develop on `DEVELOPMENT`, and report on `HELD_OUT`.
"""

import json
import random
import re
import sysconfig
import zlib
from functools import cache
from pathlib import Path

import pytest

from tests.support.hard_damage import KEYS, left_raw

_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))
_PACKAGES = Path(pytest.__file__).parent.parent
_LARGEST_FILE = 200_000
_PATTERN = r"""(?:\bre\.\w+\(|^ +\()r'([^'\n]{4,200})'[,)]|\bre\.\w+\(r"([^"\n]{4,200})"[,)]"""
_FORMULA = r"(?<!\\)\\(?:frac|sum|alpha|beta|theta|sigma|mu|pi|times|sqrt|cdot|infty|le|ge)\b"
_ROOTS = ["C:", r"C:\Users\ada", r"D:\temp", r"C:\Program Files", r"\\server\share", "..", "%APPDATA%", ""]


def _lines(rng, path, text):
    """A few lines in a row, mostly around a backslash."""
    lines = text.split("\n")
    marked = [at for at, line in enumerate(lines) if "\\" in line]
    for at in [*rng.sample(marked, min(3, len(marked))), rng.randrange(len(lines))]:
        reach = rng.choice([0, 1, 3, 8])
        yield "\n".join(lines[max(0, at - reach) : at + reach + 1]).strip()


def _docstrings(rng, path, text):
    found = [each.strip() for each in re.findall(r'(?s):\n\s+r?"""(.*?)"""', text)]
    return [each for each in found if "\\" in each][:3] + found[:1]


def _patterns(rng, path, text):
    return ["".join(groups) for groups in re.findall(_PATTERN, text, re.MULTILINE)][:8]


def _formulas(rng, path, text):
    paragraphs = [each.strip() for each in text.split("\n\n") if re.search(_FORMULA, each)]
    return paragraphs + re.findall(r":math:`([^`]*\\[^`]*)`", "\n".join(paragraphs))


def _windows_path(rng, path, text):
    return ["\\".join(filter(None, [rng.choice(_ROOTS), *path.parts[-rng.randint(2, 4) :]]))]


def _paragraphs(rng, path, text):
    paragraphs = text.split("\n\n")
    return re.findall(r"(?m)^Summary: (.*)", text) + rng.sample(paragraphs, min(5, len(paragraphs)))


def _shell(rng, path, text):
    return _lines(rng, path, text) if re.match(r"#! ?\S*(?:sh|perl)\b", text) else []


_PYTHON = [(_STANDARD_LIBRARY, "*.py"), (_STANDARD_LIBRARY, "*/*.py"), (_PACKAGES, "**/*.py")]
SOURCES = {
    "Python": (_PYTHON, _lines),
    "JavaScript": ([(_PACKAGES, "**/*.js"), (Path("/usr/lib/node_modules"), "**/*.js")], _lines),
    "C": ([(Path("/usr/include"), "**/*.h"), (Path(sysconfig.get_path("include")), "**/*.h")], _lines),
    "shell and Perl": ([(Path("/usr/bin"), "*"), (Path("/usr/share/perl"), "**/*.pm")], _shell),
    "docstrings": (_PYTHON, _docstrings),
    "regular expressions": (_PYTHON, _patterns),
    "LaTeX": ([(_PACKAGES, "numpy/**/*.py")], _formulas),
    "Windows paths": (_PYTHON, _windows_path),
    "package metadata": ([(_PACKAGES, "*.dist-info/METADATA")], _paragraphs),
}


@cache
def _files(root, pattern):
    return sorted(root.glob(pattern), key=str)


def material(half, each=600):
    """Up to about `each` strings of every kind that this machine has."""
    rng, kinds = random.Random(half), {}
    for kind, (places, strings_of) in SOURCES.items():
        paths = [path for place in places for path in _files(*place)]
        paths = [path for path in paths if zlib.crc32("/".join(path.parts[-2:]).encode()) % 2 == half]
        for path in rng.sample(paths, len(paths)):
            if len(kinds.get(kind, ())) < each and path.is_file() and path.stat().st_size < _LARGEST_FILE:
                text = path.read_text(encoding="utf-8", errors="replace")
                for string in strings_of(rng, path, text):
                    if 0 < len(string) < 1500 and "\ufffd" not in string:
                        kinds.setdefault(kind, []).append(string)
    return kinds


def _json(string):
    return json.dumps(string, ensure_ascii=False)


def _leaving(letters):
    return lambda string: left_raw(_json(string), letters)


def _also_escaping(marks):
    return lambda string: re.sub(f"[{re.escape(marks)}]", r"\\\g<0>", _json(string))


def _single_quoted(string):
    return "'" + left_raw(_json(string), '"')[1:-1].replace("'", "\\'") + "'"


def _template(string):
    return "`" + re.sub(r"[\\`]|\$(?=\{)", r"\\\g<0>", string) + "`" if "\n" in string else _json(string)


def _block(string):
    fits = "\n" in string and '"""' not in string and string[0] != '"' and string[-1] not in '"\\'
    return f'"""{string}"""' if fits else _json(string)


# How each writer spells a string.
HABITS = {
    "backslashes not doubled": lambda string: re.sub(r'\\\\(?!(?:\\\\)*\\")|(\\.)', _halved, _json(string)),
    "raw line breaks": _leaving("nt"),
    "only quotes escaped": lambda string: '"' + re.sub(r'(?<!\\)"', r'\\"', string) + '"',
    "nothing escaped": lambda string: f'"{string}"',
    "Python repr": repr,
    "JavaScript literal": _single_quoted,
    "JavaScript template": _template,
    "block strings": _block,
    "escaped apostrophes": _also_escaping("'"),
    "escaped for a shell": _also_escaping("$`"),
    "escaped for Markdown": _also_escaping("_*"),
    "all punctuation escaped": _also_escaping("_*`#[]()!-."),
    "careful, but for a comma": _json,
}


def _halved(found):
    return found[1] or "\\"


def case(rng, strings, habit):
    """A case in the format of the labelled sets. The text is never valid JSON."""
    write, kinds = HABITS[habit], sorted(strings)
    while True:
        topic = rng.choice(kinds)
        keys = rng.sample(KEYS, rng.randint(1, 4))
        known = {key: rng.choice(strings[topic if rng.random() < 0.6 else rng.choice(kinds)]) for key in keys}
        members = [f"{write(key)}: {write(string)}" for key, string in known.items()]
        layout, joint = rng.choice([("{%s}", ", "), ("{\n  %s\n}", ",\n  ")])
        text = layout % (joint.join(members) + "," * (write is _json))
        try:
            json.loads(text)
        except ValueError:
            return {"kind": habit, "input": text, "expect": "value", "value": known}


def cases(seed, each, strings):
    rng = random.Random(seed)
    return [case(rng, strings, habit) for habit in HABITS for _ in range(each)]
