"""Words the acts about searches and rows."""

from collections.abc import Sequence

from graphtalk.dialogue import acts
from graphtalk.dialogue.acts import RowAct, SearchAct, Searched
from graphtalk.dialogue.refining import comparisons
from graphtalk.kb.index import TableIndex
from graphtalk.kb.schema import Column, Kind
from graphtalk.nlg import labels
from graphtalk.nlg.cells import CellWriter, be, noun, with_unit
from graphtalk.nlg.conditions import SearchWriter
from graphtalk.nlg.templates import Wording
from graphtalk.nlg.text import Text, Value, capitalize, concat, join, plain
from graphtalk.query.filters import Compare, Filter, Op, column_of
from graphtalk.query.values import show_value

MOST_QUOTED_WORDS = 8
"""Of the user's own words that are said back."""
MOST_SEARCHABLE = 5


def table_of(act: SearchAct | RowAct) -> str:
    if isinstance(act, acts.UnheldWish | RowAct):
        return act.table
    return act.searched.table


def searchable(index: TableIndex) -> list[Column]:
    """The columns to name when asked what can be searched by."""
    schema = index.schema
    useful = [
        column
        for column in schema.columns
        if column.name != schema.key and column.kind not in (Kind.CONTACT, Kind.FLAG)
    ]
    shared = [
        column for column in useful if column.kind is not Kind.TEXT or len(index.values(column.name)) < len(index.rows)
    ]
    return [column for column in shared if noun(column)[0] != "“"][:MOST_SEARCHABLE]


class SentenceWriter:
    def __init__(self, index: TableIndex, wording: Wording) -> None:
        self.index, self.schema, self.wording = index, index.schema, wording
        self.cells, self.searches = CellWriter(index, wording), SearchWriter(index, wording)

    def say(self, act: SearchAct | RowAct) -> Text:
        say, cells = self.wording.say, self.cells
        match act:
            case acts.Offer():
                return self._offer(act)
            case acts.Best():
                return self._best(act)
            case acts.NoMatch():
                return self._no_match(act)
            case acts.NoMore():
                return say("no_more", search=self._search(act.searched))
            case acts.Tally():
                return self._tally(act)
            case acts.ValueList():
                return self._values(act)
            case acts.Figure():
                column = cells.column(act.column)
                figure = f"{act.value:,.2f}".removesuffix(".00")
                value = with_unit(column, Value(figure, "count", self.schema.name, column.name))
                return say(act.statistic, label=noun(column), value=value, **self._counted(act.searched))
            case acts.Extremes():
                lowest, highest = cells.value_for(act.lowest, act.column), cells.value_for(act.highest, act.column)
                label = noun(cells.column(act.column))
                return say("extremes", label=label, lowest=lowest, highest=highest, **self._counted(act.searched))
            case acts.NoData():
                return say("no_data", label=noun(cells.column(act.column)), search=self._search(act.searched))
            case acts.AskColumn():
                return self._ask_column(act)
            case acts.UnheldWish():
                wishes = self.wording.series(map(self._quote, act.wishes[:3]), "or")
                if act.searched_anyway:
                    return say("unheld_wish_left_out", wishes=wishes, plural=self.schema.plural)
                return join([say("unheld_wish", wishes=wishes, plural=self.schema.plural), self.columns_to_search()])
            case acts.Inform():
                return self._inform(act)
            case acts.Describe():
                return self._describe(act)
            case acts.Verdict():
                return self._verdict(act)
            case acts.Ranking():
                return self._ranking(act)
            case acts.AskRow(candidates=()):
                return say("ask_row", label=self.schema.label)
            case acts.AskRow():
                template = "ask_row_among" if len(act.candidates) > 1 else "did_you_mean"
                return say(template, rows=cells.names(act.candidates, act.highlights, "or"))
            case acts.UnknownName():
                unknown = say("unknown_name", kind=labels.with_article(self.schema.label), name=self._quote(act.text))
                return join(
                    [unknown, say("did_you_mean", rows=cells.names(act.similar, last="or")) if act.similar else ""]
                )
            case acts.UnheldQuestion(partly=True):
                return say("unheld_question_partly")
            case acts.UnheldQuestion():
                return say("unheld_question", rows=cells.names(act.rows, last="or") or self.schema.plural)

    def columns_to_search(self) -> Text:
        columns = self.wording.series(map(noun, searchable(self.index)), "or")
        return self.wording.say("help_columns", columns=columns) if columns else ()

    def _quote(self, text: str) -> Text:
        return self.wording.phrase("quoted", text=Value(" ".join(text.split()[:MOST_QUOTED_WORDS]), "user"))

    def _number(self, count: int) -> Text:
        return concat(Value(f"{count:,}", "count", self.schema.name))

    def _search(self, searched: Searched, one: bool = False) -> Text:
        return self.searches.describe(searched.filters, one, searched.others)

    def _counted(self, searched: Searched) -> dict[str, Text]:
        return {"count": self._number(searched.matches), "search": self._search(searched, searched.matches == 1)}

    def _ask_column(self, act: acts.AskColumn) -> Text:
        columns = [self.cells.column(name) for name in act.columns]
        relation = labels.relation(columns[0], self.schema.label)
        template = {"from": "ask_from", "to": "ask_to"}.get(relation or "", "ask_column")
        label = self.wording.series(map(noun, columns), "or")
        values = [Value(value, "kb", self.schema.name, columns[0].name) for value in act.options]
        options = self.wording.say("ask_options", values=self.wording.series(values, "or")) if values else ()
        return join([self.wording.say(template, search=self._search(act.searched), label=label), options])

    def _offer(self, act: acts.Offer) -> Text:
        say, searched = self.wording.say, act.searched
        remaining = say("remaining_one" if act.remaining == 1 else "remaining", count=self._number(act.remaining))
        remaining = remaining if act.remaining else ()
        if act.columns:
            found = say("found_one_to_tell" if searched.matches == 1 else "found_to_tell", **self._counted(searched))
            is_named = searched.matches == 1 and [*map(column_of, searched.filters)] == [self.schema.key]
            return join(
                [() if act.continued or is_named else found, self.cells.inform(act.rows, act.columns), remaining]
            )
        rows = self.cells.names(act.rows, act.highlights)
        if act.continued:
            return join([say("found_another" if len(act.rows) == 1 else "found_others", rows=rows), remaining])
        if searched.matches == 1 and not act.remaining:
            # The row's name follows, so it is not said as a condition too.
            unnamed = [each for each in searched.filters if not self._is_name(each)]
            return say("found_one", rows=rows, search=self.searches.describe(unnamed, True, searched.others))
        if not act.remaining:
            return say("found_all", rows=rows, **self._counted(searched))
        found = say("found_first" if searched.order else "found_some", rows=rows, **self._counted(searched))
        return join([found, remaining if len(act.rows) > 3 else ()])

    def _is_name(self, condition: Filter) -> bool:
        return isinstance(condition, Compare) and (condition.column, condition.op) == (self.schema.key, Op.IS)

    def _best(self, act: acts.Best) -> Text:
        say, cells, (first, *tied), order = self.wording.say, self.cells, act.rows, act.order
        if act.searched.matches == 1:
            found = say("found_one", rows=cells.name_with(first, [order.column]), **self._counted(act.searched))
            return join([found, cells.inform(act.rows, act.columns, named=True)])
        superlative = cells.degree(order.column, order.descending, of_two=act.searched.matches == 2 and not act.ties)
        value = cells.beside_degree(first, order.column)
        told = [say("best", row=cells.name(first), superlative=superlative, value=value, **self._counted(act.searched))]
        if act.ties:
            rows = cells.names(tied) if len(tied) == act.ties else ()
            rows = rows or self.wording.phrase(
                "best_other" if act.ties == 1 else "best_others", count=self._number(act.ties)
            )
            verb = "is" if plain(superlative).startswith("is ") else "does"
            told.append(say("best_tied", verb=verb if act.ties == 1 else labels.for_several(verb), rows=rows))
        return join([*told, cells.inform(act.rows, act.columns, named=not act.ties)])

    def _no_match(self, act: acts.NoMatch) -> Text:
        nothing = self.wording.say("no_match", search=self._search(act.searched))
        if not act.give_up:
            return nothing
        by_column = {column_of(condition): condition for condition in act.give_up}
        conditions = self.wording.series(
            self._condition(self.cells.column(name), each) for name, each in by_column.items()
        )
        template = "relax_one" if act.would_match == 1 else "relax"
        return join([nothing, self.wording.say(template, conditions=conditions, count=self._number(act.would_match))])

    def _condition(self, column: Column, condition: Filter) -> Text:
        """ "The area". Where the label is no noun, it or the value that was asked for is quoted."""
        first = comparisons(condition)[0]
        if column.kind is Kind.FLAG:
            return self._quote(column.label)
        if noun(column).startswith("“") and column.kind is not Kind.DATE and first.op is not Op.FILLED:
            return self._quote(show_value(self.index, first))
        return self.wording.phrase("the", label=noun(column))

    def _tally(self, act: acts.Tally) -> Text:
        say = self.wording.say
        told = [say("count_one" if act.searched.matches == 1 else "count", **self._counted(act.searched))]
        if act.narrowed:
            told.append(say("count_narrowed", **self._counted(act.narrowed)))
        if act.total:
            told.append(say("count_of_total", count=self._number(act.total)))
        return join(told)

    def _values(self, act: acts.ValueList) -> Text:
        column = self.cells.column(act.column)
        values = [with_unit(column, Value(value, "kb", self.schema.name, column.name)) for value in act.values]
        if not act.complete:
            template, told = "values_some", join(values, ", ")
        else:
            template, told = "values" if len(values) > 1 else "values_one", self.wording.series(values, "or")
        search = self._search(act.searched)
        return self.wording.say(template, search=search, label=noun(column), verb=be(column), values=told)

    def _inform(self, act: acts.Inform) -> Text:
        """A question about a yes/no cell is a yes/no question."""
        if len(act.rows) == len(act.columns) == 1 and self.cells.column(act.columns[0]).kind is Kind.FLAG:
            holds = self.index.flag(act.rows[0], act.columns[0])
            if holds is not None:
                return self.wording.say("yes" if holds else "no", facts=self.cells.facts(act.rows[0], act.columns))
        return self.cells.inform(act.rows, act.columns)

    def _describe(self, act: acts.Describe) -> Text:
        """ "Lantern House is a cheap Thai restaurant in the old town", and then the other cells."""
        cells = self.index.rows[act.row]
        inline = [name for name in act.columns if self._fits_noun_phrase(self.cells.column(name), cells[name])]
        rest = [name for name in act.columns if name not in inline]
        if not inline:
            told = self.cells.facts(act.row, rest)
            return capitalize(told) or self.wording.say("tell_name", row=self.cells.name(act.row))
        phrase = self.searches.describe([self._equal_to(act.row, name) for name in inline], one=True)
        quoted = [self._as_cell(piece, act.row) if isinstance(piece, Value) else piece for piece in phrase]
        description = join([labels.with_article(plain(phrase)).split()[0], tuple(quoted)])
        return capitalize(self.cells.facts(act.row, rest, description=description))

    def _equal_to(self, row: int, name: str) -> Compare:
        number = self.index.number(row, name) if self.cells.column(name).kind is Kind.QUANTITY else None
        return Compare(name, Op.IS, self.index.rows[row][name] if number is None else number)

    def _as_cell(self, value: Value, row: int) -> Value:
        return Value(self.index.rows[row][value.column or ""], "kb", value.table, value.column, row)

    def _fits_noun_phrase(self, column: Column, cell: str) -> bool:
        is_count = labels.form_of(column) is labels.Form.COUNT and cell.replace(",", "").isdigit()
        is_kind = labels.names_kind(column, cell, self.schema.label, self.index.values(column.name))
        return (
            is_count or is_kind or labels.leads(column, cell) or labels.relation(column, self.schema.label) is not None
        )

    def _verdict(self, act: acts.Verdict) -> Text:
        cells, rows = self.cells, (*act.yes, *act.no)
        if act.yes and act.no:
            verdict = self.wording.say("yes_and_no", yes=cells.names(act.yes), no=cells.names(act.no))
            flags_only = all(cells.column(name).kind is Kind.FLAG for name in act.columns)
            return join([verdict, () if flags_only else cells.inform(rows, act.columns)])
        facts = self._run_on([cells.facts(row, act.columns) for row in rows])
        return join([self.wording.say("yes" if act.yes else "no", facts=facts), cells.gaps(rows, act.columns)])

    @staticmethod
    def _run_on(sentences: Sequence[Text]) -> Text:
        return join([sentences[0], *map(capitalize, sentences[1:])])

    def _ranking(self, act: acts.Ranking) -> Text:
        cells, (first, *rest), name = self.cells, act.rows, act.order.column
        if act.tied:
            facts = self.wording.phrase(
                "ranking_tied", values=self.wording.series(cells.value_for(row, name) for row in act.rows)
            )
        else:
            facts = self.wording.phrase(
                "ranking",
                row=cells.name(first),
                comparative=cells.degree(name, act.order.descending, of_two=len(rest) == 1),
                value=cells.beside_degree(first, name),
                others=self.wording.series(cells.value_for(row, name) for row in rest),
            )
        return capitalize(facts) if act.answer is None else self.wording.say("yes" if act.answer else "no", facts=facts)
