"""Ways to talk about MultiWOZ's tables, for synthesis. They are model-written, and add to the corpus's own."""

# ruff: noqa: E501

from dataclasses import replace

from graphtalk_model.corpora.wording import ColumnWording, TableWording

_AREA = ColumnWording(
    names=("area", "(area|location|part of town|side of town|neighbourhood|neighborhood|district|part of the city)"),
    after=(
        "in the $",
        "(in the|in the|in|located in the|somewhere in the|around the|around|near the|near|by the|over in the|at the) $",
        "(in|on) the $ (area|side|part of town|side of town|of town|of the city|district|end)",
    ),
    before=("", "$"),
    wishes=("(i'm|we're|i am|i'll be) (staying|based) in (the|) $", "$ (area|side|of town)"),
    questions=(
        "(what|which) (area|part of town|side of town|neighbourhood|district) is (it|that|this|@) (in|located in|)",
        "whereabouts (in town|) is (it|that|@)",
    ),
    indifference=(
        "(anywhere|anywhere in town|wherever) (is fine|will do|works|is ok|)",
        "i (don't|do not) (care|mind) where (it is|)",
    ),
    same=(
        "(near|close to|next to|by|around|not far from|within walking distance of|nearby) (the|my|that|our) @",
        "in the same (area|part of town|neighbourhood|location|side of town) (as (the|my|that) @|as the @|)",
        "(nearby|close by|in that area|around there|near there|near it)",
    ),
    strangers=("suburbs", "waterfront", "docklands", "hills", "outskirts", "chinatown", "soho", "uptown", "valley"),
    prompt="what area would you like",
    statement="@ is in the $",
)
_PRICE_RANGE = ColumnWording(
    names=("price range", "(price range|price|pricerange|prices|cost|pricing|price level)"),
    before=("$", "$ (priced|)"),
    after=(
        "in the $ price range",
        "(in the|in a|with a) $ (price range|range|price)",
        "(that is|that's|which is) $",
        "with $ prices",
    ),
    wishes=("(something|somewhere|keep it|make it) $", "(the price|the price range|it) should be $"),
    questions=("how (much|pricey|expensive) is (it|that|@)", "what are (the|their) prices like", "what does it cost"),
    indifference=("money is no (object|issue)",),
    same=("(in|with|at) the same (price range|price|range) (as (the|my) @|)", "priced like the @"),
    statement="@ is in the $ price range",
)
_PHONE = ColumnWording(
    names=(
        "phone number",
        "(phone number|phone number|phone|telephone number|telephone|number|contact number|phone no|tel)",
    ),
    questions=(
        "how (do|can) i (call|phone|ring|contact|reach) (them|it|@)",
        "(what|which) number (do|can|should) i (call|ring)",
    ),
)
_CONTACT = {
    "name": ColumnWording(
        names=("name",), questions=("(what's|what is) (it|that|the place) called", "which one (is|was) (it|that)")
    ),
    "area": _AREA,
    "phone": _PHONE,
    "address": ColumnWording(
        names=("address", "(address|address|street address|full address|exact address|street)"),
        questions=(
            "where (is|exactly is) (it|that|@) (located|exactly|)",
            "where (can|do) i find (it|them|@)",
            "(what|which) street is it on",
            "how do i get there",
        ),
        statement="the address of @ is $",
    ),
    "postcode": ColumnWording(names=("postcode", "(postcode|postcode|post code|postal code|zip code|zip|zipcode)")),
}
_PEOPLE = ColumnWording(
    names=("number of people",),
    after=(
        "for $ people",
        "for $ (people|people|persons|person|guests|adults|of us|)",
        "for a (party|group) of $",
        "$ (people|guests|adults)",
    ),
    wishes=(
        "(there will be|there are|we are|we're|it's|it will be|we'll be) $ (of us|people|)",
        "(party|group) of $",
        "$ of us",
    ),
    same=("for the same (group|people|number of people|group of people|party) (as the @|)",),
    prompt="how many people is it for",
)
_DATE = ColumnWording(
    names=("day",),
    after=("on $", "(on|on|for|this|) $"),
    wishes=("(we'll|i'll|we will) (come|be there|be coming) (on|) $", "the day is $"),
    same=("(on|for|) the same day (as (the|my) @ (booking|reservation|)|)", "(on|for) that (same|) day"),
    prompt="what day would you like",
)
_FROM = (
    "(from|from|from|leaving from|leaving|departing from|departing|out of|starting from|that leaves from|coming from)"
)
_TO = "(to|to|to|going to|heading to|headed to|into|bound for|that goes to|arriving in|arriving at|towards)"
_DEPARTURE = ColumnWording(
    names=("departure", "(departure station|starting point|origin|departure)"),
    after=("from $", f"{_FROM} $"),
    wishes=(
        "(i'm|i am|i'll be|we're|i will be) (leaving|departing|travelling|traveling|starting|coming) from $",
        "(i'm in|i'm at|i leave from|departure is|my departure is) $",
    ),
    questions=("where does it (leave|depart|start) from",),
    strangers=("paris", "oxford", "york", "manchester", "glasgow", "bristol", "boston", "brighton", "leeds", "berlin"),
    prompt="where are you leaving from",
    statement="@ leaves from $",
)
_DESTINATION = ColumnWording(
    names=("destination",),
    after=("to $", f"{_TO} $"),
    wishes=(
        "(i'm|i am|i'll be|we're) (going|heading|headed|travelling|traveling) to $",
        "(i need|i want|i have|i'd like) to (go|get|travel) to $",
        "(my|the|) destination is $",
    ),
    questions=("where does it go (to|)",),
    strangers=_DEPARTURE.strangers,
    prompt="where are you going",
    statement="@ goes to $",
)
_LEAVE = "(leaving|departing|that leaves|that departs|to leave|which leaves)"
_ARRIVE = "(arriving|that arrives|to arrive|getting in|that gets in|that gets there|getting there|that gets me there)"
_I_WANT_TO = "(i want to|i need to|i'd like to|i have to|i would like to|we need to|it should|it has to|i must|)"
_LEAVE_AT = ColumnWording(
    names=("departure time", "(departure time|leaving time|time of departure|time it leaves)"),
    after=("leaving at $",),
    at_least=(
        "leaving after $",
        f"{_LEAVE} (after|after|at|around|from|no earlier than|sometime after|any time after|at or after) $",
        "(after|after|at|around|not before|later than|no earlier than) $",
        "$ or later",
    ),
    at_most=("leaving before $", f"{_LEAVE} (before|no later than|earlier than) $"),
    wishes=(
        f"{_I_WANT_TO} (leave|depart|go|set off|travel) (after|after|at|around|sometime after) $",
        "i (can't|cannot) leave (until|before) $",
    ),
    questions=("(when|what time) (does|will) (it|that|the train|that one|@) (leave|depart|go)",),
    indifference=(
        "(any time|anytime|whenever) (is fine|will do|works|is ok|)",
        "(the time|time|timing) (doesn't|does not) matter",
        "i (don't|do not) (care|mind) (when|what time) (i leave|it leaves|)",
    ),
    prompt="what time would you like to leave or arrive",
    statement="@ leaves at $",
)
_ARRIVE_BY = ColumnWording(
    names=("arrival time", "(arrival time|time of arrival|time it arrives|arrival)"),
    after=("arriving at $",),
    at_least=("arriving after $", f"{_ARRIVE} after $"),
    at_most=(
        "arriving by $",
        f"{_ARRIVE} (by|by|before|at|no later than|at or before|around) $",
        "(by|by|before|no later than) $",
        "by $ at the latest",
    ),
    wishes=(f"{_I_WANT_TO} (arrive|get there|be there|get in) (by|by|before|at|no later than) $",),
    questions=(
        "(when|what time) (does|will) (it|that|the train|that one|@) (arrive|get in|get there)",
        "when (do|will) i (arrive|get there)",
    ),
    indifference=("i (don't|do not) (care|mind) when (i arrive|it arrives|it gets in)",),
    prompt=_LEAVE_AT.prompt,
    statement="@ arrives at $",
)

TABLES = {
    "restaurant": TableWording(
        nouns=(
            "restaurant",
            "(restaurant|restaurant|restaurant|place to eat|place to dine|eatery|place for dinner|spot for lunch|dinner spot)",
        ),
        openings=(
            "(i'm|i am|we're) (hungry|starving)",
            "where (can|should) (i|we) (eat|have dinner|get lunch|get some food)",
            "(i need|i want|find me) (somewhere|something) to eat",
        ),
        bookings=("a table", "(a table|a table|us a table|me a table|dinner)"),
        columns={
            **_CONTACT,
            "food": ColumnWording(
                names=("type of food", "(food|cuisine|type of food|kind of food|food type|style of food)"),
                before=("$", "$ (food|)"),
                after=(
                    "serving $ food",
                    "(serving|that serves|which serves|with|that does|for|offering|that has) $ (food|food|cuisine|dishes|)",
                ),
                wishes=(
                    "(i want|i'd like|i fancy|i feel like|i'm craving|i'm in the mood for|how about|we want|i love|let's have|i want to eat) (some|) $ (food|food|cuisine|)",
                    "$ (food|cuisine)",
                    "where can i (get|eat|find) (some|good|) $ food",
                ),
                questions=(
                    "what (kind of|type of|sort of|) (food|cuisine) (do they|does it|does @) (serve|have|do|offer)",
                    "what do they (serve|cook)",
                ),
                indifference=("(i'll|we'll|i can) eat anything",),
                strangers=(
                    "sushi",
                    "pizza",
                    "burger",
                    "vegan",
                    "tapas",
                    "ramen",
                    "peruvian",
                    "ethiopian",
                    "nepalese",
                    "filipino",
                    "hawaiian",
                    "cajun",
                    "georgian",
                    "armenian",
                    "dutch",
                    "norwegian",
                    "egyptian",
                    "pakistani",
                    "martian",
                    "tibetan",
                    "curry",
                    "noodle",
                    "icelandic",
                    "colombian",
                ),
                statement="@ serves $ food",
            ),
            "pricerange": _PRICE_RANGE,
            "rating": ColumnWording(
                names=("rating", "(rating|score)"),
                questions=("how (is it|well is it) rated", "is it any good"),
                statement="@ is rated $",
            ),
            "people": _PEOPLE,
            "date": _DATE,
            "time": ColumnWording(
                after=("at $", "(at|at|at|for|around|at about) $"),
                wishes=("(we'll|i'll) (come|be there|arrive) at $", "the time is $"),
                prompt="what time would you like",
            ),
        },
    ),
    "hotel": TableWording(
        nouns=("place to stay", "(place to stay|place to stay|room|place to sleep|lodging|accommodation)"),
        openings=(
            "where (can|should) (i|we) (stay|sleep|spend the night)",
            "(i need|i want|find me|we need) (somewhere to stay|somewhere to sleep|accommodation|lodging|a bed for the night)",
        ),
        bookings=("a room", "(a room|a room|rooms|us a room|me a room|a stay)"),
        columns={
            **_CONTACT,
            "pricerange": _PRICE_RANGE,
            "type": ColumnWording(
                names=("type", "(type|hotel type|type of hotel|kind of place|type of place)"),
                is_noun=True,
                after=("of type $", "(that is a|of type|of the type) $"),
                wishes=(
                    "it (should|must|has to|needs to) be a $",
                    "(i'd|i would|i) prefer a $",
                    "(the type|the hotel type) should be $",
                    "make it a $",
                ),
                questions=(
                    "what (kind|type|sort) of (place|hotel|accommodation) is (it|that|@)",
                    "is (it|that) a hotel or a guesthouse",
                ),
                indifference=("(either|hotel or guesthouse, either) is fine",),
                strangers=("hostel", "motel", "inn", "resort", "campsite"),
                statement="@ is a $",
            ),
            "stars": ColumnWording(
                names=("star rating", "(star rating|stars|number of stars|rating)"),
                before=("$ star", "$(-| )star"),
                after=(
                    "with $ stars",
                    "(with|that has|rated|having) $ stars",
                    "with a (star rating of $|$ star rating|rating of $|star of $)",
                ),
                at_least=(
                    "with at least $ stars",
                    "with (at least $ stars|$ stars or more|$ or more stars|a minimum of $ stars)",
                ),
                at_most=("with at most $ stars", "with (at most|no more than|up to) $ stars"),
                wishes=("it (should|must|needs to) (have|be) $ stars", "$ stars"),
                questions=("how many stars (does it have|is it|has it got|does @ have|)", "how is it rated"),
                statement="@ has $ stars",
            ),
            "parking": ColumnWording(
                names=(
                    "parking",
                    "(parking|free parking|free parking|a car park|parking available|somewhere to park|a parking lot)",
                ),
                wishes=("i (have|am bringing) a car so i need parking",),
                questions=("can i park (there|my car there|at @)", "what about parking there"),
            ),
            "internet": ColumnWording(
                names=("internet", "(internet|wifi|free wifi|free wifi|wi-fi|free internet|internet access|wireless)"),
                questions=("can i get online there",),
            ),
            "people": _PEOPLE,
            "date": replace(
                _DATE,
                after=(
                    "from $",
                    "(from|starting|starting on|starting from|beginning|on|arriving|arriving on|checking in on|for|) $",
                ),
                prompt="what day will you arrive",
            ),
            "nights": ColumnWording(
                after=("for $ nights", "(for|for|and|staying|) $ (nights|nights|nights|night|days)"),
                wishes=("(we'll|i'll|we will|we want to) stay (for|) $ (nights|days)",),
                prompt="how many nights will you stay",
            ),
        },
    ),
    "attraction": TableWording(
        nouns=(
            "attraction",
            "(attraction|attraction|place to visit|place to go|tourist attraction|sight to see|thing to do)",
        ),
        openings=(
            "what (is there to|can i|can we|should i) (do|see|visit) (here|in town|)",
            "(i want|i'd like|we want) (to go sightseeing|something to do|something fun to do|somewhere to go|to see the sights)",
        ),
        columns={
            **_CONTACT,
            "type": ColumnWording(
                names=("type", "(type|attraction type|type of attraction|kind of attraction|kind of place|category)"),
                is_noun=True,
                after=("of type $", "(of type|of the type|like a|such as a) $"),
                wishes=(
                    "(i want|i'd like|we want|we would like) to (visit|see|go to) a $",
                    "(i'm|i am) interested in (a|) $",
                    "how about a $",
                ),
                questions=("what (kind|type|sort) of (place|attraction) is (it|that|@)",),
                strangers=(
                    "zoo",
                    "aquarium",
                    "castle",
                    "gallery",
                    "beach",
                    "casino",
                    "garden",
                    "stadium",
                    "library",
                    "monument",
                ),
                statement="@ is a $",
            ),
            "entrance fee": ColumnWording(
                names=(
                    "entrance fee",
                    "(entrance fee|entrance fee|entry fee|admission|admission fee|admission price|fee|price|cost|ticket price)",
                ),
                questions=(
                    "how much (is it|does it cost|is entry|is admission|are tickets|is a ticket) (to get in|to enter|)",
                    "is (it|entry|admission) free",
                    "(is there|do they charge) (a fee|an entrance fee|admission)",
                    "what does it cost",
                ),
            ),
        },
    ),
    "train": TableWording(
        nouns=("train", "(train|train|train|train|rail connection|train ride)"),
        openings=(
            "(i need|i want|i'd like) to (take|catch|get) (a|the) train",
            "(i need|can i get|show me) (the|) train (times|schedule|timetable|information)",
        ),
        bookings=("tickets", "(tickets|seats|that train|the train|a ticket)"),
        offer=("[trainID] leaves [departure] at [leaveAt] and arrives in [destination] at [arriveBy] .",),
        columns={
            "trainID": ColumnWording(
                names=("train ID", "(train id|train number|id|train's id|id number)"),
                questions=("which train is (it|that)",),
            ),
            "departure": _DEPARTURE,
            "destination": _DESTINATION,
            "day": replace(
                _DATE,
                wishes=(
                    "(i'm|i am|we're|i'll be) (travelling|traveling|leaving|going) (on|) $",
                    "(i want|i'd like|i need) to (travel|leave|go) (on|) $",
                ),
                questions=("(what|which) day (is that|does it run)",),
                prompt="what day are you travelling",
                statement="@ runs on $",
            ),
            "leaveAt": _LEAVE_AT,
            "arriveBy": _ARRIVE_BY,
            "price": ColumnWording(
                names=("price", "(price|fare|cost|ticket price)"),
                questions=(
                    "how much (is it|is that|does it cost|is a ticket|are the tickets|will it be|is the fare)",
                    "what does (it|a ticket) cost",
                ),
                statement="a ticket for @ costs $",
            ),
            "duration": ColumnWording(
                names=("travel time", "(travel time|duration|journey time|length of the trip|total travel time)"),
                questions=(
                    "how long (does it take|is the journey|is the trip|is the ride|will it take|is it|does the journey take)",
                ),
            ),
            "people": replace(
                _PEOPLE,
                wishes=(*_PEOPLE.wishes, "$ (tickets|seats|passengers|ticket)"),
                prompt="how many tickets would you like",
            ),
        },
    ),
    "taxi": TableWording(
        nouns=("taxi", "(taxi|taxi|taxi|cab|ride|car)"),
        openings=("(can you|could you|please|) (call|order|book|get|arrange) (me|us|) a (taxi|cab)",),
        bookings=("a taxi",),
        columns={
            "car": ColumnWording(
                names=("car type", "(car type|type of car|car|make of the car|kind of car)"),
                questions=("what (kind of|type of|) car (is it|will it be|should i look for)",),
            ),
            "phone": replace(_PHONE, names=("contact number", *_PHONE.names)),
            "departure": replace(
                _DEPARTURE,
                after=(
                    "from $",
                    "(from|from|from|leaving from|departing from|to pick me up at|to pick me up from|picking up at) $",
                ),
                wishes=(*_DEPARTURE.wishes, "pick (me|us) up (at|from) $"),
                strangers=(
                    "the airport",
                    "the station",
                    "home",
                    "my office",
                    "the train station",
                    "Elm Street",
                    "12 Mill Road",
                    "the hospital",
                ),
                prompt="where should it pick you up",
            ),
            "destination": replace(
                _DESTINATION,
                wishes=(*_DESTINATION.wishes, "(take|drop) (me|us) (to|at) $"),
                strangers=(
                    "the airport",
                    "the station",
                    "work",
                    "my house",
                    "the bus station",
                    "Oak Avenue",
                    "40 High Street",
                    "the university",
                ),
            ),
            "leaveAt": replace(
                _LEAVE_AT,
                after=("leaving at $", f"{_LEAVE} (at|at|after|around|by) $", "(at|after|for|around) $"),
                wishes=(*_LEAVE_AT.wishes, "pick (me|us) up at $"),
            ),
            "arriveBy": replace(
                _ARRIVE_BY,
                after=_ARRIVE_BY.at_most,
                same=(
                    "(in time for|arriving in time for|to arrive by|that gets me there before|by the time of) (my|the|our) (@|) (reservation|booking|booked time)",
                ),
            ),
        },
    ),
}
