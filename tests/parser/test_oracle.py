"""The fast route and the search find what plain Earley finds over every way to cut the text."""

from math import inf

import pytest

from tests.support.optimality import PLAUSIBLE, product_cost, texts
from tests.support.oracle import Oracle


@pytest.fixture(scope="module")
def oracle():
    return Oracle()


@pytest.mark.parametrize(
    "text, tokens",
    [
        ("[1, /*c*/ 2]", "LSQB([) NUMBER(1) COMMA(,) BLOCK_COMMENT(/*c*/) NUMBER(2) RSQB(])"),
        ("[[1", "LSQB([) LSQB([) NUMBER(1) NO_MORE() NO_MORE()"),
    ],
)
def test_the_oracle_reads_gaps_and_places(oracle, text, tokens):
    assert " ".join(oracle.cheapest(text).tokens) == tokens


def test_the_product_finds_the_least_cost(oracle):
    least = {text: oracle.cheapest(text).cost for text in texts(seed=2, count=60)}
    plausible = {text: cost for text, cost in least.items() if cost <= PLAUSIBLE or cost == inf}
    assert {text: product_cost(text) for text in plausible} == plausible
    assert sum(0 < cost < inf for cost in plausible.values()) > 30
