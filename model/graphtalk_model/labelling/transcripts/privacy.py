"""Takes customers' names and numbers out of transcripts, before anything is learnt from their words.

A model can only say words that its training responses had, so what is replaced here cannot come back.
"""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from string import ascii_lowercase, digits

from graphtalk.text.english import FUNCTION_WORDS
from graphtalk.text.tokens import fold, tokenize, words
from graphtalk_model.corpora.transcript_files import Transcript
from graphtalk_model.labelling.transcripts.reading import Message, Reader

_CONTACT = re.compile(r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+|https?://\S+|\+?\d(?:[ ().-]{0,2}\d){5,}")
INTRODUCTION = re.compile(
    r"(?:\bname(?: is|'s|:)|\bunder(?: the name(?: of)?)?|\bcall me|\b(?:mr|mrs|ms|miss|dr)\.?|\bsigned) +(?:\w+ +)?$"
)
_SIGNATURE = re.compile(
    r"\b(?:this is|it'?s|i'?m|i am|hi|hello|hey|dear|thanks|thank you|cheers|regards|bye|goodbye)\b[ ,.!-]+(?:\w+ +)?$"
)
_BEFORE_A_THING = frozenset(words("in near around a an the some any its their"))
_ECHO = 0.9
_FEWEST_SHARING = 10
_COMMONEST_NAME = 0.1
"""The share of dialogues beyond which a word is the domain's, as a noun is in German, and no customer's."""


def personal_words(transcripts: Sequence[Transcript]) -> set[str]:
    """Words that may be someone's name: written as one or given as one, and never used of a place or a thing."""
    names, things = set[str](), set[str]()
    for text in (text for transcript in transcripts for _, text in transcript.messages):
        tokens, is_thing = tokenize(text), False
        for at, (word, start, end) in enumerate(tokens):
            before, following = fold(text[max(0, start - 40) : start]), fold(text[end : end + 5])
            last = tokens[at - 1].word if at else "."
            is_given = following == " here" or INTRODUCTION.search(before) or _SIGNATURE.search(before)
            goes_on = is_thing and text[start].isupper() and text[tokens[at - 1].start].isupper()
            if is_thing := goes_on or last in _BEFORE_A_THING or last[0].isdigit():
                things.add(word)
            elif is_given or (text[start:end].istitle() and last not in ".?!"):
                names.add(word)
    return names - things - FUNCTION_WORDS


class Scrubber:
    """A word is private if it is written as a name, is given as one, or is only ever the assistant's echo."""

    def __init__(self, reader: Reader, transcripts: Sequence[Transcript], vocabulary: Sequence[str]) -> None:
        """`vocabulary` is what the tables and their columns are called, which is nobody's secret."""
        self._reader = reader
        self._random = random.Random(0)
        as_name: Counter[str] = Counter()
        as_word: Counter[str] = Counter()
        used: Counter[str] = Counter()
        said: Counter[str] = Counter()
        echoed: Counter[str] = Counter()
        for transcript in transcripts:
            typed: set[str] = set()
            answered: dict[str, bool] = {}
            for role, text in transcript.messages:
                message = reader.message(text)
                for word, is_name in _uses(message):
                    (as_name if is_name else as_word)[word] += 1
                if role == "user":
                    typed.update(message.plain_words)
                else:
                    answered = {word: word in typed for word in message.plain_words} | answered
            used.update(typed | answered.keys())
            said.update(answered.keys())
            echoed.update(word for word, is_echo in answered.items() if is_echo)
        public = FUNCTION_WORDS | {word for name in vocabulary for word in words(name)}
        public |= {
            word for word, count in used.items() if count > max(_FEWEST_SHARING, _COMMONEST_NAME * len(transcripts))
        }
        self._names = {word for word in as_name if as_name[word] >= as_word[word]} - public
        self._echoes = {word for word in said if word.isalpha() and echoed[word] >= _ECHO * said[word]} - public

    def scrub(self, transcript: Transcript) -> Transcript:
        return Transcript(transcript.id, [(role, self._scrub(role, text)) for role, text in transcript.messages])

    def mask(self, text: str) -> str:
        """For a person to read. A word that the staff only echo is hidden whoever says it."""
        for start, end in self._spans("assistant", text):
            text = text[:start] + "*" * (end - start) + text[end:]
        return text

    def _spans(self, role: str, text: str) -> list[tuple[int, int]]:
        message = self._reader.message(text)
        cells = [unit for unit in message.units if unit.links.keys() - {"number", "time"}]
        spans = [
            found.span()
            for found in _CONTACT.finditer(text)
            if not any(unit.start < found.end() and found.start() < unit.end for unit in cells)
        ]
        for unit, word in zip(message.units, message.plain_words, strict=True):
            is_code = any(map(str.isdigit, word))
            if is_code or word in self._names or (role == "assistant" and word in self._echoes):
                spans.append((unit.start, unit.end))
        return spans

    def _scrub(self, role: str, text: str) -> str:
        characters, spans = list(text), self._spans(role, text)
        for start, end in spans:
            characters[start:end] = map(self._stand_in, text[start:end])
        for _, end in spans if role == "assistant" else ():
            characters[end - 1] += "_"  # no sentence with this in it is taught
        return "".join(characters)

    def _stand_in(self, character: str) -> str:
        """Random characters of the same shape, so that the model still meets unknown words where people type them."""
        if not character.isalnum():
            return character
        other = self._random.choice(digits if character.isdigit() else ascii_lowercase)
        return other.upper() if character.isupper() else other


def _uses(message: Message) -> Iterator[tuple[str, bool]]:
    """Each plain word, and whether it is used as a name. A sentence's first word does not show that."""
    for at, word in enumerate(message.plain_words):
        if word.isalpha() and (message.word(at - 1)[-1:].isalnum() or message.word(at - 1) == ","):
            is_capitalised = message.text[message.units[at].start].isupper() and not message.text.isupper()
            yield word, is_capitalised or bool(INTRODUCTION.search(message.before(at)))
