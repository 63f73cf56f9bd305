"""A text that grows at its end."""

from __future__ import annotations

from bisect import bisect_left, bisect_right

_BLOCK = 2048  # smaller chunks are joined


class Buffer:
    """Offsets count from the text's true start, also once that is forgotten."""

    __slots__ = ("_blocks", "_starts", "end")

    def __init__(self) -> None:
        self.end = 0
        self._blocks = [""]  # not a StringIO, which takes four bytes for each character
        self._starts = [0]

    def append(self, new: str) -> None:
        if len(self._blocks[-1]) < _BLOCK:
            self._blocks[-1] += new
        else:
            self._blocks.append(new)
            self._starts.append(self.end)
        self.end += len(new)

    def between(self, start: int, end: int) -> str:
        starts, blocks = self._starts, self._blocks
        if start >= starts[-1]:
            return blocks[-1][start - starts[-1] : max(0, end - starts[-1])]
        return "".join(
            blocks[at][max(0, start - starts[at]) : end - starts[at]]
            for at in range(max(0, bisect_right(starts, start) - 1), bisect_left(starts, end))
        )

    def since(self, pos: int) -> str:
        return self.between(pos, self.end)

    def whole(self) -> str:
        """If nothing was forgotten. It takes the place of the blocks, so the text is held only once."""
        self._blocks, self._starts = ["".join(self._blocks)], [0]
        return self._blocks[0]

    def truncate(self, end: int) -> None:
        if end < self._starts[0]:
            self._blocks, self._starts = [""], [end]
        kept = bisect_right(self._starts, end)
        del self._blocks[kept:], self._starts[kept:]
        self._blocks[-1] = self._blocks[-1][: end - self._starts[-1]]
        self.end = end

    def forget(self, pos: int) -> None:
        """The text before `pos` will not be asked for again."""
        passed = bisect_right(self._starts, pos) - 1
        if passed > 0:
            del self._blocks[:passed], self._starts[:passed]
