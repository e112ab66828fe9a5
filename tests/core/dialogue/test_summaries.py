from graphtalk.dialogue.commands import Aggregate, Count, Search, Statistic, Values
from graphtalk.query.filters import Not, Order
from tests.core.dialogue.shop import Talk, catalog_of, find, where

NORTH, SAUNA = where("Area", "north"), where("Sauna", "yes")


def test_a_count_with_its_own_conditions_is_not_narrowed_in_silence():
    talk = Talk()
    talk.say(find(NORTH))
    reply = talk.reply(Count("cabins", Search(filters=(SAUNA,))))
    assert reply.response.startswith("There are 3 cabins with a sauna.")
    assert [lookup.matches for lookup in reply.lookups] == [3, 1]
    assert talk.rows(find(listing=True)) == ["Alder", "Cedar", "Gorse"]


def test_a_bare_count_is_of_the_search_in_force():
    talk = Talk()
    talk.say(find(NORTH))
    assert talk.say(Count("cabins", Search())) == "There are 3 cabins in the north. That is out of 7 in all."


def test_values_ignore_the_condition_on_their_own_column():
    talk = Talk()
    talk.say(find(NORTH))
    assert talk.say(Values("cabins", Search(), ("Area",))) == "For cabins, the area can be north, Soho or Lakeside."


def test_numbers_are_listed_in_order_and_a_long_list_says_that_it_is_cut():
    assert Talk().say(Values("cabins", Search(filters=(NORTH,)), ("Beds",))).endswith("can be 1, 2 or 4.")
    lines = [f"Item {number}|Shade {number // 2}" for number in range(60)]
    talk = Talk(catalog_of(items="\n".join(["Name|Shade", *lines])))
    assert talk.say(Values("items", Search(), ("Shade",))).endswith("Shade 14, among others.")


def test_the_values_of_a_yes_no_column_are_the_rows_that_have_it():
    assert Talk().rows(Values("cabins", Search(), ("Sauna",))) == ["Alder", "Cedar", "Gorse"]


def test_the_values_of_a_column_that_the_question_fixes_are_its_rows():
    assert Talk().rows(Values("cabins", Search(filters=(NORTH,)), ("Area",))) == ["Alder", "Birch", "Elder"]


def test_a_value_can_be_left_out_of_a_list_that_every_row_has_it_in():
    talk = Talk(catalog_of(guides="Guide|Languages\nAnn|English, Urdu\nBo|English\nCy|English, Welsh"))
    question = Values("guides", Search(filters=(Not(where("Languages", "English")),)), ("Languages",))
    assert talk.say(question) == "For guides, the languages can be Urdu or Welsh."


def test_the_highest_value_is_one_row_and_not_a_list():
    question = Values("cabins", Search(order=Order("Beds", descending=True)), ("Beds",))
    assert Talk().say(question) == "Of the 7 cabins, Damson has the most beds: 6."


def test_statistics_are_of_the_matching_rows():
    def say(statistic):
        return Talk().say(Aggregate("cabins", Search(filters=(NORTH,)), ("Price",), statistic))

    assert say(Statistic.AVERAGE) == "Across the 3 cabins in the north, the average price is £81.67."
    assert say(Statistic.TOTAL).endswith("the total price is £245.")
    assert say(Statistic.EXTREMES).endswith("goes from £45 for Elder to £120 for Birch.")
