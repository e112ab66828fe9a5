"""What a simulator bundle knows of its corpus, beside the weights."""

from msgspec import Struct

from graphtalk.errors import BundleError, InputError
from graphtalk.runtime.bundle import Bundle
from graphtalk.seq2seq.schema import Schema
from graphtalk.simulator.goals import Goal

FORMAT = 1
SPEC = "simulator.json"


class Spec(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    schema: Schema
    tokens: list[str]
    features: list[str]
    """The names of the goal encoding's bits."""
    shapes: list[tuple[Goal, int]]
    """Common goals, without values, and how often each was met."""
    samples: dict[str, list[str]]
    """By placeholder, values for the slots that no table holds."""
    role_phrases: tuple[list[str], list[str]]
    """For each role, runs of three tokens that the other role almost never says."""
    topic_words: dict[str, list[str]]
    """By table, words and runs of three that are almost never said in a dialogue without it."""
    cues: list[str] = []
    """The names of the bits that tell the decoder what a message is to do. Empty where it takes none."""


class _Version(Struct):
    format: int


def read_spec(bundle: Bundle) -> Spec:
    if bundle.manifest.kind != "simulator":
        raise InputError(f'"{bundle.manifest.name}" is an assistant, not a simulator. Name one such as town-sim.')
    if (found := bundle.read_json(SPEC, _Version).format) > FORMAT:
        raise BundleError(f"{bundle.path} has simulator format {found}, and this reads {FORMAT}. Upgrade graphtalk.")
    return bundle.read_json(SPEC, Spec)
