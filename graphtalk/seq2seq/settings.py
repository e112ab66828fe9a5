"""How a model reads a conversation. Training fixes these, and the bundle carries them."""

from msgspec import Struct


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    window: int = 4
    """How many utterances before the query the model attends to."""
    ahead: int = 1
    """How many rows of the lookup are in the KB graph, counting the one last named."""
    behind: int = 0
    """How many rows named before that one are in it."""
    restates: bool = False
    """A lookup gives all its constraints, as DSTC2's do, and not just the changes."""
    value_words: bool = False
    """Cells and the assistant's own values are embedded by their word as well as their column."""
    rereads: bool = True
    """The words are read again after a request. If not, the rest is written from the KB graph and the status."""
    stepwise: bool = False
    """The decoder's attention feeds its next state, so it reads one symbol a call."""
    parser: str | None = "en"
    """A spaCy pipeline; "ppmi" or "frequency" for graphs of co-occurrence; "random" or "edgeless" for ablations.
    None joins each word to the one before it."""
    threshold: float = 0.0
    """A confidence below this gets the fallback."""
    local_words: tuple[str, ...] = ()
    """Words that belong to the corpus's own town, and are left out of responses."""
