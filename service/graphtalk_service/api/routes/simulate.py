"""Dialogues generated from goals."""

from typing import TYPE_CHECKING, Any, Literal

from fastapi import APIRouter, Request
from msgspec import structs
from pydantic import BaseModel, ConfigDict, Field, create_model

from graphtalk.simulator.goals import WrittenGoal
from graphtalk.simulator.simulator import MESSAGES_LIMIT, SEED_LIMIT, TEMPERATURE_LIMIT, Options, choose_seed
from graphtalk.testing.sandbox import Sandbox
from graphtalk.text.tokens import MAX_CHARACTERS
from graphtalk_service.api.routes.exchange import Json, ServiceOf, while_connected
from graphtalk_service.api.schemas import SessionRequest

router = APIRouter(tags=["simulation"])

MOST_DIALOGUES = 200
_EXAMPLE: dict[str, Any] = {
    "goals": [{"domain": "train", "inform": {"day": "friday", "destination": None}, "request": ["price"]}],
    "n": 3,
    "seed": 1,
}


if TYPE_CHECKING:
    Goal = BaseModel
else:
    Goal = create_model(
        "Goal",
        __doc__=WrittenGoal.__doc__,
        __config__=ConfigDict(extra="forbid", strict=True),
        **{
            field.name: (field.type, ... if field.required else getattr(WrittenGoal(""), field.name))
            for field in structs.fields(WrittenGoal)
        },
    )


class SimulateRequest(SessionRequest):
    model_config = ConfigDict(json_schema_extra={"examples": [_EXAMPLE]})

    goals: list[Goal] = Field(min_length=1, description="At most one for each domain.")
    assistant: str | None = Field(
        None,
        min_length=1,
        max_length=255,
        description="One of GET /models, to answer in the simulator's place. It books nothing.",
    )
    first_utterance: str | None = Field(None, json_schema_extra={"minLength": 1, "maxLength": MAX_CHARACTERS})
    n: int = Field(1, ge=1, le=MOST_DIALOGUES)
    max_messages: int = Field(Options.max_messages, ge=2, le=MESSAGES_LIMIT)
    temperature: float = Field(Options.temperature, ge=0, le=TEMPERATURE_LIMIT, description="0 is greedy.")
    seed: int | None = Field(None, ge=0, le=SEED_LIMIT, description="Drawn at random if absent.")
    lexicalize: bool = Field(Options.lexicalize, description="False leaves the placeholders in `content`.")


class SimulatedMessage(BaseModel):
    role: Literal["user", "assistant"]
    content: str
    delexicalized: str
    state: dict[str, dict[str, str]] = Field({}, description="On a user's message: the values given so far.")


class SimulatedDialogue(BaseModel):
    id: str
    goals: list[Goal] = Field(description="With every value settled.")
    ended: Literal["finished", "max_messages"]
    coverage: float
    messages: list[SimulatedMessage]
    errors: list[str] = Field([], description="What the check of the finished dialogue found to be wrong.")
    test: dict[str, Any] | None = Field(
        None, description="Where `assistant` met the goals, a line for `graphtalk test`."
    )


class Simulation(BaseModel):
    dialogues: list[SimulatedDialogue]
    seed: int
    kb_version: str


@router.post("/simulate", response_model=Simulation)
async def simulate(body: SimulateRequest, request: Request, service: ServiceOf) -> Json:
    """Generate `n` dialogues that pursue the goals."""
    simulator = await service.models.simulator(body.model)
    goals = simulator.check([goal.model_dump() for goal in body.goals])
    options = Options(**body.model_dump(include={"first_utterance", "max_messages", "temperature", "lexicalize"}))
    kb = await service.knowledge.shared(body.kb, simulator.bundle)
    catalog, assistant = await kb.catalog(simulator), None
    if body.assistant:
        engine = await service.simulations.engine(service.models.assistant(body.assistant), service.models.device)
        assistant = Sandbox(engine, await kb.catalog(engine))
    seed = choose_seed(body.seed)
    dialogues = await while_connected(
        request, service.simulations.run(simulator, goals, body.n, catalog, options, seed, assistant)
    )
    return Json({"dialogues": dialogues, "seed": seed, "kb_version": catalog.version})
