"""Whether what looks like a call is one, by where it stands in the reply."""

from __future__ import annotations

from enum import Enum, IntEnum
from typing import NamedTuple

from almostjson.calls.context import ReplyContext
from almostjson.calls.drafts import Evidence
from almostjson.calls.runs import Run

_LOOK_BACK = 200  # characters


class Lead(IntEnum):
    """What a call has before it on its line."""

    SENTENCE = 0
    INTRODUCTION = 1  # a bullet, a label, or a sentence that has ended
    NOTHING = 2


class Standing(Enum):
    QUOTED = "quoted"
    DOUBTFUL = "doubtful"
    MADE = "made"


class Place(NamedTuple):
    lead: Lead
    in_fence: bool
    is_adjacent: bool  # no prose or code stands between it and the last call, marker or fence
    is_first: bool  # nor anywhere before it
    last_call_end: int
    last_quoted: Run | None  # what follows a sample at once is one too


def lead_of(reply: ReplyContext, pos: int, floor: int, last_call_end: int) -> Lead:
    """`floor` is the end of the last call, marker, fence or reasoning."""
    if pos == floor:
        return Lead.NOTHING
    text, terminals = reply.text, reply.formats.terminals
    earliest = max(floor, pos - _LOOK_BACK)
    start = max(earliest, text.rfind("\n", earliest, pos) + 1)
    harmless = terminals["JOINED" if start == last_call_end else "OWN_LINE"]
    if harmless.fullmatch(text, start, pos):
        return Lead.NOTHING
    return Lead.INTRODUCTION if terminals["INTRODUCED"].fullmatch(text, start, pos) else Lead.SENTENCE


def standing_of(reply: ReplyContext, run: Run, place: Place) -> Standing:
    if run.evidence is Evidence.MARKER:
        return _of_marked(reply, run, place)
    return Standing.MADE if _is_made(reply, run, place) else Standing.QUOTED


def _of_marked(reply: ReplyContext, run: Run, place: Place) -> Standing:
    if place.is_first and not run.begins_with_name:
        return Standing.MADE
    text, terminals = reply.text, reply.formats.terminals
    is_sample = _is_sample(reply, run, place)
    names_a_tool = any(reply.is_tool(draft.name) for draft in run.drafts)
    if place.in_fence:
        is_in_code = not place.lead and reply.formats.is_mention(text, run.start)
        if is_sample or is_in_code or not (place.is_adjacent or names_a_tool or reply.tools is None):
            return Standing.QUOTED
    if (is_sample or not place.lead) and terminals["OPENS_QUOTATION"].match(text, run.start - 1):
        return Standing.QUOTED
    # Only a tool's name tells these from words: a call that has lost its opener, and one that is all name.
    if not (place.lead or names_a_tool) and (run.begins_with_name or not run.has_arguments):
        return Standing.QUOTED
    if run.begins_with_name and not names_a_tool:
        return Standing.DOUBTFUL
    is_within_sentence = not place.lead and terminals["GOES_ON"].match(text, run.end)
    return Standing.DOUBTFUL if is_sample or is_within_sentence or place.in_fence else Standing.MADE


def _is_made(reply: ReplyContext, run: Run, place: Place) -> bool:
    """For calls with no marker."""
    text, terminals = reply.text, reply.formats.terminals
    names_a_tool = any(reply.is_tool(draft.name) for draft in run.drafts)
    if not (names_a_tool or any(draft.evidence for draft in run.drafts)) or _is_sample(reply, run, place):
        return False
    first = run.drafts[0]
    if not (run.has_arguments or run.is_whole or first.is_cut):  # a name, and perhaps something before it
        has_lost_opener = names_a_tool and terminals["LIKE_ARGUMENTS"].match(text, run.end)
        may_be_link = run.evidence and run.end < len(text) and not has_lost_opener
        return bool(place.lead) and not (run.begins_with_name or may_be_link)
    goes_on = run.is_whole and terminals["GOES_ON"].match(text, run.end)
    if names_a_tool and run.evidence is Evidence.SHAPE:  # a list of calls is seldom anything else
        return bool(place.lead or terminals["SENTENCE_END"].match(text, run.end))
    if goes_on or not place.lead:
        return False
    if first.evidence >= Evidence.SHAPE or place.is_first:
        return True
    # A lone name(...) is also how a program calls a function, and how a list of tools shows one.
    if place.in_fence and not place.is_adjacent:
        return False
    has_keyword = first.whole or any(argument.key for argument in first.arguments)
    is_plain = not (first.error or any(argument.piece.refusal for argument in first.arguments))
    is_next_item = place.last_call_end >= 0 and terminals["NEXT_ITEM"].fullmatch(
        text, place.last_call_end, run.start
    )
    return bool(has_keyword or (is_plain and (place.lead is Lead.NOTHING or is_next_item)))


def _is_sample(reply: ReplyContext, run: Run, place: Place) -> bool:
    if place.is_first:
        return False
    text, terminals, quoted = reply.text, reply.formats.terminals, place.last_quoted
    earliest = max(0, place.last_call_end, run.start - _LOOK_BACK)
    is_next_sample = quoted and quoted.evidence == run.evidence and quoted.end >= earliest
    if quoted and is_next_sample and terminals["SCENERY"].fullmatch(text, quoted.end, run.start):
        return True
    return bool(terminals["SAMPLE"].search(text, earliest, run.start))
