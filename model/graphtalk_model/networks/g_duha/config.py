"""One configuration type covers G-DuHA, its baselines and its ablations."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Size = Annotated[int, Meta(ge=1)]
Share = Annotated[float, Meta(ge=0, le=1)]


class Config(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    kind: Literal["simulator"] = "simulator"

    hierarchical: bool = True
    """False gives a language model over the whole dialogue."""
    goal: bool = True
    dual: bool = True
    word_attention: bool = True
    context_attention: bool = True
    relay: bool = True
    """Each context RNN also reads the other's last output. Without it, a speaker knows
    what it has said only through the context attention."""
    reminder: bool = True
    """The goal embedding is also added to every utterance's summary, and not only the first state."""
    checklist: bool = False
    """The model plans the dialogue's placeholders from the goals, and is told which are still to be said."""
    planned_from: Share = 0.3
    """In generation, a placeholder with this chance of occurring is planned."""
    shun: float = 6.0
    """In generation, what is taken from the logit of a placeholder that is not planned."""
    press: float = 0.8
    """In generation, what is added to that of one that is planned and not yet said."""
    cued: Share = 0
    """With a checklist, the share of messages whose acts the decoder is told, in dialogues with observed goals."""
    embedding: Size = 200
    hidden: Annotated[int, Meta(ge=2, multiple_of=2)] = 200
    layers: Size = 2

    dropout: Share = 0.1
    scheduled_sampling: Share = 0.5
    """The chance that an utterance is heard as the model would have predicted it."""
    observed_goals: Share = 0.5
    """The chance that a dialogue which has a labelled goal is shown with the goal read from its text."""
    learning_rate: Annotated[float, Meta(gt=0)] = 3e-3
    batch: Size = 20
    epochs: Size = 20
    dialogues: Size | None = None
    """Train on a random sample of this many, for a budget of less than one epoch."""

    def __post_init__(self) -> None:
        if self.checklist and not (self.goal and self.hierarchical):
            raise ValueError("a checklist needs goal=true and hierarchical=true")


PRESETS = {
    "g-duha": Config(),
    "g-duha-checklist": Config(checklist=True, cued=0.7, scheduled_sampling=0.1),
    "g-duha-no-goal": Config(goal=False),
    "g-duha-no-dual": Config(dual=False),
    "g-duha-no-context-attention": Config(context_attention=False),
    "lm-g": Config(hierarchical=False, dual=False, layers=3, scheduled_sampling=0),
    "lm-g-xl": Config(hierarchical=False, dual=False, layers=3, scheduled_sampling=0, hidden=450),
    "hred": Config(goal=False, dual=False, word_attention=False, context_attention=False),
    "hred-xl": Config(goal=False, dual=False, word_attention=False, context_attention=False, hidden=350),
}
