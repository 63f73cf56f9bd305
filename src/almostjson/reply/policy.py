"""The tables that rank a reply's candidates, and set the risk of leaving each out."""

from __future__ import annotations

from almostjson.reply.candidates import Candidate, Grade, Rival
from almostjson.reply.table import Table
from almostjson.rules import OTHER_VALUE, STRAY_MEMBERS, SURROUNDING_TEXT, Risk, Rule


def _rule(id: str, risk: Risk, message: str) -> Rule:
    return Rule(id, risk, message, SURROUNDING_TEXT)


LEFT_OUT_RULES = (
    LESSER_VALUE := _rule(
        "lesser-value", Risk.INFERRED, "a value that looks less like the answer was left out"
    ),
    MISFIT_VALUE := _rule("misfit-value", Risk.INFERRED, "a value that misses the schema was left out"),
    CORRECTION := _rule("correction", Risk.LOSSY, "a later value that may correct this one was left out"),
    OTHER_DATA := _rule("other-data", Risk.INFERRED, "data in another format was left out"),
    FRAGMENT := _rule("fragment", Risk.LOSSY, "the value is one part of a document in another format"),
    STRAY_LINE := _rule("stray-line", Risk.LOSSY, "a line among the records holds no value"),
    BURIED_VALUE := _rule(
        "buried-value", Risk.INFERRED, "the value stands in a sentence or in open reasoning"
    ),
    UNFINISHED_REASONING := _rule(
        "unfinished-reasoning",
        Risk.LOSSY,
        "the reasoning goes on and never ends, so the value may be a draft",
    ),
)

_grade = Table(
    ("fills_block !broken", Grade.REAL),
    ("leads nested", Grade.REAL),
    # A broken value competes like any other, and is refused if it wins.
    ("template keyed", Grade.SLIGHT),
    ("template apart", Grade.SLIGHT),
    ("template", Grade.NONE),
    ("broken keyed", Grade.REAL),
    ("broken loose_record", Grade.LOOSE),
    ("broken apart starts_line begins_as_data holds_data", Grade.REAL),
    ("broken apart starts_line begins_as_data", Grade.SLIGHT),
    ("broken holds_data apart", Grade.SLIGHT),
    ("broken holds_data strings short_reply", Grade.SLIGHT),
    ("broken fills_block in_json_fence", Grade.REAL),
    ("broken fills_block holds_container", Grade.REAL),
    ("broken fills_block", Grade.SLIGHT),
    ("broken", Grade.NONE),
    # Set apart from the prose, or plainly JSON.
    ("notation !keyed", Grade.NONE),
    ("apart !trivial !scalar", Grade.REAL),
    ("apart", Grade.SLIGHT),
    ("keyed double_quoted", Grade.REAL),
    # In a sentence.
    ("guessed !evident object !trivial balanced", Grade.MENTIONED),
    ("guessed !evident", Grade.NONE),
    ("numbers in_mathematics", Grade.NONE),
    ("numbers citation", Grade.NONE),
    ("buried trivial", Grade.NONE),
    ("buried", Grade.MENTIONED),
    ("scalar", Grade.SLIGHT),
    ("numbers", Grade.SLIGHT),
    ("trivial", Grade.SLIGHT),
    ("object formula", Grade.SLIGHT),
    otherwise=Grade.REAL,
)

_loss = Table[Rule | None](
    ("misfit as_good !draft !broken !alike !cut_off", MISFIT_VALUE),
    ("as_good !draft", OTHER_VALUE),
    ("loose broken !restarted !as_well_placed", LESSER_VALUE),
    ("loose", STRAY_MEMBERS),
    ("!quoted cut_off", OTHER_VALUE),
    ("!broken repeat", None),
    ("corrects", CORRECTION),
    ("real", LESSER_VALUE),
    ("alike", LESSER_VALUE),
    ("object apart ends_reply", LESSER_VALUE),
    otherwise=None,
)


def grade_of(candidate: Candidate) -> Grade:
    """A value right after another is as good as that one."""
    grade, previous = _grade(candidate), candidate.previous
    if previous and not (candidate.footnote or candidate.broken):
        return max(grade, previous.grade)
    return grade


def loss_of(candidate: Candidate, answer: Candidate) -> Rule | None:
    """The rule under which it is left out, or None if it is no more than prose."""
    return _loss(Rival(candidate, answer))
