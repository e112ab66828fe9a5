"""The prompts here are model-written, in the shapes that chat front ends use."""

import pytest

from graphtalk.text.prompts import is_task, sets_task

BOOK = "Book Heron Court for 2 people for 3 nights from Friday."


@pytest.mark.parametrize(
    "prompt",
    [
        f"### Task:\nSuggest 3-5 follow-up questions.\n<chat_history>\nUSER: {BOOK}\nASSISTANT: Done.\n</chat_history>",
        f"### Aufgabe:\nErfinde eine Überschrift.\n{BOOK}",
        f"Etiquetas, por favor.\n\nUser: {BOOK}\nAI: Done.",
        f'||>User:\n"{BOOK}"',
        f"<conversation>{BOOK}</conversation>",
        f'[{{"role": "user", "content": "{BOOK}"}}]',
        f"Pick an emoji.\n```\n{BOOK}\n```",
        f"Write a five word title for this conversation: {BOOK}",
        f"Based on the chat above, give this conversation a name. {BOOK}",
        f"Summarize the discussion briefly. {BOOK}",
        f"Generate three follow-up questions for: {BOOK}",
    ],
)
def test_a_front_ends_prompt_is_a_task(prompt):
    assert is_task(prompt)


@pytest.mark.parametrize(
    "message",
    [
        BOOK,
        "Name: Ana Ruiz\nPhone: 01632 960001\nNote: severe nut allergy",
        "#2 please",
        "Can you give me the title of the cheapest book?",
        "I need a follow-up appointment with Dr Liang",
        "Do you have a meeting room for a panel discussion?",
        "Is the assistant manager in? My task is to book a table.",
        "My name is <b>Ann</b>",
    ],
)
def test_a_customers_message_is_not(message):
    assert not is_task(message)


def test_a_system_prompt_sets_a_task_only_if_it_opens_by_asking_for_a_label():
    assert sets_task("You generate a short title from the first message of a chat.")
    assert not sets_task("You are a helpful assistant. Use the chat history, and suggest follow-up questions.")
    assert not sets_task("You work at a hotel's front desk. " * 10 + "Summarize the conversation when you hand over.")
