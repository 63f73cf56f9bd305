"""Follows the fences and the reasoning of a text, as the survey passes them."""

from __future__ import annotations

import re
from bisect import bisect_right

from almostjson.reply import appearance
from almostjson.reply.blocks import REASONING_END
from almostjson.reply.candidates import Setting
from almostjson.reply.landmarks import Lookout
from almostjson.reply.other_formats import front_matter_end
from almostjson.reply.page import Page
from almostjson.rules import CODE_FENCE, REASONING_BLOCK
from almostjson.text.edits import Edit
from almostjson.text.strict import skip_blank

_LABEL = r"[ \t]*(?:(?P<json>(?#label)[\w+-]*)|(?P<other>[A-Za-z][\w+#.-]*(?=[ \t]*(?:[\r\n]|(?#opener)))))?"


class Layout:
    """`marks` are the removals of the markers so far. Methods that take a marker give where to go on from."""

    def __init__(self, page: Page, start: int) -> None:
        self._page = page
        self.start = start
        self._front_matter_end = front_matter_end(page, start)
        self._fence: Setting | None = None
        self._reasoning_end = Lookout(page.text, page.patterns[REASONING_END])
        self._reasoning_closer = Lookout(page.text, page.patterns["(?#reasoning-closer)"])
        self.marks: list[Edit] = []
        self.blocks = [
            (skip_blank(page.text, start), Setting.BARE)
        ]  # it, each fence's, and what follows reasoning
        self._code_edges: list[int] = []  # where each fence of another language opens and closes
        self.open_reasoning: int | None = None  # where reasoning that is never closed begins

    @property
    def is_in_fence(self) -> bool:
        return self._fence is not None

    def leads_block(self, pos: int) -> bool:
        return self.blocks[-1][0] == pos

    def is_in_code(self, pos: int) -> bool:
        return bisect_right(self._code_edges, pos) % 2 == 1

    def setting_at(self, pos: int, is_apart: bool) -> Setting:
        """`is_apart` if the value leads its fence or follows another."""
        if self._fence is None:
            return Setting.EMBEDDED if pos < self._front_matter_end else Setting.BARE
        return self._fence if is_apart or self._fence is Setting.JSON_FENCE else Setting.EMBEDDED

    def next_closer_of_reasoning(self, pos: int) -> int:
        """Or the end of the text."""
        closer = self._reasoning_closer.next_from(pos)
        return closer.start() if closer else len(self._page.text)

    def pass_fence(self, fence: re.Match[str], may_open: bool) -> int:
        label = self._page.match(_LABEL, fence.end())
        assert label is not None
        if self._fence is None and not may_open:
            return fence.end()
        self.marks.append(Edit(fence.start(), label.end(), "", CODE_FENCE))
        if len(self._code_edges) % 2:
            self._code_edges.append(fence.start())
        if self._fence is not None and not label.lastgroup:
            self._fence = None
            return label.end()
        self._fence = Setting.JSON_FENCE if label["json"] else Setting.FENCE
        if label["other"]:
            self._code_edges.append(label.end())
        return self._begin_block(label.end())

    def pass_reasoning(self, opener: re.Match[str]) -> int:
        closer = self._reasoning_end.next_from(opener.end())
        if closer is None and not appearance.starts_line(self._page, opener.start()):
            return opener.end()  # a tag that is only mentioned
        end = closer.end() if closer else len(self._page.text)
        self.marks.append(Edit(opener.start(), end, "", REASONING_BLOCK))
        self.open_reasoning = None if closer else opener.end()
        return self._begin_block(end) if closer and self._fence is None else end

    def pass_lone_closer(self, closer: re.Match[str]) -> int:
        """The opening marker was in the prompt, and all so far was reasoning."""
        self.marks = [Edit(self.start, closer.end(), "", REASONING_BLOCK)]
        self.blocks, self._code_edges, self._fence = [], [], None
        return self._begin_block(closer.end())

    def _begin_block(self, pos: int) -> int:
        start = skip_blank(self._page.text, pos)
        self.blocks.append((start, self._fence or Setting.BARE))
        return start
