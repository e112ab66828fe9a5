"""Every template, with its default text. `[wording]` in graphtalk.toml replaces them by name."""

from collections.abc import Mapping
from functools import lru_cache

from graphtalk.errors import InputError
from graphtalk.kb.config import Config
from graphtalk.nlg import booking_templates
from graphtalk.nlg.templates import Wording, check_template, fields_of
from graphtalk.text.tokens import words

CONVERSATION = {
    "greeting": "Hello! I can help with {topics}. What are you looking for?",
    "help": "I can help with {topics}. Tell me what you're looking for, or ask about one by name.",
    "help_columns": "I can search by {columns}.",
    "help_questions": "Ask me a question, and I'll answer it if I can.",
    "topic_questions": "general questions",
    "thanks": "You're welcome. Is there anything else I can help with?",
    "goodbye": "Goodbye!",
    "fallback": "Sorry, I didn't understand that. I can help with {topics}.",
    "handoff": "Of course. I'll ask a person to take over.",
    "handoff_after_failures": "I'll ask a person to take over.",
    "no_answer": "Sorry, I don't have an answer to that.",
    "started_over": "All right, let's start again. What are you looking for?",
    "prompt": "What can I help you with?",
    "declined": "All right. Is there anything else I can help with?",
    "take_your_time": "Take your time.",
    "row_gone": "Sorry, that one is no longer listed.",
    "not_a_message": "I can only answer a customer's own messages.",
    "cut_short": "Ask me again for the rest.",
    "faq_answer": "{answer}",
    "faq_nearest": "The nearest question I have is “{question}”",
}
SEARCHES = {
    "found_one": "I found one {search}: {rows}.",
    "found_all": "I found {count} {search}: {rows}.",
    "found_some": "I found {count} {search}, including {rows}.",
    "found_first": "I found {count} {search}, starting with {rows}.",
    "found_one_to_tell": "I found one {search}.",
    "found_to_tell": "I found {count} {search}.",
    "found_another": "There is also {rows}.",
    "found_others": "There are also {rows}.",
    "remaining_one": "There is one more.",
    "remaining": "There are {count} more.",
    "no_more": "I have no more {search}.",
    "best": "Of the {count} {search}, {row} {superlative}: {value}.",
    "best_tied": "So {verb} {rows}.",
    "best_other": "one other",
    "best_others": "{count} others",
    "no_match": "Sorry, I found no {search}.",
    "relax_one": "Leaving aside {conditions}, there is one. Would you like to see it?",
    "relax": "Leaving aside {conditions}, there are {count}. Would you like to see them?",
    "count_one": "There is {count} {search}.",
    "count": "There are {count} {search}.",
    "count_of_total": "That is out of {count} in all.",
    "count_narrowed": "Going by what you said earlier too, that leaves {count} {search}.",
    "values": "For {search}, the {label} can be {values}.",
    "values_one": "For {search}, the {label} {verb} {values}.",
    "values_some": "For {search}, the {label} can be {values}, among others.",
    "average": "Across the {count} {search}, the average {label} is {value}.",
    "total": "Across the {count} {search}, the total {label} is {value}.",
    "extremes": "Across the {count} {search}, the {label} goes from {lowest} to {highest}.",
    "no_data": "Sorry, I don't have the {label} for {search}.",
    "ask_column": "I can look for {search}. Which {label} would you like?",
    "ask_from": "I can look for {search}. Where are you leaving from?",
    "ask_to": "I can look for {search}. Where are you going?",
    "ask_options": "It can be {values}.",
    "unheld_wish": "Sorry, I don't have anything about {wishes} for {plural}.",
    "unheld_wish_left_out": "I don't have anything about {wishes} for {plural}, so I left that out.",
}
ROWS = {
    "tell_of": "the {label} of {row} {verb} {value}.",
    "tell_for": "the {label} for {row} {verb} {value}.",
    "tell_cells": "for {row}, {cells}.",
    "tell_predicates": "{row} {predicates}.",
    "tell_further": "{cells}.",
    "tell_each": "The {label} {verb} {values}.",
    "tell_row": "{row}: {cells}.",
    "tell_name": "That is {row}.",
    "describe": "{row} is {description}.",
    "empty_cell": "Sorry, I don't have the {label} for {rows}.",
    "empty_flag": "Sorry, I don't know whether {row} {predicate}.",
    "yes": "Yes, {facts}",
    "no": "No, {facts}",
    "yes_and_no": "Yes for {yes}, and no for {no}.",
    "ranking": "{row} {comparative}: {value}, against {others}.",
    "ranking_tied": "it is a tie: {values}.",
    "ask_row": "Which {label} do you mean?",
    "ask_row_among": "Which do you mean: {rows}?",
    "did_you_mean": "Did you mean {rows}?",
    "unknown_name": "Sorry, I don't have {kind} called {name}.",
    "unheld_question": "Sorry, I don't have that information for {rows}.",
    "unheld_question_partly": "Sorry, I don't have the rest of that information.",
}
PHRASES = {
    "and": "{others} and {last}",
    "and_also": "{others}, and {last}",
    "or": "{others} or {last}",
    "quoted": "“{text}”",
    "other": "other {plural}",
    "aside": "{row} ({cells})",
    "cell": "the {label} {verb} {value}",
    "value_for": "{value} for {row}",
    "the": "the {label}",
    "called": "called {name}",
    "whose": "whose {label} {verb} {value}",
    "that": "that {predicate}",
    "with": "with {what}",
    "without": "without {what}",
    "not": "not {what}",
    "any": "some {label}",
    "between": "between {low} and {high}",
    "during": "in {value}",
    "about": "about {value}",
    "at_least": "at least {value}",
    "at_most": "at most {value}",
    "over": "over {value}",
    "under": "under {value}",
    "more_than": "more than {value}",
    "fewer_than": "fewer than {value}",
    "higher_than": "higher than {value}",
    "lower_than": "lower than {value}",
    "or_later": "{value} or later",
    "or_earlier": "{value} or earlier",
    "after": "after {value}",
    "before": "before {value}",
    "available": "available {when}",
    "open": "open {when}",
    "has_highest": "has the highest {label}",
    "has_lowest": "has the lowest {label}",
    "has_latest": "has the latest {label}",
    "has_earliest": "has the earliest {label}",
    "has_longest": "has the longest {label}",
    "has_shortest": "has the shortest {label}",
    "has_largest": "has the largest {label}",
    "has_smallest": "has the smallest {label}",
    "has_most": "has the most {label}",
    "has_fewest": "has the fewest {label}",
    "has_higher": "has the higher {label}",
    "has_lower": "has the lower {label}",
    "has_later": "has the later {label}",
    "has_earlier": "has the earlier {label}",
    "has_longer": "has the longer {label}",
    "has_shorter": "has the shorter {label}",
    "has_larger": "has the larger {label}",
    "has_smaller": "has the smaller {label}",
    "has_more": "has more {label}",
    "has_fewer": "has fewer {label}",
    "is_longest": "is the longest",
    "is_shortest": "is the shortest",
    "is_longer": "is longer",
    "is_shorter": "is shorter",
    "does_latest": "{verb} latest",
    "does_earliest": "{verb} earliest",
    "does_most": "{verb} the most",
    "does_least": "{verb} the least",
    "does_later": "{verb} later",
    "does_earlier": "{verb} earlier",
    "does_more": "{verb} more",
    "does_less": "{verb} less",
}
SUGGESTIONS = {
    "suggest_yes": "Yes, please",
    "suggest_no": "No, thanks",
    "suggest_more": "Show me more",
    "suggest_list": "List them",
    "suggest_row": "Tell me about {row}",
    "suggest_column": "What {verb} the {label}?",
    "suggest_cell": "What {verb} the {label} of {row}?",
    "suggest_book": "Book it",
    "suggest_table": "Show me some {plural}",
    "suggest_search": "Show me some {search}",
    "suggest_reset": "Start again",
    "suggest_person": "Talk to a person",
}
TEMPLATES = {**CONVERSATION, **SEARCHES, **ROWS, **PHRASES, **SUGGESTIONS, **booking_templates.TEMPLATES}

YES_BUTTONS, NO_BUTTONS = ("booking_yes", "suggest_yes"), ("booking_no", "suggest_no")
BUTTONS = [*SUGGESTIONS, "booking_yes", "booking_no"]
_WHOLE = (*booking_templates.READ_BACKS, *booking_templates.PARTS, *BUTTONS, "faq_answer")
_MAY_GO = {"verb", "before"}
_REQUIRED = {name: [field for field in fields_of(TEMPLATES[name]) if field not in _MAY_GO] for name in _WHOLE}
_REQUIRED |= {"booking_coded_row": ["name"], "booking_service": [], "booking_person": [], "booking_night": []}
_OF_NO_TABLE = CONVERSATION.keys() - {"help_columns"}


def wording_for(replacements: Mapping[str, str]) -> Wording:
    """Raises `InputError` for an unknown template or field, or a field that may not be left out."""
    return _wording(tuple(replacements.items()))


def check_wording(config: Config) -> None:
    """Raises `InputError`, with the line, for any template of `config` that cannot be used."""
    meanings = {button_key(TEMPLATES[name]): name for name in BUTTONS if name not in config.wording}
    for path, name, template in config.templates():
        try:
            check_template(name, template, TEMPLATES, _REQUIRED.get(name, ()))
        except InputError as error:
            raise config.error(path, str(error)) from None
        if len(path) > 2 and name in _OF_NO_TABLE:
            raise config.error(path, f"{name} is not said of one table. Move it under [wording].")
        if name in BUTTONS and not fields_of(template):
            other = meanings.setdefault(button_key(template), name)
            if other != name and {name, other} not in (set(YES_BUTTONS), set(NO_BUTTONS)):
                raise config.error(path, f"the buttons {name} and {other} have the same words. Reword one of them.")


def button_key(text: str) -> str:
    """The same for a button's text, and for that text as a customer would type it."""
    return " ".join(word for word in words(text) if word not in ".,!?").casefold() or text.strip()


@lru_cache(maxsize=256)
def _wording(replacements: tuple[tuple[str, str], ...]) -> Wording:
    for name, template in replacements:
        check_template(name, template, TEMPLATES, _REQUIRED.get(name, ()))
    return Wording(TEMPLATES | dict(replacements))
