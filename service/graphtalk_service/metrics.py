"""Prometheus metrics. Labels are route templates, model names and fixed words: never an id or a user's text.

With several workers, PROMETHEUS_MULTIPROC_DIR is set before this module is imported, and a scrape of
any worker reports the sum of all.
"""

import os
from functools import cache
from pathlib import Path

from prometheus_client import REGISTRY, CollectorRegistry, Counter, Gauge, Histogram, generate_latest, multiprocess

from graphtalk_service.stores.records import Answer

_SECONDS = (0.001, 0.002, 0.003, 0.005, 0.0075, 0.01, 0.015, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10)

TURN_SECONDS = Histogram(
    "graphtalk_turn_duration_seconds", "From a turn's admission to its commit.", ["model"], buckets=_SECONDS
)
STAGE_SECONDS = Histogram(
    "graphtalk_stage_duration_seconds",
    "One pass through a stage. The model's stages are timed by the batch.",
    ["stage"],
    buckets=(0.0001, 0.00025, 0.0005, *_SECONDS),
)
BATCH_SIZE = Histogram("graphtalk_batch_size", "Turns in one pass of a model.", buckets=(1, 2, 4, 8, 16, 32, 64, 128))
QUEUE_DEPTH = Gauge("graphtalk_queue_depth", "Turns admitted and not yet answered.", multiprocess_mode="livesum")
QUEUE_LIMIT = Gauge("graphtalk_queue_limit", "The queue depth at which turns are refused.", multiprocess_mode="livesum")
MODEL_INFO = Gauge(
    "graphtalk_model_info",
    "1 for each loaded model, with the device that it runs on.",
    ["model", "kind", "device", "checksum"],
    multiprocess_mode="livemax",
)
REQUESTS = Counter("graphtalk_http_requests", "Requests answered.", ["method", "route", "status"])
REFUSALS = Counter("graphtalk_refusals", "Requests refused with 401, 413, 429, 431 or 503.", ["reason"])
FALLBACKS = Counter("graphtalk_fallbacks", "Turns that the model did not understand.", ["model"])
LOOKUPS = Counter("graphtalk_lookups", "Lookups made.", ["model"])
EMPTY_LOOKUPS = Counter("graphtalk_empty_lookups", "Lookups that matched no row.", ["model"])
ACTIONS = Counter("graphtalk_actions", "Bookings run, by outcome.", ["status"])
ACTIONS_IN_DOUBT = Gauge(
    "graphtalk_actions_in_doubt", "Actions in the log that are unknown.", multiprocess_mode="livemostrecent"
)
CONFLICTS = Counter("graphtalk_commit_conflicts", "Turns computed again because another turn was committed first.")

REFUSAL_REASONS = {401: "unauthorized", 413: "too_large", 429: "overload", 431: "too_large", 503: "store_unavailable"}

# A series that first appears at 1 shows no increase, so an alert would miss the first event.
for _reason in REFUSAL_REASONS.values():
    REFUSALS.labels(_reason)
for _status in ("confirmed", "refused", "failed", "unknown"):
    ACTIONS.labels(_status)

_stages: dict[str, Histogram] = {}


def observe_stage(stage: str, seconds: float) -> None:
    if stage not in _stages:
        _stages[stage] = STAGE_SECONDS.labels(stage)
    _stages[stage].observe(seconds)


def observe_turn(model: str, answer: Answer, seconds: float) -> None:
    duration, fallbacks, lookups, empty_lookups = series_of(model)
    duration.observe(seconds)
    if answer.fallback:
        fallbacks.inc()
    for lookup in answer.lookups:
        lookups.inc()
        if not lookup.matches:
            empty_lookups.inc()


@cache
def series_of(model: str) -> tuple[Histogram, Counter, Counter, Counter]:
    return TURN_SECONDS.labels(model), FALLBACKS.labels(model), LOOKUPS.labels(model), EMPTY_LOOKUPS.labels(model)


@cache
def requests_of(method: str, route: str, status: int) -> Counter:
    return REQUESTS.labels(method, route, status)


def exposition() -> bytes:
    """Every metric, in Prometheus's text format."""
    folder = os.environ.get("PROMETHEUS_MULTIPROC_DIR")
    if not folder:
        return generate_latest(REGISTRY)
    _forget_dead_workers(Path(folder))
    registry = CollectorRegistry()
    multiprocess.MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    return generate_latest(registry)


def _forget_dead_workers(folder: Path) -> None:
    """A killed worker cannot clear its own gauges, and its queue would stay in the sum for ever."""
    if os.name != "posix":  # elsewhere, signal 0 is not a harmless probe
        return
    for file in folder.glob("gauge_live*.db"):
        try:
            os.kill(int(file.stem.rpartition("_")[2]), 0)
        except ProcessLookupError:
            file.unlink(missing_ok=True)
