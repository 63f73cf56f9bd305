"""Weighs whether a string's backslashes are escapes or text, by what the document shows of its writer."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from itertools import accumulate, compress
from typing import NamedTuple

from almostjson.actions.hints import Hints
from almostjson.caching import cached_property


class Escape:
    """The words of `//@ escape` for a token. Any other word names a cue."""

    NEWLINE = "newline"  # a raw line end
    CONTROL = "control"  # another raw control character
    DECODE = "decode"  # read as Python reads it
    CHARACTER = "character"  # stands for what follows the backslash
    NOTHING = "nothing"  # stands for nothing
    STRAY = "stray"  # the backslash starts no escape
    # These need no terminal.
    VALID = "valid"
    QUOTE = "quote"


class Pieces:
    """The inside of a string, cut at each backslash."""

    raw: dict[str, int]  # how often each character that JSON cannot hold stands in the plain text

    def __init__(self, text: str, parts: list[str]) -> None:
        self.text = text
        self.parts = parts  # plain text and tokens by turns
        self.tokens = parts[1::2]
        self.distinct = frozenset(self.tokens)

    @cached_property
    def offsets(self) -> list[int]:
        return list(accumulate(map(len, self.parts)))[:-1:2]

    def where(self, tokens: Collection[str]) -> list[int]:
        if self.distinct.isdisjoint(tokens):
            return []
        return list(compress(self.offsets, map(tokens.__contains__, self.tokens)))

    def among(self, tokens: Collection[str], places: list[int]) -> list[int]:
        """The places at which one of these tokens starts."""
        return places and list(set(places).intersection(self.where(tokens)))


class Signs(NamedTuple):
    """What a string shows of its writer, in counts that add up over a document."""

    strays: int = 0  # backslashes that can only be text
    doubled: int = 0  # two that stand for one
    raw_lines: int = 0
    raw_quotes: int = 0
    excess: int = 0  # marks that were escaped for no need


class Writer(NamedTuple):
    slips: bool  # left some backslash single
    raw_backslashes: bool  # left at least half of them single
    raw_lines: bool
    raw_quotes: bool
    escapes_too_much: bool


def total(signs: Iterable[Signs]) -> Signs:
    return Signs._make(map(sum, zip(*signs, strict=True)))


def writer_of(signs: Signs) -> Writer:
    strays, doubled, raw_lines, raw_quotes, excess = signs
    if excess > 2 * strays:
        return Writer(False, False, raw_lines > 0, raw_quotes > 0, True)
    return Writer(strays > 0, 0 < strays >= doubled, raw_lines > 0, raw_quotes > 0, False)


class Meanings:
    """A backslash is named by its offset, or all that are spelled alike by their token."""

    def __init__(self) -> None:
        self.text: set[int | str] = set()
        self.dropped: set[int | str] = set()
        self.continued: set[int] = set()  # a backslash that is text, and then an escaped line break
        self.doubts: Iterable[int] = ()  # escapes that may be text too


_PAIR, _QUOTE, _APOSTROPHE, _BREAK, _SHORT_CODE = "\\\\", '\\"', "\\'", "\\n", "\\u"
_CONTROLS = {"\\b", "\\f", "\\n", "\\r", "\\t"}
_BRACKETS = {"\\(", "\\)", "\\[", "\\]", "\\{", "\\}"}
_NO_LATEX = {"\\.", "\\-", "\\*"}
_MANY = 10  # so many of a sort are a habit, whatever each one looks like


class Sorts:
    """A set of tokens, sorted by what may be asked about them. Many strings have the same set."""

    def __init__(self, kinds: dict[str, str]) -> None:
        self.marks: set[str] = set()  # strays before a character that may have been escaped for no need
        self.letters: set[str] = set()  # the other strays
        self.escapes: set[str] = set()
        self.codes: set[str] = set()
        self.foreign: set[str] = set()
        self.decoded: set[str] = set()
        self.continuations: set[str] = set()
        for token, kind in kinds.items():
            if kind != Escape.STRAY:
                self._add_escape(token, kind)
            elif len(token) == 2 and _is_mark(token[1]):
                self.marks.add(token)
            else:
                self.letters.add(token)
        self.singles = self.escapes.difference(self.codes, (_PAIR, _QUOTE))

    def _add_escape(self, token: str, kind: str) -> None:
        self.escapes.add(token)
        if token[1] == "u":
            self.codes.add(token)
        if kind != Escape.VALID:
            self.foreign.add(token)
        if kind in (Escape.DECODE, Escape.NOTHING):
            (self.decoded if kind == Escape.DECODE else self.continuations).add(token)


def _is_mark(character: str) -> bool:
    return not (character.isspace() or (character.isascii() and character.isalnum()))


class Backslashes:
    """The backslashes of one string: the signs that they give, and what a given writer meant by them."""

    def __init__(self, tokens: Pieces, sorts: Sorts, hints: Hints, closer: str, is_block: bool) -> None:
        self._tokens = tokens
        self._count = tokens.tokens.count
        self._sorts = sorts
        self._hints = hints
        self._closer = closer
        self._is_block = is_block
        self._raw_lines = tokens.raw.get("\n", 0) + tokens.raw.get("\r\n", 0)
        self._raw_quotes = tokens.raw.get('"', 0)
        self._doubled = len(hints.starts("doubled")) - len(hints.shares) if _PAIR in tokens.distinct else 0
        strays = sum(map(sorts.letters.__contains__, tokens.tokens)) if sorts.letters else 0
        # Such as \0 and \v, which are escapes in other languages.
        self._unsure = tokens.among(sorts.letters, hints.starts("foreign")) if 0 < strays < _MANY else []
        self._strays = strays - len(self._unsure)
        marks = sorts.marks - _BRACKETS if self._strays else sorts.marks
        self.has_choice = bool(sorts.escapes or marks or self._unsure or _SHORT_CODE in tokens.distinct)

    def _escapes_at(self, cue: str) -> list[int]:
        return self._tokens.among(self._sorts.escapes, self._hints.starts(cue))

    def _is_bare(self, mark: str) -> bool:
        """Whether it also stands with no backslash."""
        return self._tokens.text.count(mark) > self._count("\\" + mark)

    # What the string shows.

    def signs(self) -> Signs:
        strays, doubled, excess = self._strays, self._doubled, 0
        if strays <= doubled and self._sorts.singles:
            strays += len(self._proofs())
        if self._sorts.marks and not self._sorts.letters:
            uneven = self._tokens.where(self._sorts.marks - self._even_marks)
            is_even = self._needless.issuperset(uneven)
            excess = self._excess() if is_even and not self._is_block else 0
            strays += not excess and (self._is_latex() or not (is_even or doubled))
        if 0 < strays < doubled and self._raw_lines:  # those in the code's own literals prove nothing
            doubled -= len(self._hints.in_quotations(self._hints.starts("doubled")))
        # One who escaped most quotes, or many line breaks, only forgot the rest.
        raw_quotes = self._raw_quotes and self._closer == '"' and self._raw_quotes > self._count(_QUOTE)
        raw_quotes = raw_quotes and self._count(_BREAK) + self._count("\\t") <= _MANY
        return Signs(strays, doubled, self._raw_lines, raw_quotes, excess)

    def _proofs(self) -> set[int]:
        """The escapes that show by themselves that they are text."""
        hints, where, foreign = self._hints, self._tokens.where, self._sorts.foreign
        if foreign and self._closer != '"':
            foreign = {token for token in foreign if not _is_from_repr(token)}
        if _APOSTROPHE in foreign and not self._is_bare("'"):
            foreign = foreign - {_APOSTROPHE}
        has_faults = foreign or self._raw_lines or self._sorts.letters or self._sorts.marks
        if not (has_faults or hints.starts("hint")):
            return set()
        proofs = set(self._escapes_at("command"))
        if _PAIR not in self._tokens.distinct or hints.shares:
            proofs.update(hints.in_paths([at for at in hints.starts("hint") if at not in proofs]))
        if has_faults and (self._raw_lines or not self._doubled):
            proofs.update(hints.in_literals(where(_CONTROLS)))
        places = where(foreign)
        proofs.update(hints.in_literals(places))
        if not self._doubled:
            proofs.update(hints.in_paths(places), hints.in_patterns(places))
        if self._raw_lines:
            proofs.update(self._needless_in_a_block() if self._is_block else where(self._sorts.continuations))
        return proofs

    def _needless_in_a_block(self) -> set[int]:
        """A block holds tabs, quotes and line breaks raw, so such an escape is likely the text's own."""
        where = self._tokens.where
        places = set(where(self._sorts.singles - {_BREAK})).difference(self._hints.starts("layout"))
        places.update(self._hints.in_quotations(where({_BREAK, _QUOTE})))
        places.update(at for at in where({_BREAK}) if self._tokens.text.endswith((" ", "\\r"), 0, at))
        return places - {0}  # Python's often open with a backslash

    @cached_property
    def _even_marks(self) -> set[str]:
        """Those that have their backslash wherever they stand."""
        return {token for token in self._sorts.marks if token.isascii() and not self._is_bare(token[1])}

    @cached_property
    def _needless(self) -> set[int]:
        cue = "placeholder" if self._closer == "`" and "\\$" in self._sorts.marks else "needless"
        return set(self._tokens.among(self._sorts.marks, self._hints.starts(cue)))

    def _excess(self) -> int:
        """The signs of escaping too much. From one who doubles, any mark outside LaTeX and code is one."""
        if "\\%" in self._sorts.marks and _NO_LATEX.isdisjoint(self._sorts.marks):
            return 0  # only LaTeX needs that
        places = self._tokens.among(self._sorts.marks, self._hints.starts("excess"))
        if self._doubled:
            return len(places) or not (self._is_latex() or self._is_all_in_code())
        text = self._tokens.text  # a pattern needs no backslash for its last anchor, or for these marks
        of_patterns = [at for at in places if at + 2 < len(text) and text[at + 1] not in "`_"]
        if self._is_latex():
            places = [at for at in places if text[at + 1] != "$"]
        return len(set(places).difference(self._hints.in_patterns(of_patterns)))

    def _is_all_in_code(self) -> bool:
        hints, places = self._hints, self._tokens.where(self._sorts.marks)
        in_code = {*hints.in_patterns(places), *hints.in_literals(places)}
        return in_code.issuperset(places)

    def _is_latex(self) -> bool:
        return self._hints.is_formula and _NO_LATEX.isdisjoint(self._sorts.marks)

    # What a writer meant.

    def verdict(self, writer: Writer) -> Meanings:
        verdict = Meanings()
        if self._sorts.marks:
            self._weigh_marks(writer, verdict)
        if not writer.slips:
            verdict.text.update(self._unsure)
        if _SHORT_CODE in self._tokens.distinct:
            verdict.text.update(self._tokens.among({_SHORT_CODE}, self._hints.starts("command")))
        if not self._sorts.escapes:
            return verdict
        if (
            writer.slips
            or writer.raw_lines
            or writer.raw_quotes
            or (self._sorts.marks and not verdict.dropped)
        ):
            self._weigh_escapes(writer, verdict)
        elif not (self._has_own_fault() or self._is_block or (self._raw_quotes and self._closer == '"')):
            verdict.doubts = self._doubts_of_any_writer()
            return verdict
        verdict.doubts = self._doubts(writer)
        return verdict

    def _has_own_fault(self) -> bool:
        return bool(self._raw_lines or self._sorts.marks or self._sorts.letters or self._sorts.continuations)

    def _weigh_marks(self, writer: Writer, verdict: Meanings) -> None:
        hints, marks = self._hints, self._sorts.marks
        if writer.escapes_too_much:
            verdict.dropped.update(self._even_marks - _BRACKETS if self._is_latex() else self._even_marks)
        needless = list(self._needless) if not marks <= _BRACKETS else []
        if needless and not writer.raw_backslashes:
            is_careful = writer.escapes_too_much or _PAIR in self._tokens.distinct
            kept = [] if is_careful else hints.in_paths(needless) + hints.in_patterns(needless)
            verdict.dropped.update(set(needless).difference(kept))
        verdict.text.update(needless)
        if writer.escapes_too_much or not (
            self._strays
            or (self._is_latex() and hints.starts("operator"))
            or (writer.raw_backslashes and self._is_all_in_code())
        ):
            verdict.text.update(marks)  # as they would be anyway, but now in doubt

    def _weigh_escapes(self, writer: Writer, verdict: Meanings) -> None:
        text, hints, where = verdict.text, self._hints, self._tokens.where
        if self._doubled and not (writer.raw_backslashes or self._strays or self._raw_lines):
            text.update(self._escapes_at("command") if self._sorts.singles else ())
        else:
            if self._sorts.singles:
                self._weigh_singles(writer, text)
            if self._sorts.codes and (writer.raw_backslashes or not self._doubled):
                by_hand = self._sorts.codes
                if self._tokens.text.isascii() and not (self._is_block or self._sorts.decoded):
                    by_hand = {*filter(_is_by_hand, by_hand)}
                text.update(hints.in_classes(where(self._sorts.codes)), hints.in_literals(where(by_hand)))
            if writer.raw_lines and self._sorts.escapes != {_PAIR} and self._is_verbatim(writer):
                self._keep_verbatim(writer, text)
        if _PAIR in self._tokens.distinct:
            self._weigh_pairs(writer, verdict)
        if self._raw_quotes and (quotes := where({_QUOTE})):
            inside = hints.in_literals(quotes)
            text.update(inside if len(inside) == len(quotes) or self._closer != '"' else ())

    def _weigh_singles(self, writer: Writer, text: set[int | str]) -> None:
        hints, singles = self._hints, self._sorts.singles
        places = self._tokens.where(singles)
        if len(places) > len(hints.starts("layout")):
            unsettled = set(places).difference(hints.starts("layout"))
            text.update(unsettled.intersection(hints.starts("suspect")))
            if rest := list(unsettled - text):
                text.update(unsettled.intersection(hints.starts("command")), hints.in_paths(rest))
                text.update(hints.in_classes(places), unsettled.intersection(hints.starts("doubt")))
                in_patterns = hints.in_patterns(places)
                text.update(at for at in in_patterns if not hints.is_at("break", at) or hints.is_one_pattern)
        text.update(hints.in_literals([at for at in places if at not in text]))
        if self._is_block and self._raw_lines:
            text.update(self._needless_in_a_block())
        elif writer.slips or self._raw_lines:
            text.update(self._sorts.continuations)
        if writer.raw_backslashes:
            text.update(self._sorts.decoded)
            text.update(token for token in singles & {_APOSTROPHE, "\\/"} if self._is_bare(token[1]))

    def _is_verbatim(self, writer: Writer) -> bool:
        """Text with raw line ends has no use for JSON's escapes, unless they lay out its lines too."""
        layout = self._hints.starts("layout") if self._sorts.singles else []
        breaks = len(layout) - len(self._hints.in_quotations(layout))
        if not breaks and writer.raw_backslashes and not self._hints.is_formula:
            return True
        return 0 < self._raw_lines >= 3 * breaks and self._hints.is_source

    def _keep_verbatim(self, writer: Writer, text: set[int | str]) -> None:
        text.update(self._sorts.singles)
        if self._sorts.singles or writer.raw_backslashes or self._raw_quotes:
            if self._sorts.codes and self._hints.is_source:
                text.update(self._sorts.codes)
            if self._raw_quotes >= self._count(_QUOTE) > 0:
                closers = [end for _, end in self._hints.literals]
                text.update(() if self._tokens.among({_QUOTE}, closers) else {_QUOTE})

    def _weigh_pairs(self, writer: Writer, verdict: Meanings) -> None:
        hints, text, doubled = self._hints, verdict.text, self._doubled
        is_raw = writer.raw_backslashes or (not (doubled or verdict.dropped) and bool(text))
        text.update(hints.shares)
        if writer.slips and not writer.raw_lines:
            continued = self._tokens.among({_PAIR}, hints.starts("continued"))
            if not is_raw:
                continued = [at for at in continued if self._tokens.text.startswith(("  ", "\\t"), at + 3)]
            verdict.continued = set(continued).difference(hints.in_quotations(continued))
        if self._strays and hints.starts("table"):
            text.update(self._tokens.among({_PAIR}, hints.starts("row")))
        elif is_raw and not (doubled and (hints.is_formula or self._doubles_in_literals(writer))):
            pairs = self._raw_pairs(writer)
            text.update({_PAIR} if len(pairs) == self._count(_PAIR) else pairs)
        elif (self._raw_lines or self._raw_quotes) and not writer.slips:
            halving_breaks_code = any(hints.is_at("whole", start) for start, _ in hints.literals)
            text.update({_PAIR} if halving_breaks_code else ())

    def _raw_pairs(self, writer: Writer) -> list[int]:
        """Those that are two backslashes, from a writer who does not double them."""
        hints, text, pairs = self._hints, self._tokens.text, self._tokens.where({_PAIR})
        if not writer.raw_lines:  # before an escaped quote, even this writer needs two
            pairs = [at for at in pairs if not text.startswith(_QUOTE, at + 2) or hints.is_at("whole", at)]
        # Before a name, two are likelier one that was doubled, unless the whole text was left as it is.
        before_names = [at for at in pairs if text[at + 2 : at + 3].isalnum()]
        is_doubled = hints.in_paths(before_names) if writer.raw_lines else before_names
        return hints.in_literals(pairs) if is_doubled else pairs

    def _doubles_in_literals(self, writer: Writer) -> bool:
        r"""Whether the code's own `\n` were all doubled, by one who then missed another backslash."""
        text, where = self._tokens.text, self._tokens.where
        doubled = [at for at in where({_PAIR}) if text[at + 1 : at + 3] in _CONTROLS]
        in_literals = self._hints.in_literals
        return not writer.raw_lines and bool(in_literals(doubled)) and not in_literals(where(_CONTROLS))

    def _doubts(self, writer: Writer) -> Iterator[int]:
        """If the writer left something raw. Where that was in another string, a plain line break is sure."""
        where, sure = self._tokens.where, set(self._sorts.codes)
        if not (self._raw_quotes or self._is_block):
            sure.add(_QUOTE)
            if not (writer.slips or self._has_own_fault()):
                sure.add(_BREAK)
        is_doubler = not writer.slips and self._shows_doubling(writer)
        yield from where(self._sorts.escapes - sure - ({_PAIR} if is_doubler else set()))
        yield from self._hints.in_quotations(where(sure - {_QUOTE}))
        yield from self._hints.in_patterns(where(sure & {_QUOTE}))
        yield from self._doubts_of_any_writer()

    def _shows_doubling(self, writer: Writer) -> bool:
        """By two backslashes before a name or a line end, outside the literals in which code has its own."""
        may_be_pasted = (self._is_block or writer.raw_quotes) and self._closer != "`"
        if may_be_pasted or _PAIR not in self._tokens.distinct:
            return False
        if self._closer == "`" and "\\`" in self._tokens.distinct:
            return True
        places = self._tokens.among({_PAIR}, self._hints.starts("doubling"))
        if not self._is_block:  # only code that writes code ends a literal in `\\n`
            text = self._tokens.text
            if any(text.startswith(("n'", "n" + _QUOTE), at + 2) for at in places):
                return True
        return len(self._hints.in_quotations(places)) < len(places)

    def _doubts_of_any_writer(self) -> Iterator[int]:
        hints, where = self._hints, self._tokens.where
        if self._sorts.singles and hints.starts("hint"):
            yield from self._escapes_at("doubt")
        if _APOSTROPHE in self._sorts.foreign and (self._is_bare("'") or not hints.starts("apostrophe")):
            yield from where({_APOSTROPHE})
        if self._closer == '"' and (codes := self._sorts.foreign - {_APOSTROPHE}):
            doubts = set(where(codes)).difference(hints.starts("code"))
            # Only then does repr take double quotes.
            if self._is_bare("'") and _QUOTE not in self._tokens.distinct:
                of_repr = where({*filter(_is_from_repr, codes)})
                doubts -= set(of_repr).difference(hints.in_quotations(of_repr))
            yield from sorted(doubts)


def _is_from_repr(token: str) -> bool:
    """Python writes only what cannot be seen as a code."""
    return token[1] in "xU" and not chr(int(token[2:], 16)).isprintable()


def _is_by_hand(code: str) -> bool:
    """A serializer writes its digits in lower case, and real text is made of what can be seen."""
    character = chr(int(code[2:], 16))
    return code != code.lower() or not (character.isprintable() or "\ud800" <= character <= "\udfff")
