"""The fast route: take the first terminal that costs nothing, for as long as there is one."""

from __future__ import annotations

from collections.abc import Callable

from almostjson.grammar.guards import Input
from almostjson.grammar.names import Symbol
from almostjson.grammar.states import CLOSED
from almostjson.limits import Budget, exceeded
from almostjson.parser.cursor import DEPTH, Cursor, History, named, place_of, push
from almostjson.parser.lexer import Lexers
from almostjson.parser.skim import BalancedSkimmer, Skimmer
from almostjson.text.strict import past_blank

_CONTAINERS = {"{": CLOSED + Symbol.OBJECT, "[": CLOSED + Symbol.ARRAY}
_CHARACTERS_PER_STEP = 32

MakeSkimmer = Callable[[str, int, int, int], Skimmer | BalancedSkimmer]


class FastRoute:
    """With no `skimmer`, it reads token by token."""

    __slots__ = ("budget", "document", "lexers", "skimmer")

    def __init__(self, document: Input, lexers: Lexers, budget: Budget, skimmer: MakeSkimmer | None) -> None:
        self.document = document
        self.lexers = lexers
        self.budget = budget
        self.skimmer = skimmer

    def token_by_token(self) -> FastRoute:
        return FastRoute(self.document, self.lexers, self.budget, None)

    def heeding_evidence(self) -> FastRoute:
        skimmer = self.skimmer and BalancedSkimmer
        return FastRoute(self.document, self.lexers.heeding_evidence, self.budget, skimmer)

    def advance(self, cursor: Cursor, history: History, stop: int) -> Cursor:
        """Reads until no free terminal matches or `stop` is passed.

        This is `cursor.take` for the first move alone, written out because it runs for every token.
        """
        document, lexers, limits = self.document, self.lexers, self.budget.limits
        text, remember, max_depth = document.text, history.append, limits.max_depth
        skimmer = self.skimmer(text, document.origin, cursor.pos, stop) if self.skimmer else None
        has_users_rules = lexers.automaton.grammar.user_modules
        pos, state, spans, stack, log, cost = cursor
        while pos <= stop:
            lexer = lexers[state]
            if lexer.takes_entries_of and skimmer and stack:
                end, skimmed = skimmer.entries(lexer.takes_entries_of, pos, max_depth - stack[DEPTH], log)
                if end > pos:
                    remember((pos, state, spans, stack, log, cost))
                    pos, spans, log = end, (*spans[:-3], end - 1, end - 1, end), skimmed
            key, first = text[pos : pos + 1], pos
            if key <= " ":
                key, first = text[pos : pos + 2], pos + 1
                if not " !" <= key < "!":  # most often it is one space
                    first = past_blank(text, pos).end()  # type: ignore[union-attr]
                    key = key[:1] + text[first : first + 1]
            for option in lexer.free[key]:
                match = option.terminal.match(text, pos if option.zero_width else first)
                if match:
                    start, end = match.span()
                    guard = option.guard
                    if not guard or guard(place_of(document, spans, stack, start, end)):
                        break
            else:
                break
            if option.cost and has_users_rules and lexer.has_rival(key, text, pos, first, option):
                break
            before = pos, state, spans, stack, log, cost
            pos = end
            if option.ignored:
                remember(before)
                log, cost = (log, option.ignored, (start, end)), cost + option.cost
                continue
            name = option.name
            if option.zero_width:
                start = end = spans[-1] if spans else first
            if option.opens:
                room = max_depth - (stack[DEPTH] if stack else 0)
                if room < 1:
                    raise exceeded("max_depth", limits, text, start)
                container = _CONTAINERS.get(text[start:end]) if skimmer and lexer.takes_containers else None
                valid_until, log = (
                    skimmer.container(start, room, log) if container and skimmer else (start, log)
                )
                if container and valid_until > start:
                    name = container
                    pos = end = valid_until
                else:
                    for inner in option.opens:
                        cost += state.expects[inner.closed]
                        stack, state, spans = push(state, spans, stack), inner, ()
            while True:
                moves = state.moves.get(name) or state.work_out(name)
                price, plan, next_state, fold, closes, tied = moves[0]
                if tied:
                    return named(before)
                spans += (start, end)
                cost += price
                if plan:
                    log = log, plan, spans
                if next_state:
                    state = next_state
                    if fold:
                        spans = fold(spans)
                    break
                assert stack is not None
                name, start = closes, spans[0]
                state, spans, stack, _, _ = stack
                cost -= state.expects[name]
            remember(before)
        self.budget.steps -= (pos - cursor.pos) // _CHARACTERS_PER_STEP
        return named((pos, state, spans, stack, log, cost))
