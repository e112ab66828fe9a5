import psutil

from graphtalk.runtime.bundle import Bundle
from graphtalk_service.api import schemas
from tests.service.processes import new_id
from tests.service.talk import ASK


def test_models_and_a_metric_show_each_bundle_and_its_device(replicas):
    models = schemas.ModelList.model_validate(replicas[0].http.get("/models").json()).models
    assert [(model.name, model.default) for model in models] == [("town", True), ("dstc2", False)]
    for model in models:
        assert model.checksum == Bundle.open(model.name).checksum
        assert "phone" in model.tables["restaurant"]
        assert replicas[0].metric("graphtalk_model_info", model=model.name, device=model.device) == 1


def test_a_scrape_of_any_worker_counts_the_turns_of_all(replicas):
    running = replicas[0]
    counted = [
        ("graphtalk_turn_duration_seconds_count", {"model": "town"}),
        ("graphtalk_stage_duration_seconds_count", {"stage": "commit"}),
        ("graphtalk_batch_size_sum", {}),
        ("graphtalk_lookups_total", {}),
    ]
    before = [running.metric(name, **labels) for name, labels in counted]
    lookups = sum(len(running.say(new_id(), ASK)["lookups"]) for _ in range(12))
    expected = [count + added for count, added in zip(before, (12, 12, 12, lookups), strict=True)]
    for _ in range(3):
        assert [running.metric(name, **labels) for name, labels in counted] == expected


def test_a_turn_is_two_round_trips_to_redis_however_long_the_session(replicas, shared_redis, session):
    def scripts():
        stats = shared_redis.client.info("commandstats")
        # Each of a worker's two periodic scripts runs one of these.
        periodic = stats["cmdstat_zcount"]["calls"] + stats["cmdstat_hgetall"]["calls"]
        return stats["cmdstat_evalsha"]["calls"] - periodic

    assert all(running.http for running in replicas)
    for text, cost in (("A cheap Thai restaurant in the old town, please.", 2), (ASK, 4)):  # ASK is listed for review
        replicas[1].say(session, text)
        before = scripts()
        for number in range(20):
            replicas[1].say(session, text, key=f"{cost} {number}")
        assert scripts() == before + 20 * cost


def test_the_server_has_not_loaded_torch(server, session):
    server.say(session, ASK)
    assert not [part.path for part in psutil.Process(server.process.pid).memory_maps() if "libtorch" in part.path]
