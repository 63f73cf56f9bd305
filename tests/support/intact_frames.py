"""Real broken replies whose frame is intact, so that their value is known with no label.

The models were asked for `reasoning` and `answer`, each on a line of its own. Where a reply has just
those two lines of keys, all that stands between the frame's quotes is the strings' text.
"""

import re

from tests.support.cases import read

_FRAME = re.compile(
    r'[^{}]*\{\s*\n\s*"reasoning": "(?P<reasoning>.*)",'
    r'\s*\n\s*"answer": "(?P<answer>[^\n]*)"\s*\n\s*\}[^{}]*',
    re.DOTALL,
)
# A key again, a line that ends one string before another begins, a comment, or triple quotes.
_BROKEN_FRAME = re.compile(r'"(?:answer|reasoning)"\s*:|"[\s,+]*\n[\s+]*"|"[ +]*,\s*\n|" +# |^"""')


class Text(str):
    """Equals a string that differs only in how backslashes were read, which the frame does not tell."""

    def __eq__(self, other):
        return isinstance(other, str) and _skeleton(self) == _skeleton(other)

    __hash__ = str.__hash__


def _skeleton(text):
    text = re.sub(
        r"(?i)\\+(?:u([0-9a-f]{4})|x([0-9a-f]{2}))", lambda code: chr(int(code[1] or code[2], 16)), text
    )
    return re.sub(r"[^!-~]|[\\bfnrtv0]", "", text)


def cases():
    for row in read("wild"):
        frame = _FRAME.fullmatch(row["input"])
        if frame and not any(map(_BROKEN_FRAME.search, (frame["reasoning"], '"' + frame["answer"]))):
            value = {key: Text(text) for key, text in frame.groupdict().items()}
            yield {
                "id": row["id"],
                "kind": "intact frame",
                "input": row["input"],
                "expect": "value",
                "value": value,
            }
