"""Plays conversations at a new bundle and keeps its decoding cache, so that a server starts at full speed."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

import msgspec
import numpy as np
from msgspec.structs import replace
from tqdm import trange

from graphtalk.kb import KnowledgeBase
from graphtalk.runtime.bundle import Bundle, write_bundle
from graphtalk.runtime.sessions import Device
from graphtalk.seq2seq import cache
from graphtalk.seq2seq.cache import DecodingCache, Floats, Stored, Symbols
from graphtalk.seq2seq.catalog import Catalog
from graphtalk.seq2seq.memory import Memory
from graphtalk.seq2seq.responder import Responder
from graphtalk.text.tokens import MAX_CHARACTERS, words

_MOST_CONVERSATIONS = 1000
_MOST_PASSES = 1500
_AXES = 64
_SIDE_BY_SIDE = 32
_NOW = datetime(2027, 1, 4, tzinfo=UTC)


class _Tally(DecodingCache):
    def __init__(self) -> None:
        super().__init__()
        self.inputs: dict[str, Symbols] = {}
        self.states: defaultdict[Symbols, list[Floats]] = defaultdict(list)

    def remember(self, fingerprint: str, written: Symbols) -> None:
        super().remember(fingerprint, written)
        self.inputs[fingerprint] = written

    def learn(self, state: Floats, written: Symbols) -> None:
        super().learn(state, written)
        self.states[written].append(state.copy())

    def stored(self) -> Stored:
        passes = sorted(self.states, key=lambda written: -len(self.states[written]))[:_MOST_PASSES]
        if not passes:
            return Stored()
        numbers = {written: number for number, written in enumerate(passes)}
        inputs = {key: numbers[written] for key, written in self.inputs.items() if written in numbers}
        projection, centres = _discriminants([np.stack(self.states[written]) for written in passes])
        return Stored(cache.FORMAT, passes, inputs, projection.astype("<f2").tobytes(), centres.astype("<f2").tobytes())


def _discriminants(groups: Sequence[Floats]) -> tuple[Floats, Floats]:
    """Fisher's linear discriminants: the projection that best parts the groups, and their centres under it."""
    means = np.stack([group.mean(axis=0) for group in groups])
    spread = np.concatenate([group - mean for group, mean in zip(groups, means, strict=True)])
    variances, axes = np.linalg.eigh(spread.T @ spread / len(spread) + 1e-3 * np.eye(means.shape[1]))
    whitening = axes / np.sqrt(variances)
    projection = whitening @ np.linalg.svd((means - means.mean(axis=0)) @ whitening)[2][:_AXES].T
    return projection, means @ projection


def rehearse(bundle: Bundle, kb: KnowledgeBase, conversations: Sequence[Sequence[str]], run_dir: Path) -> None:
    """Add a decoding cache to the bundle, and to its run for later exports. `conversations` are the users' sides."""
    responder = Responder(bundle, Device("cpu"))
    responder.writer.cache = tally = _Tally()
    catalog = Catalog(responder.schema, kb)
    scripts = [
        [text[:MAX_CHARACTERS] for text in texts if words(text)] for texts in conversations[:_MOST_CONVERSATIONS]
    ]
    for start in trange(0, len(scripts), _SIDE_BY_SIDE, desc="Rehearsing", unit="batch", leave=False, disable=None):
        _play(responder, catalog, scripts[start : start + _SIDE_BY_SIDE])
    stored = msgspec.json.encode(tally.stored())
    (run_dir / cache.FILE).write_bytes(stored)
    files = {name: bundle.read(name) for name in bundle.manifest.files}
    write_bundle(bundle.path, bundle.manifest, files | {cache.FILE: stored})


def _play(responder: Responder, catalog: Catalog, scripts: Sequence[Sequence[str]]) -> None:
    memories = [Memory() for _ in scripts]
    for turn in range(max(map(len, scripts))):
        going = [at for at, script in enumerate(scripts) if turn < len(script)]
        drafts = [responder.start(scripts[at][turn], memories[at], catalog, now=_NOW) for at in going]
        responder.advance(drafts)
        for draft in drafts:
            if draft.action:
                draft.settle(replace(draft.action, status="confirmed", reference="REHEARSAL"))
        responder.advance(drafts)
        for at, draft in zip(going, drafts, strict=True):
            memories[at] = draft.memory
