"""Says what was searched for: "cheap Thai restaurants in the north that allow dogs"."""

from collections.abc import Sequence
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from graphtalk.dialogue.refining import UPPER_BOUNDS, comparisons
from graphtalk.kb.index import TableIndex
from graphtalk.kb.schema import Column, Kind
from graphtalk.nlg import labels
from graphtalk.nlg.cells import be, count_verb, noun
from graphtalk.nlg.flags import flag_predicate
from graphtalk.nlg.labels import Form, form_of
from graphtalk.nlg.templates import Wording
from graphtalk.nlg.text import Phrase, Text, Value, concat, join
from graphtalk.query.filters import AnyOf, Compare, Filter, Not, Op
from graphtalk.query.values import RANGE, plain_number, show_value
from graphtalk.text.english import plural

_AMOUNTS = {Op.MIN: "at_least", Op.MAX: "at_most", Op.ABOVE: "over", Op.BELOW: "under"}
_LEVELS = {**_AMOUNTS, Op.ABOVE: "higher_than", Op.BELOW: "lower_than"}
_COUNTS = {**_AMOUNTS, Op.ABOVE: "more_than", Op.BELOW: "fewer_than"}
_MOMENTS = {Op.MIN: "or_later", Op.MAX: "or_earlier", Op.ABOVE: "after", Op.BELOW: "before"}
_OPPOSITES = {Op.MIN: Op.BELOW, Op.MAX: Op.ABOVE, Op.ABOVE: Op.MAX, Op.BELOW: Op.MIN}
_RANGED = (Kind.QUANTITY, Kind.TIME, Kind.DATE)


class Place(IntEnum):
    """Where a condition stands in the phrase."""

    BEFORE_NOUN = 0
    NOUN = 1
    AFTER_NOUN = 2
    WITH = 3
    CLAUSE = 4


class Modifier(NamedTuple):
    place: Place
    text: Text
    as_clause: Text = ()
    """Of a "with" phrase, for where it stands among clauses: "that have parking"."""


class SearchWriter:
    def __init__(self, index: TableIndex, wording: Wording) -> None:
        self.index, self.schema, self.wording = index, index.schema, wording

    def describe(self, filters: Sequence[Filter], one: bool = False, others: bool = False) -> Text:
        """The noun phrase, with no article or number. `others`: some rows were ruled out by name."""
        order = {column.name: place for place, column in enumerate(self.schema.columns)}

        def position(condition: Filter) -> tuple[bool, bool, bool, int]:
            first = comparisons(condition)[0]
            column = self.index.columns[first.column].column
            is_quality = labels.is_quality(column, str(first.value))
            return "price" not in column.label, column.kind is not Kind.SCALE, not is_quality, order[column.name]

        modifiers, rest = [], sorted(self._joined(filters), key=position)
        while rest:
            condition = rest.pop(0)
            if items := [other for other in rest if self._is_further_item(condition, other)]:
                rest = [other for other in rest if other not in items]
                compares = [compare for each in (condition, *items) for compare in comparisons(each)]
                modifiers.append(self._clause(compares, False, one, last="and"))
                continue
            if partner := next((other for other in rest if _is_range(condition, other)), None):
                rest.remove(partner)
            modifiers.append(self._modifier(condition, partner, one))
        if any(each.place is Place.CLAUSE for each in modifiers):
            modifiers = [Modifier(Place.CLAUSE, each.as_clause) if each.as_clause else each for each in modifiers]
        before, kinds, after, with_, clauses = ([each.text for each in modifiers if each.place is at] for at in Place)
        with_, clauses = _merged(with_, ("with ", "without ")), _merged(clauses, ("that ",))
        head = join([*before, *(kinds or [concat(self.schema.label if one else self.schema.plural)])])
        head = self.wording.phrase("other", plural=head) if others else head
        return join([head, *after, self.wording.series(with_), self.wording.series(clauses)])

    def _joined(self, filters: Sequence[Filter]) -> list[Filter]:
        """Values that one column must not have make one condition: "not Thai or Greek"."""
        joined: dict[object, Filter] = {}
        for condition in filters:
            compares = comparisons(condition)
            name, is_exact = compares[0].column, all(each.op is Op.IS for each in compares)
            kind = self.index.columns[name].column.kind
            group = (type(condition), name) if is_exact and kind in (Kind.TEXT, Kind.LIST) else condition
            match joined.get(group), condition:
                case Not() as earlier, Not():
                    joined[group] = Not(AnyOf((*comparisons(earlier), *compares)))
                case earlier, _:
                    joined[group if earlier is None else condition] = condition
        return list(joined.values())

    def _is_further_item(self, one: Filter, other: Filter) -> bool:
        """Whether both ask for an item of the same list."""
        if not isinstance(one, Compare) or not isinstance(other, Compare) or one.column != other.column:
            return False
        column = self.index.columns[one.column].column
        is_clause = not labels.relation(column, self.schema.label)
        return column.kind is Kind.LIST and one.op is other.op is Op.IS and is_clause

    def _modifier(self, condition: Filter, partner: Filter | None, one: bool) -> Modifier:
        negated, compares = isinstance(condition, Not), comparisons(condition)
        names = dict.fromkeys(compare.column for compare in compares)
        if len(names) > 1:
            parts = [self._clause([each for each in compares if each.column == name], negated, one) for name in names]
            return Modifier(
                Place.CLAUSE, self.wording.series((part.text for part in parts), "and" if negated else "or")
            )
        column = self.index.columns[compares[0].column].column
        if negated and len(compares) == 1 and compares[0].op in _OPPOSITES and column.kind is not Kind.HOURS:
            return self._clause([replace(compares[0], op=_OPPOSITES[compares[0].op])], False, one)
        if partner:
            low, high = sorted((*compares, *comparisons(partner)), key=lambda each: each.op in UPPER_BOUNDS)
            between = self.wording.phrase("between", low=self._value(low), high=self._value(high))
            return self._clause([low], False, one, between)
        if len(compares) == 1 and (ends := self._ends(column, compares[0])):
            return self._clause(compares, negated, one, ends)
        if all(compare.op is Op.IS for compare in compares):
            if not negated and column.name == self.schema.key and column.kind is Kind.TEXT:
                called = self.wording.series(map(self._value, compares), "or")
                return Modifier(Place.AFTER_NOUN, self.wording.phrase("called", name=called))
            values = self.index.values(column.name)
            if not negated and all(
                labels.names_kind(column, str(each.value), self.schema.label, values) for each in compares
            ):
                if any(self.index.columns[column.name].place(str(each.value)) is None for each in compares):
                    return self._clause(compares, negated, one)  # "No inns" would be untrue if another table has one.
                return Modifier(Place.NOUN, self.wording.series((self._kind(each, one) for each in compares), "or"))
            if not negated and all(labels.leads(column, str(compare.value)) for compare in compares):
                return Modifier(Place.BEFORE_NOUN, self.wording.series(map(self._value, compares), "or"))
            if not negated and len(compares) == 1 and show_value(self.index, compares[0]).lower() == "studio":
                return Modifier(Place.BEFORE_NOUN, self._value(compares[0]))
            if not negated and (relation := labels.relation(column, self.schema.label)):
                return Modifier(Place.AFTER_NOUN, join([relation, self._places(compares, relation)]))
        return self._clause(compares, negated, one)

    def _ends(self, column: Column, compare: Compare) -> Text:
        """ "Between 17:00 and 23:59" or "in February", for a value that is a range."""
        if column.kind not in _RANGED or compare.op not in (Op.IS, Op.ABOUT) or RANGE not in str(compare.value):
            return ()
        if " to " not in show_value(self.index, compare):
            return self.wording.phrase("during", value=self._value(compare))
        low, high = (self._value(Compare(column.name, Op.IS, end)) for end in str(compare.value).split(RANGE, 1))
        return self.wording.phrase("between", low=low, high=high)

    def _kind(self, compare: Compare, one: bool) -> Text:
        value = str(compare.value)
        if one:
            return self._value(compare)
        return concat(Value(plural(value), "user", self.schema.name, compare.column))

    def _places(self, compares: Sequence[Compare], relation: str) -> Text:
        def place(compare: Compare) -> Text:
            return join([labels.place_article(relation, str(compare.value)), self._value(compare)])

        return self.wording.series(map(place, compares), "or")

    def _clause(
        self, compares: Sequence[Compare], negated: bool, one: bool, between: Text = (), last: str = "or"
    ) -> Modifier:
        phrase, first = self.wording.phrase, compares[0]
        column = self.index.columns[first.column].column
        exact = not between and all(compare.op is Op.IS for compare in compares)
        value = between or self.wording.series((self._bound(column, compare) for compare in compares), last)
        form, relation = form_of(column), labels.relation(column, self.schema.label)
        if first.op is Op.FILLED:
            return self._with(column.label if negated else phrase("any", label=column.label), negated, one)
        if form is Form.FLAG:
            holds = (first.value == "yes") != negated
            verb, rest = flag_predicate(column, True)
            if verb == "has" and not column.says:
                return self._with(rest, not holds, one)
            return self._that(*flag_predicate(column, holds), one=one)
        if column.kind is Kind.HOURS and not (relation and exact and str(first.value).endswith("day")):
            timed = first.op in (Op.IS, Op.MIN, Op.MAX, Op.ABOUT) and not between
            when = join([("at" if str(first.value)[:1].isdigit() else "on") if timed else "", value])
            return self._that("is", phrase("open" if "open" in column.label else "available", when=when), one, negated)
        if relation and exact:
            return self._that("is", join([relation, self._places(compares, relation)]), one, negated)
        if exact and negated and all(labels.is_quality(column, str(compare.value)) for compare in compares):
            return self._that("is", value, one, negated)
        if form is Form.COUNT:
            amount = join([value, labels.counted(column.label, compares[-1].value == 1 and not between)])
            verb = count_verb(column, self.schema)
            return self._with(amount, negated, one) if verb == "has" else self._that(verb, amount, one, negated)
        if form in (Form.VERB, Form.PARTICIPLE) and not (negated and labels.past_event(column)):
            words = labels.verb_phrase(column)
            if labels.is_moment(column):
                moment = not between and first.op not in (Op.ABOVE, Op.BELOW)
                preposition = {Kind.TIME: " at", Kind.DATE: " on"}.get(column.kind, " in")
                words = labels.without_preposition(words) + preposition * moment
            if form is Form.PARTICIPLE:
                return self._that("is", join([words, value]), one, negated)
            verb, _, rest = words.partition(" ")
            return self._that(verb, join([rest, value]), one, negated)
        verb = be(column)
        if first.op is Op.CONTAINS or (column.kind is Kind.LIST and exact):
            verb = "include" if verb == "are" else "includes"
            if negated:
                verb = "do not include" if verb == "include" else "does not include"
        elif negated:
            value = phrase("not", what=value)
        return Modifier(Place.CLAUSE, phrase("whose", label=noun(column), verb=verb, value=value))

    def _with(self, what: Phrase, negated: bool, one: bool) -> Modifier:
        text = self.wording.phrase("without" if negated else "with", what=what)
        return Modifier(Place.WITH, text, self._that("has", what, one, negated).text)

    def _that(self, verb: str, rest: Phrase, one: bool, negated: bool = False) -> Modifier:
        if negated and verb != "is":
            verb, rest = "does", join([labels.for_several(verb), rest])
        rest = self.wording.phrase("not", what=rest) if negated else rest
        predicate = join([verb if one else labels.for_several(verb), rest])
        return Modifier(Place.CLAUSE, self.wording.phrase("that", predicate=predicate))

    def _value(self, compare: Compare) -> Text:
        column, shown = self.index.columns[compare.column].column, show_value(self.index, compare)
        if (
            form_of(column) is Form.COUNT and column.unit and not isinstance(compare.value, str)
        ):  # the label has the unit
            shown = plain_number(compare.value, ",")
        return concat(Value(shown, "user", self.schema.name, column.name))

    def _bound(self, column: Column, compare: Compare) -> Text:
        """ "Under £20", "after 19:00", or the value alone."""
        if compare.op is Op.FILLED:
            return ()
        if labels.is_moment(column):
            templates = _MOMENTS
        elif column.kind is Kind.SCALE:
            templates = _LEVELS
        else:
            templates = _COUNTS if form_of(column) is Form.COUNT and not column.unit else _AMOUNTS
        template = "about" if compare.op is Op.ABOUT else templates.get(compare.op)
        return self.wording.phrase(template, value=self._value(compare)) if template else self._value(compare)


def _merged(phrases: Sequence[Text], openings: Sequence[str]) -> list[Text]:
    """ "With parking and a garden": one of `openings` is not said twice running."""
    repeats = [False, *(a[0] == b[0] and a[0] in openings for a, b in pairwise(phrases))]
    return [phrase[1:] if repeated else phrase for phrase, repeated in zip(phrases, repeats, strict=False)]


def _is_range(one: Filter, other: Filter) -> bool:
    """ "Between" includes its ends, so only inclusive bounds make one."""
    if not isinstance(one, Compare) or not isinstance(other, Compare) or one.column != other.column:
        return False
    return {one.op, other.op} == {Op.MIN, Op.MAX}
