"""The marks in a reply that tell where a value may be, and where none counts."""

from __future__ import annotations

import re

_THOUGHT = r"(?:\w+:)?(?:think|thinking|thought|thoughts|reasoning|reflection|scratchpad)"
_THOUGHT_OPENS = (
    rf"<{_THOUGHT}(?: [^<>\n]{{0,200}})?>|\[THINK\]|◁think▷|<\|begin_of_thought\|>|<\|channel\|>analysis"
)
THOUGHT_CLOSES = re.compile(
    rf"(?i:</{_THOUGHT}>)|\[/THINK\]|◁/think▷|<\|end_of_thought\|>|<\|channel\|>final"
)
_TAG = r"(?i:json[\w+-]*)|[A-Za-z][\w+#.-]*(?=[ \t]*[\r\n{\[])"

# The survey has a method for each outer group.
LANDMARK = re.compile(
    r"(?=[`~<\[◁{｛［\"'“])(?:"
    rf"(?P<fence>(?:`{{3,}}|(?<![^\s])~{{3,}})[ \t]*(?P<tag>{_TAG})?)"
    rf"|(?P<thought>(?i:{_THOUGHT_OPENS}))"
    rf"|(?P<afterthought>{THOUGHT_CLOSES.pattern})"
    r"|(?P<opener>[{\[｛［])"
    r"""|(?P<member>(?<![^\s,>])["'“][^"'“”\n]{1,80}["'”][ \t]*[:：]"""
    r"""(?=\s*(?:["'“{\[0-9-]|(?:[tT]rue|[fF]alse|null|None)\b))))"""
)
