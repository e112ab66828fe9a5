import pytest

from graphtalk.query.execution import as_where, holds, run
from graphtalk.query.filters import AnyOf, Compare, Not, Op, Order
from tests.core.kb.making import BIKES, catalog

INDEX = catalog(bikes=BIKES).tables["bikes"]
FRENCH, ITALIAN = (Compare("Country", Op.IS, country) for country in ("France", "Italy"))


def test_rows_come_by_the_order_or_else_the_rating_with_empty_cells_last():
    assert run(INDEX, []) == [1, 3, 0, 2, 4]
    assert run(INDEX, [], Order("Price", descending=False)) == [4, 0, 1, 3, 2]
    assert run(INDEX, [Compare("Make", Op.IS, "Orlo")], Order("Range", descending=True)) == [2, 0, 4]
    assert run(INDEX, [], Order("Country", descending=False)) == [3, 0, 1, 2, 4]


@pytest.mark.parametrize(
    ("condition", "answers"),
    [
        (FRENCH, [True, False, False, False, None]),
        (AnyOf((FRENCH, ITALIAN)), [True, True, False, False, None]),
        (Compare("Electric", Op.IS, "no"), [True, False, True, False, None]),
        (Compare("Price", Op.MAX, 1150), [True, True, None, False, True]),
        (Compare("Extras", Op.IS, "rack"), [True, True, False, False, None]),
        (Compare("Shop Hours", Op.IS, "Sunday"), [False, True, True, False, None]),
    ],
)
def test_an_empty_cell_is_neither_a_match_nor_a_no(condition, answers):
    assert [holds(INDEX, row, condition) for row in range(5)] == answers
    for wanted, search in ((True, condition), (False, Not(condition))):
        assert set(run(INDEX, [search])) == {row for row, answer in enumerate(answers) if answer is wanted}


def test_a_filter_on_a_column_that_has_gone_matches_nothing():
    assert run(INDEX, [Not(Compare("Colour", Op.IS, "red"))]) == []


def test_where_has_the_contracts_shapes():
    filters = [
        Compare("Make", Op.IS, "Orlo"),
        Compare("Price", Op.ABOVE, 100.0),
        Compare("Price", Op.MAX, 3000.0),
        Compare("Test Ride", Op.IS, "06:00..11:59"),
        Not(AnyOf((FRENCH, ITALIAN))),
        AnyOf((Compare("Tier", Op.IS, "budget"), Compare("Tier", Op.IS, "luxury"))),
    ]
    assert as_where(INDEX, filters) == {
        "Make": "orlo",
        "Price": {"above": 100, "max": 3000},
        "Test Ride": {"min": "06:00", "max": "11:59"},
        "Country": {"not": ["france", "italy"]},
        "Tier": {"any": ["budget", "luxury"]},
    }
