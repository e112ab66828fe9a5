from graphtalk.dialogue.commands import Agree, Decline, Find, More, Named, Ordinal, Reset, Search, Tell
from graphtalk.dialogue.context import Phase
from graphtalk.query.filters import Not, Op, Order
from tests.core.dialogue.shop import CABINS, TRAINS, Talk, catalog_of, find, where

NORTH, SOHO, SAUNA = where("Area", "north"), where("Area", "Soho"), where("Sauna", "yes")
CHEAPEST, DEAREST = Order("Price", descending=False), Order("Price", descending=True)


def test_a_search_says_what_it_looked_for_and_reports_it():
    reply = Talk().reply(find(NORTH, SAUNA))
    assert reply.response == "I found one cabin in the north with a sauna: Alder (£80)."
    assert [(each.where, each.matches) for each in reply.lookups] == [({"Area": "north", "Sauna": "yes"}, 1)]


def test_a_plain_search_names_three_rows_and_more_brings_one_at_a_time():
    talk = Talk()
    assert talk.rows(find()) == ["Alder", "Birch", "Cedar"]
    assert talk.say(More()) == "There is also Damson (£200). There are 3 more."


def test_a_listing_pages_by_five_until_there_are_no_more():
    talk = Talk()
    assert talk.say(find(listing=True)).endswith("and Elder (£45). There are 2 more.")
    assert talk.rows(More()) == ["Luigi's", "Gorse"]
    assert talk.say(More()) == "I have no more cabins."


def test_a_refinement_adds_a_column_and_replaces_one_that_it_repeats():
    talk = Talk()
    talk.say(find(NORTH))
    assert talk.rows(find(SAUNA)) == ["Alder"]
    assert talk.rows(find(SOHO)) == ["Cedar"]
    assert talk.rows(find(dropped=("Area",))) == ["Alder", "Cedar", "Gorse"]
    assert talk.rows(Reset(), find(SOHO)) == ["Cedar", "Damson"]


def test_a_bound_keeps_the_opposite_bound_unless_they_leave_no_range():
    talk = Talk()
    talk.say(find(where("Price", 100, Op.MAX)))
    assert talk.say(find(where("Price", 70, Op.MIN))).startswith("I found 2 cabins whose price is between £70 and £100")
    assert talk.rows(find(where("Price", 150, Op.ABOVE))) == ["Damson"]


def test_negations_add_up_and_undo_the_value_that_they_deny():
    talk = Talk()
    talk.say(find(NORTH))
    talk.say(find(Not(NORTH)))
    assert talk.rows(find(Not(SOHO))) == ["Luigi's", "Gorse"]


def test_an_empty_search_gives_up_an_earlier_condition_first_and_a_yes_takes_that_up():
    talk = Talk()
    talk.say(find(NORTH))
    assert talk.say(find(where("Beds", 6))) == (
        "Sorry, I found no cabins in the north with 6 beds. Leaving aside the area, there is one. "
        "Would you like to see it?"
    )
    assert talk.state.context().phase is Phase.NO_MATCH
    assert talk.rows(Agree()) == ["Damson"]


def test_giving_up_a_bound_offers_the_nearest_rows_first():
    talk = Talk()
    talk.say(find(where("Price", 20, Op.BELOW)))
    assert talk.rows(Agree()) == ["Elder", "Cedar", "Alder"]


def test_a_failed_condition_does_not_stick():
    talk = Talk()
    talk.say(find(NORTH))
    assert talk.rows(find(where("Beds", 9))) == []
    assert talk.rows(find(SAUNA)) == ["Alder"]


def test_a_failed_search_can_be_mended_in_the_users_own_way():
    talk = Talk()
    assert talk.rows(find(SAUNA, where("Price", 50, Op.BELOW))) == []
    assert talk.rows(Agree(), find(where("Price", 70, Op.BELOW))) == ["Cedar"]


def test_a_no_drops_the_offer_of_a_wider_search():
    talk = Talk()
    talk.say(find(NORTH, where("Beds", 6)))
    assert talk.rows(Decline()) == []
    assert talk.rows(Agree()) == []


def test_a_superlative_leads_with_one_row_and_mentions_ties():
    assert Talk().say(find(order=CHEAPEST)) == "Of the 7 cabins, Elder has the lowest price: £45."
    assert Talk().say(find(Not(SOHO), order=DEAREST)).endswith("Birch has the highest price: £120. So does Gorse.")


def test_a_relative_order_offers_the_nearest_rows_and_keeps_other_conditions():
    talk = Talk()
    assert talk.rows(find(NORTH, order=DEAREST)) == ["Birch"]
    assert talk.rows(find(relative=CHEAPEST)) == ["Alder", "Elder"]
    assert talk.say(find(relative=CHEAPEST)) == "Sorry, I found no cabins in the north whose price is under £45."


def test_a_cheaper_one_that_was_not_found_leaves_no_bound_behind():
    talk = Talk()
    assert talk.rows(find(NORTH, order=CHEAPEST)) == ["Elder"]
    assert talk.rows(find(relative=CHEAPEST)) == []
    assert talk.rows(find(where("Area", "Soho"))) == ["Cedar", "Damson"]


def test_a_plural_category_does_not_stand_before_the_noun():
    talk = Talk(catalog_of(products="Product|Category\nDune|Mugs\nTide|Teapots\nReef|Teapots"))
    assert (
        talk.say(find(where("Category", "Mugs"), table="products"))
        == "I found one product whose category is Mugs: Dune."
    )


def test_a_relative_order_can_name_the_row_to_beat():
    talk = Talk()
    assert talk.rows(find(relative=DEAREST, excluded=(talk.named("Birch"),))) == ["Damson"]


def test_a_relative_order_starts_from_its_anchor_and_not_from_the_row_just_shown():
    talk = Talk()
    talk.say(find(order=DEAREST))
    assert talk.say(find(relative=CHEAPEST, anchor=talk.named("Alder"))) == (
        "I found 2 cabins whose price is under £80: Cedar (£60) and Elder (£45)."
    )
    assert talk.rows(find(relative=DEAREST, anchor=Ordinal(0)))[0] == "Alder"


def test_an_anchor_keeps_the_conditions_that_it_meets_and_ends_a_search_that_rules_it_out():
    for name, rows in (("Birch", ["Alder", "Elder"]), ("Luigi's", ["Alder", "Cedar", "Elder"])):
        talk = Talk()
        talk.say(find(NORTH))
        assert talk.rows(find(relative=CHEAPEST, anchor=talk.named(name))) == rows


def test_an_anchor_that_is_unknown_or_has_no_value_is_told_as_such():
    talk = Talk(catalog_of(cabins=CABINS.replace("£80", "")))
    assert talk.say(find(relative=CHEAPEST, anchor=Named("Zebra", ()))) == "Sorry, I don't have a cabin called “Zebra”."
    assert talk.say(find(relative=CHEAPEST, anchor=talk.named("Alder"))) == "Sorry, I don't have the price for Alder."


def test_opening_hours_are_ordered_by_their_closing_time():
    talk = Talk()
    talk.say(Tell("cabins", (talk.named("Cedar"),), ("Opening Hours",)))
    assert talk.rows(find(relative=Order("Opening Hours", descending=True))) == ["Damson", "Birch"]


def test_an_excluded_row_is_neither_counted_nor_named():
    talk = Talk()
    reply = talk.say(find(SOHO, excluded=(talk.named("Cedar"),)))
    assert reply == "I found one other cabin in Soho: Damson (£200)."


def test_asked_cells_are_told_and_no_others():
    reply = Talk().say(Find("cabins", Search(filters=(NORTH, SAUNA)), ("Phone",)))
    assert reply == "I found one cabin in the north with a sauna. The phone number for Alder is 01632 960001."


def test_a_wish_that_no_column_holds_is_told_as_such():
    assert Talk().say(find(SOHO, unheld=("sea view",))).startswith("I don't have anything about “sea view”")
    assert Talk().rows(find(unheld=("sea view",))) == []


def test_a_timetable_asks_for_what_it_needs_and_then_shows_times():
    talk = Talk(catalog_of(train=TRAINS))
    assert talk.say(find(where("day", "Monday"), table="train")) == (
        "I can look for trains on Monday. Where are you leaving from?"
    )
    assert Talk(talk.catalog).say(find(where("destination", "Bray"), table="train")) == (
        "I can look for trains from Ash to Bray. Which day would you like?"
    )
    assert Talk(talk.catalog).say(find(where("departure", "Ash"), table="train")).endswith("It can be Bray or Cole.")
    assert (talk.state.context().phase, talk.state.context().asked) == (Phase.NARROWING, "departure")
    route = find(where("departure", "Ash"), where("destination", "Bray"), table="train")
    assert talk.rows(route) == ["TR101", "TR100", "TR102"]
    assert talk.rows(find(where("arriveBy", "10:00", Op.MAX), table="train")) == ["TR100"]
    assert "07:00" in talk.say(find(relative=Order("leaveAt", descending=False), table="train"))


def test_paging_goes_on_where_it_was_after_a_row_is_inserted():
    talk = Talk()
    talk.say(find(listing=True))
    header, _, rows = CABINS.partition("\n")
    talk.catalog = catalog_of(cabins=f"{header}\nAspen|north|2|£70|700|Y|N|01632 960009|Daily 9:00-17:00\n{rows}")
    assert talk.rows(More()) == ["Aspen", "Luigi's", "Gorse"]


def test_long_cells_leave_room_for_fewer_rows():
    lines = [f"Item {letter}|{' '.join([letter * 3] * 25)}" for letter in "abcdef"]
    talk = Talk(catalog_of(items="\n".join(["Name|Notes", *lines])))
    assert talk.rows(Find("items", Search(), ("Notes",), listing=True)) == ["Item a", "Item b"]
