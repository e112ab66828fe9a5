"""The exports of Intercom, Zendesk, Rasa, Twitter and WhatsApp. The samples are model-written."""

import csv
import io
import json
import zipfile

import pytest

from graphtalk.errors import InputError
from graphtalk_model.corpora.transcript_files import read_transcripts

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

ASK, OFFER, PRICE, COST = "Any canoes?", "The Bittern is free.", "How much?", "£16 an hour."
CHAT = [("user", ASK), ("assistant", OFFER), ("user", PRICE), ("assistant", COST)]
SECRET = "He broke a paddle last time."


@pytest.fixture
def read(tmp_path):
    def read(data, name="export.json"):
        text = data if isinstance(data, str) else json.dumps(data)
        (tmp_path / name).write_text(text, encoding="utf-8")
        return [transcript.messages for transcript in read_transcripts(tmp_path / name)]

    return read


def lines(*values):
    return "\n".join(map(json.dumps, values))


def table(*rows):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def intercom(step=1):
    parts = [
        ("assignment", "bot", None),
        ("note", "admin", SECRET),
        ("assignment", "admin", f"<p>{OFFER}</p>"),
        ("note_and_reopen", "admin", SECRET),
        ("conversation_summary", "bot", SECRET),
        ("comment", "lead", f"<div>{PRICE}</div><blockquote>{OFFER}</blockquote>"),
        ("close", "team", "<style>p {}</style><p>&pound;16<br>an <b>h</b>our.</p><img src='x.png'>"),
    ]
    parts = [
        {"part_type": kind, "author": {"type": author, "name": "Jo"}, "body": body, "created_at": 995 + at}
        for at, (kind, author, body) in enumerate(parts)
    ]
    return {
        "id": 5,
        "created_at": 990,
        "source": {"body": f"<p>{ASK}</p>", "author": {"type": "lead"}},
        "conversation_parts": {"conversation_parts": parts[::step]},
    }


def ticket(step=1, **more):
    said = [(1, ASK, True), (2, SECRET, False), (2, OFFER, True), (-1, "Merged.", True), (1, PRICE, True)]
    comments = [{"author_id": author, "body": body, "public": public} for author, body, public in said]
    comments.append({"author_id": 3, "html_body": f"<div>{COST}</div>", "public": True})
    comments = [comment | {"created_at": f"2027-01-08T09:0{at}:00Z"} for at, comment in enumerate(comments)]
    return {"id": 9, "tags": [], "comments": comments[::step], **more}


def events(*said):
    return [{"event": event, "text": text, "timestamp": at} for at, (event, text) in enumerate(said, 1)]


EVENTS = events(
    ("session_started", None), ("user", ASK), ("action", None), ("bot", OFFER), ("user", PRICE), ("bot", COST)
)
USERS = [{"id": 1, "role": "end-user"}, {"id": 2, "role": "agent"}, {"id": 3, "role": "admin"}]


@pytest.mark.parametrize(
    ("export", "count"),
    [
        (intercom(), 1),
        (intercom(-1), 1),
        ({"conversations": [intercom(), intercom()], "errors": []}, 2),
        (lines(intercom(), intercom()), 2),
        (ticket(requester_id=1), 1),
        (ticket(-1, requester_id=1), 1),
        ({"ticket": {"id": 9, "requester_id": 1}, "comments": ticket()["comments"]}, 1),
        ({"comments": ticket()["comments"][:3] + ticket()["comments"][4:], "users": USERS}, 1),
        ({"users": USERS, "tickets": [ticket(requester_id=1), {"id": 4, "requester_id": 8, "comments": []}]}, 1),
        (lines(*[ticket(requester=USERS[0], assignee=USERS[1])] * 2), 2),
        ({"sender_id": "a", "events": EVENTS}, 1),
        (EVENTS[::-1], 1),
        ([{"sender_id": sender, "events": EVENTS} for sender in "ab"], 2),
        ({sender: {"events": EVENTS} for sender in "ab"}, 2),
        (lines(*(event | {"sender_id": sender} for event in EVENTS for sender in "ab")), 2),
    ],
)
def test_an_export_gives_what_the_customer_saw(read, export, count):
    assert read(export) == [CHAT] * count


def test_zendesk_says_what_it_had_to_guess(read):
    with pytest.warns(UserWarning, match="first author was taken for the customer"):
        assert read(ticket(-1)) == [CHAT]
    with pytest.warns(UserWarning, match="author 3 is only copied in"):
        assert read(ticket(requester_id=1, email_cc_ids=[3])) == [[*CHAT[:2], ("user", f"{PRICE} {COST}")]]
    live = ticket(requester_id=1)
    live["comments"][3] |= {"author_id": 1, "body": "(09:00:01) Jo: Hi\n(09:00:09) Al: Hello"}
    with pytest.warns(UserWarning, match="whole live chat"):
        assert read(live) == [CHAT]
    with pytest.raises(InputError, match="without their comments"):
        read({"tickets": [{"id": 1, "requester_id": 1, "description": ASK}]})


def test_a_rasa_session_is_a_dialogue_and_a_payload_is_never_the_users_words(read):
    log = events(
        *[("user", "/greet"), ("bot", "Welcome!"), ("user", ASK), ("bot", OFFER), ("user", '/price{"boat": 3}')],
        *[("bot", COST), ("user", "EXTERNAL: remind"), ("bot", "Still there?"), ("user", "/restart")],
        *[("restart", None), ("user", ASK), ("bot", OFFER), ("session_started", None), ("user", PRICE), ("bot", COST)],
    )
    log[3]["data"] = {"buttons": [{"title": PRICE, "payload": '/price{"boat": 3}'}]}
    assert read({"sender_id": "a", "events": log}) == [CHAT, CHAT[:2], CHAT[2:]]
    rows = [(at, "a", event["event"], event["timestamp"], json.dumps(event)) for at, event in enumerate(log)]
    stored = table(("id", "sender_id", "type_name", "timestamp", "data"), *rows[::-1])
    assert read(stored, "events.csv") == [CHAT, CHAT[:2], CHAT[2:]]


def test_tweets_are_threaded_by_their_replies(read):
    tweets = table(
        ("tweet_id", "inbound", "created_at", "text", "in_response_to_tweet_id"),
        (5, False, "Fri Jan 08 09:04:00 +0000 2027", f"@41 {COST}", "4.0"),
        (1, False, "Fri Jan 08 09:00:00 +0000 2027", "We are open!", ""),
        (2, True, "Fri Jan 08 09:01:00 +0000 2027", f"@Boats {ASK}", 1),
        (6, True, "Fri Jan 08 09:01:30 +0000 2027", "@Boats Hooray", 1),
        (4, True, "Fri Jan 08 09:03:00 +0000 2027", PRICE, 3),
        (3, False, "Fri Jan 08 09:02:00 +0000 2027", OFFER, 2),
    )
    assert read(tweets, "tweets.csv") == [CHAT]


@pytest.mark.parametrize(
    ("column", "seen", "unseen"),
    [
        ("Public", "TRUE", "FALSE"),
        ("is_private", "", "1"),
        ("Visibility", "Public", "Internal"),
        ("Type", "Private hire", "Internal note"),
        ("part_type", "Quick reply", "note_and_unsnooze"),
    ],
)
def test_a_private_note_is_left_out_however_it_is_marked(read, column, seen, unseen):
    rows = [(1, role, text, seen) for role, text in CHAT]
    rows.insert(1, (1, "Max", SECRET, unseen))
    assert read(table(("chat", "role", "text", column), *rows), "a.csv") == [CHAT]


def test_a_privacy_flag_that_cannot_be_read_is_refused(read):
    with pytest.raises(InputError, match='line 3: "public" is "falsch"'):
        read("chat,role,text,public\n1,user,Hi,true\n1,agent,Hello,FALSCH", "a.csv")


def test_angle_brackets_in_plain_text_stay(read):
    said = [("user", "2 < a <b and <jo@example.com>?"), ("assistant", "R&D at <name> &copy=1")]
    assert read({"messages": [{"role": role, "content": text} for role, text in said]}) == [said]


@pytest.mark.parametrize(
    "times",
    [
        ["1/8/2027 11:58 AM", "1/8/2027 12:01 PM", "1/8/2027 1:00 PM", "1/8/2027 1:00 PM"],
        ["31.01.2027 23:58", "31.01.2027 23:59", "01.02.2027 00:01", "01.02.2027 00:02"],
        ["Jan 8, 2027 9:00am EST", "Jan 8, 2027 9:01am EST", "Jan 8, 2027 10:00am EST", "Jan 9, 2027 8:00am EST"],
        ["23:58", "23:59", "00:01", "00:02"],
        ["2027-01-08 09:00", "", "2027-01-08 09:02", "2027-01-08 09:03"],
        ["999", "1000,5", "1001.5", "1002"],
    ],
)
@pytest.mark.parametrize("step", [1, -1])
def test_a_chat_is_read_forwards_whichever_end_comes_first(read, times, step):
    rows = [(1, *said, time) for said, time in zip(CHAT, times, strict=True)][::step]
    header = ("chat", "role", "text", "Created at (UTC)")
    assert read(table(header, *rows), "a.csv") == [CHAT]
    assert read({"messages": [dict(zip(header[1:], row[1:], strict=True)) for row in rows]}) == [CHAT]


def test_a_chat_within_one_minute_follows_the_rest_of_the_file(read):
    rows = [(chat, *said, "8/1/27", f"9:0{at * chat}") for chat in (0, 1) for at, said in enumerate(CHAT)]
    assert read(table(("chat", "role", "text", "date", "time"), *rows[::-1]), "a.csv") == [CHAT, CHAT]


@pytest.mark.parametrize(
    ("times", "warning"),
    [(("2h", "1h"), 'line 2: the time "2h" cannot be read'), (("2/3/27 9:00", "3/2/27 9:00"), "day or the month")],
)
def test_times_in_doubt_give_a_warning(read, times, warning):
    with pytest.warns(UserWarning, match=warning):
        assert read(f"chat,role,text,time\n1,user,{ASK},{times[0]}\n1,bot,{OFFER},{times[1]}", "a.csv") == [CHAT[:2]]


def test_a_guess_at_who_is_staff_gives_a_warning(read):
    rows = [(1, "Max", "Hello!"), (1, "Jo", ASK), (1, "Bot", OFFER), (2, "Al", PRICE), (2, "Max", COST)]
    with pytest.warns(UserWarning, match='Taken for staff: "Max"'):
        assert read(table(("chat", "from", "text"), *rows), "a.csv") == [CHAT[:2], CHAT[2:]]
    with pytest.warns(UserWarning, match='"Sam Guest" was taken for the user, by a word in the name'):
        read(table(("chat", "from", "text"), (1, "Sam Guest", ASK), (1, "Max", OFFER)), "a.csv")


def whatsapp(header="08/01/2027, 09:00 - ", customer="Customer", staff="Boathouse"):
    return "".join(f"{header}{customer if role == 'user' else staff}: {text}\n" for role, text in CHAT)


@pytest.mark.parametrize(
    "header",
    [
        "1/8/27, 9:00\u202fAM - ",
        "08.01.27, 09:00 - ",
        "8/1/27 9:00 p.\xa0m. - ",
        "2027-01-08 09:00 - ",
        "8.1.2027 klo 9.00 - ",
        "2027/1/8 下午3:00 - ",
        "2027. 1. 8. 오후 3:00 - ",
        "2027-01-08, 9 h 05 - ",
        "\u200f٨\u200f/١\u200f/٢٠٢٧، ٩:٠٠ ص - ",
        "[1/8/27, 9:00:00\u202fPM] ",
        "\u200e[08.01.27, 09:00:00] ",
        "[09:00, 08/01/2027] ",
    ],
)
def test_whatsapp_is_read_in_any_locale(read, header):
    assert read(whatsapp(header), "chat.txt") == [CHAT]


@pytest.mark.parametrize(
    ("header", "noise"),
    [
        ("08/01/2027, 09:00 - ", "Your security code with Customer changed. Tap to learn more."),
        ("08/01/2027, 09:00 - ", 'Boathouse changed the subject to "Hire: 2027"'),
        ("08/01/2027, 09:00 - ", "Boathouse: <Medien ausgeschlossen>"),
        ("08/01/2027, 09:00 - ", "Boathouse: IMG-20270108-WA0001.jpg (file attached)"),
        ("08/01/2027, 09:00 - ", "Boathouse: You deleted this message"),
        ("08/01/2027, 09:00 - ", "Boathouse: location: https://maps.google.com/?q=1,2"),
        ("[08/01/2027, 09:00:00] ", "Boathouse: \u200eBild weggelassen"),
        ("[08/01/2027, 09:00:00] ", "Boathouse: \u200e<attached: 00000012-PHOTO.jpg>"),
        ("[08/01/2027, 09:00:00] ", "Boathouse: Prices.pdf • \u200e2 pages \u200edocument omitted"),
    ],
)
def test_whatsapps_own_lines_are_nobodys_words(read, header, noise):
    edited = whatsapp(header).replace(OFFER, "The Bittern\n\nis free. \u200e<This message was edited>")
    assert read(f"{header}{noise}\n{edited}{header}{noise}\n", "chat.txt") == [CHAT]


def test_a_customer_who_comes_back_days_later_begins_another_dialogue(read):
    days = ("31/01/2027", "01/02/2027", "09/02/2027")
    assert read("".join(whatsapp(f"{day}, 09:00 - ") for day in days), "chat.txt") == [CHAT * 2, CHAT]


def test_in_one_chat_between_names_the_guess_at_staff_is_told(read):
    chat = whatsapp(customer="\u202a+44 7700 900123\u202c", staff="Mill Guest House")
    with pytest.warns(UserWarning, match='"Mill Guest House" for staff, going by who wrote first'):
        assert read(chat, "chat.txt") == [CHAT]
    with pytest.warns(UserWarning, match="going by the file's name"):
        greeted = f"08/01/2027, 09:00 - Mill Guest House: Hi\n{chat}"
        assert read(greeted, "WhatsApp Chat with +44 7700 900123.txt") == [CHAT]


def test_in_a_folder_of_chats_and_zips_the_shared_name_is_staff(tmp_path):
    greeting = "08/01/2027, 08:00 - Max: Hello!\n"
    (tmp_path / "a.txt").write_text(greeting + whatsapp(customer="Jo", staff="Max"), encoding="utf-8")
    with zipfile.ZipFile(tmp_path / "b.zip", "w") as archive:
        archive.writestr("_chat.txt", greeting + whatsapp(customer="Al", staff="Max"))
        archive.writestr("__MACOSX/._chat.txt", b"\0")
        archive.writestr("photo.jpg", b"\xff\xd8\0")
    assert [(each.id, each.messages) for each in read_transcripts(tmp_path)] == [("a", CHAT), ("b", CHAT)]

    (tmp_path / "users.json").write_text(json.dumps(USERS))
    (tmp_path / "group.txt").write_text(greeting + whatsapp(customer="Jo", staff="Al"), encoding="utf-8")
    with pytest.warns(UserWarning, match="left out") as warned:
        assert len(read_transcripts(tmp_path)) == 2
    assert ["users.json" in str(each.message) for each in warned] == [True, False]

    (tmp_path / "b.zip").write_bytes(b"PK\x03\x04")
    with pytest.raises(InputError, match=r"b\.zip cannot be unzipped"):
        read_transcripts(tmp_path / "b.zip")
