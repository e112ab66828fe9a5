"""What the server has loaded, and how it is doing."""

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse

from graphtalk.seq2seq.schema import Schema
from graphtalk_service import metrics
from graphtalk_service.api import schemas
from graphtalk_service.api.routes.exchange import ServiceOf

router = APIRouter(tags=["status"])


@router.get("/models")
async def list_models(service: ServiceOf) -> schemas.ModelList:
    """The loaded bundles, and the device that they run on."""
    models = service.models
    listed = []
    for name, bundle in models.bundles.items():
        knows_tables = bundle.manifest.kind == "assistant" and bundle.manifest.format == 1
        tables = bundle.read_json("schema.json", Schema).tables if knows_tables else ()
        listed.append(
            schemas.Model(
                name=name,
                kind=bundle.manifest.kind,
                default=name == next(iter(models.of_kind(bundle.manifest.kind))),
                device=models.device.name,
                checksum=bundle.checksum,
                credit=bundle.manifest.credit,
                tables={table.name: [column.name for column in table.columns] for table in tables},
            )
        )
    return schemas.ModelList(models=listed)


@router.get("/healthz")
async def liveness() -> schemas.Health:
    """The process answers. A restart would not mend the store, so this does not ask it."""
    return schemas.Health(status="ok")


@router.get("/readyz")
async def readiness(service: ServiceOf) -> schemas.Health:
    """The models are loaded and the store takes writes."""
    await service.store.ping()
    return schemas.Health(status="ok")


@router.get("/metrics", response_class=PlainTextResponse)
def prometheus_metrics() -> PlainTextResponse:
    """The sum over all of this server's workers."""
    return PlainTextResponse(metrics.exposition(), media_type="text/plain; version=0.0.4")
