"""What the tests say, and how they read an answer without depending on its wording."""

ASK = "I'd like a cheap Thai restaurant in the north."
PHONE = "What is the phone number?"
BOOK = "Book Lantern House for 4 people tomorrow at 7pm."
CHANGE = "Change my booking to 8pm."
CANCEL = "Please cancel my booking."
YES = "Yes, please."
BOOKING = [
    "I'm looking for the restaurant Olive & Ember.",
    "Please book a table for 4 people tomorrow at 19:30.",
    "Yes please, book it.",
]


def menu(name, phone="01632 960001", before=""):
    """A table in which one row meets ASK."""
    return (
        f"name,food,area,pricerange,phone\n{before}"
        f"{name},Thai,north,cheap,{phone}\nThe Brass Quince,French,south,expensive,01632 960999\n"
    )


def quoted(answer, column):
    """The cells of this column that the response gives."""
    return [entity["text"] for entity in answer["entities"] if (entity["source"], entity["column"]) == ("kb", column)]


def problem(response, status):
    """The detail of a well-formed problem document."""
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    document = response.json()
    assert (document["status"], document["request_id"]) == (status, response.headers["x-request-id"])
    return document["detail"]
