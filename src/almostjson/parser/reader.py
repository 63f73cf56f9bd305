"""Reads one payload in one dialect, and says why if it cannot."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache, partial

from almostjson.actions.editor import edits_of
from almostjson.actions.escapes import Escapes
from almostjson.compiler.loader import automaton_of, grammar_of
from almostjson.decoding import load_repaired
from almostjson.dialect import Dialect
from almostjson.errors import LimitError, RepairError
from almostjson.grammar.guards import Input
from almostjson.grammar.names import Feature
from almostjson.grammar.states import LONGEST_ROW, MOST_STATES, Option, RowTooLong
from almostjson.limits import Budget, Limits, exceeded
from almostjson.parser import policy, refusals
from almostjson.parser.cursor import Branch, Cursor, Log, entries_of
from almostjson.parser.driver import Parse, RestCost
from almostjson.parser.fast import FastRoute
from almostjson.parser.lexer import Lexers
from almostjson.parser.reading import Reading
from almostjson.parser.respelling import Respeller
from almostjson.parser.skim import Skimmer
from almostjson.rules import ALWAYS
from almostjson.text.edits import Edit, patch
from almostjson.text.strict import skip_blank, tokens_in


class Reader:
    def __init__(self, dialect: Dialect, *, records_tokens: bool = False, allows_cuts: bool = False) -> None:
        self.dialect = dialect
        self.grammar = grammar_of(dialect)
        self._features = dialect.features | {Feature.CUT_OFF} if allows_cuts else dialect.features
        self._allowed = self._features | {ALWAYS}
        self._records_tokens = records_tokens
        self.escapes = Escapes(self.grammar, self._features, bundles=not records_tokens)
        self._ignorable_at = lru_cache(maxsize=256)(self._list_ignorable)
        self._take_automaton()

    def _take_automaton(self) -> None:
        self._lexers = Lexers(automaton_of(self.dialect, self._records_tokens), self._features)
        self.respeller = None if self._records_tokens else Respeller(self._lexers, self.escapes)
        self._skimmer = partial(Skimmer, self.respeller) if self.respeller else None

    def parse(
        self,
        text: str,
        pos: int,
        budget: Budget,
        rest_cost: RestCost,
        widens: bool = True,
        slack: int = 0,
        checkpoint: Branch | None = None,
        on_refusal: Callable[[Reading], None] | None = None,
    ) -> Parse:
        if len(self._lexers.automaton.states) > MOST_STATES:
            self._take_automaton()
        document = Input(text, skip_blank(text, pos), self.grammar.syntax)
        route = FastRoute(document, self._lexers, budget, self._skimmer)
        parse = Parse(route, rest_cost, self._tokens_between, widens, slack)
        if on_refusal:
            parse.on_refusal = partial(self._report_refusal, text, pos, parse.failures, on_refusal)
        try:
            return parse.run(pos, checkpoint)
        except RowTooLong:
            message = f"a rule of a grammar module recurses over more than {LONGEST_ROW} tokens"
            hint = "write it with * or + instead"
            raise LimitError(message, text, pos, limit="max_depth", hint=hint) from None

    def _report_refusal(
        self,
        text: str,
        pos: int,
        failures: list[int],
        report: Callable[[Reading], None],
        under_way: list[Cursor],
    ) -> None:
        first, *others = (self._broken_off(text, pos, cursor, failures) for cursor in under_way)
        if first.error and all(each.error and each.error.pos == first.error.pos for each in others):
            report(first)

    def read(
        self,
        text: str,
        pos: int,
        budget: Budget,
        rest_cost: RestCost,
        widens: bool = True,
        on_refusal: Callable[[Reading], None] | None = None,
    ) -> Reading:
        """The cheapest reading at `pos`. Only a limit raises: a refusal is the reading's `error`.

        `on_refusal` may be shown the reading so far, if its error is sure long before its end.
        """
        parse = self.parse(text, pos, budget, rest_cost, widens, on_refusal=on_refusal)
        reading = self._cheapest(text, pos, parse, budget)
        if reading.cost:
            reading.costlier = partial(self._costlier, text, pos, budget.limits, rest_cost)
        return reading

    def _costlier(self, text: str, pos: int, limits: Limits, rest_cost: RestCost) -> list[Reading]:
        try:
            parse = self.parse(text, pos, Budget(limits, 0), rest_cost, slack=policy.PLAUSIBLE)
            readings = [self.reading_of(text, ending, parse) for ending in parse.endings]
        except LimitError:
            return []
        return [reading for reading in readings if not reading.error]

    def _cheapest(self, text: str, pos: int, parse: Parse, budget: Budget) -> Reading:
        if len(parse.endings) == 1:
            return self.reading_of(text, parse.endings[0], parse)
        readings = []
        for ending in parse.endings:
            readings.append(self.reading_of(text, ending, parse))
            budget.steps -= len(readings[-1].edits)
            if budget.steps < 0:
                raise exceeded(
                    "max_steps", budget.limits, text, parse.failures[-1] if parse.failures else pos
                )
        return policy.best_of(readings, self.grammar) if readings else self._failure(text, pos, parse)

    def reading_of(self, text: str, ending: Cursor, parse: Parse) -> Reading:
        stop, _, spans, _, log, cost = ending
        reading = Reading(spans[0], spans[-1], cost=cost, stop=stop)
        reading.failures = parse.failures
        try:
            whole = reading.start, reading.end
            edits = edits_of(text, entries_of(log), self.grammar, self.escapes, whole)
            reading.take_edits(edits)
            reading.error = self.forbidden(text, edits, parse.failures) or policy.far_fetched(
                text, reading, self.grammar
            )
            if not reading.error:
                reading.strict = patch(text, reading.edits, reading.start, reading.end)
                reading.value = load_repaired(reading.strict, text, reading.start)
        except RepairError as error:
            if error.code == "limit":
                raise
            reading.error = error
        return reading

    def ignorable(self, text: str, pos: int) -> tuple[int, list[Edit]]:
        """Passes over the comments and spaces that the dialect allows: where they end, and their edits."""
        log: Log = None
        while True:
            pos = skip_blank(text, pos)
            for option in self._ignorable_at(text[pos : pos + 1]):
                if match := option.terminal.match(text, pos):
                    assert option.ignored is not None
                    log, pos = (log, option.ignored, match.span()), match.end()
                    break
            else:
                return pos, self._edits(text, log)

    def _list_ignorable(self, character: str) -> list[Option]:
        return [
            option
            for option in self._lexers.automaton.ignored
            if option.terminal.module.name in self._features - {Feature.CUT_OFF}
            if not option.terminal.note.guard and option.terminal.may_match_at(character, 0)
        ]

    def _edits(self, text: str, log: Log, since: Log = None) -> list[Edit]:
        return edits_of(text, entries_of(log, since), self.grammar, self.escapes)

    def _tokens_between(self, text: str, start: Cursor, end: Cursor) -> object:
        try:
            edits = self._edits(text, end.log, start.log)
        except RepairError as error:
            return error.pos
        first = min(start.pos, edits[0].start) if edits else start.pos
        # An edit may reach back before the window, to the opener of a frame that was already open.
        return first, [token.group() for token in tokens_in(patch(text, edits, first, end.pos))]

    def forbidden(self, text: str, edits: list[Edit], failures: list[int]) -> RepairError | None:
        allowed = self._allowed
        for edit in edits:
            if edit.rule.feature not in allowed:
                return refusals.not_allowed(text, edit, edits, failures, self.dialect)
        return None

    def _failure(self, text: str, pos: int, parse: Parse) -> Reading:
        assert parse.stuck is not None
        reading = self._broken_off(text, pos, parse.stuck, parse.failures)
        reading.stuck = refusals.unexpected(text, reading.end, parse.stuck.state)
        reading.error = reading.error or reading.stuck
        return reading

    def _broken_off(self, text: str, pos: int, cursor: Cursor, failures: list[int]) -> Reading:
        reading = Reading(skip_blank(text, pos), skip_blank(text, cursor.pos))
        reading.failures = failures
        try:
            reading.edits = self._edits(text, cursor.log)
            reading.error = self.forbidden(text, reading.edits, failures)
        except RepairError as error:
            reading.error = error
        return reading


@lru_cache(maxsize=32)
def reader_for(dialect: Dialect, *, records_tokens: bool = False, allows_cuts: bool = False) -> Reader:
    return Reader(dialect, records_tokens=records_tokens, allows_cuts=allows_cuts)
