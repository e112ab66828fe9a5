"""The configuration of a shared KB, or of a session's own tables, and how the tables are understood under it."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, Query, Request, Response
from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from graphtalk.kb import config_edits
from graphtalk.kb.config import FILE_NAME, KINDS
from graphtalk.kb.config_writer import write_config
from graphtalk.kb.decoding import decode
from graphtalk.kb.overview import TableOverview, overview
from graphtalk_service.api.routes.exchange import Json, ServiceOf
from graphtalk_service.api.schemas import Name
from graphtalk_service.kbs import configs
from graphtalk_service.kbs.indexed import IndexedKb
from graphtalk_service.kbs.knowledge import Edit
from graphtalk_service.kbs.publishing import without_misfits
from graphtalk_service.service import Service
from graphtalk_service.stores.records import StoredConfig

router = APIRouter(tags=["configuration"])

_TOML = "application/toml"
_TEXT = {"schema": {"type": "string"}, "example": '[wording]\ngreeting = "Hello!"\n'}
_FILE = {"description": "A graphtalk.toml, under any Content-Type.", "content": {"text/plain": _TEXT}}

Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1000)]


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class AliasRequest(_Body):
    value: Words = Field(description="As a table has it.")
    alias: Words = Field(description="What customers say.")


class LabelRequest(_Body):
    table: Words
    column: Words
    label: Words = Field(description="What customers call the column.")


class FaqRequest(_Body):
    question: Words
    answer: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=5000)]


class ConfigReceipt(BaseModel):
    notes: list[str] = Field(description="What the owner might not expect of the tables under this configuration.")


class KbSchema(ConfigReceipt):
    tables: list[TableOverview]
    kinds: list[str] = Field(description="The kinds that a column can be given.")
    openers: list[str] = Field(description="Up to four messages that these tables can answer.")


@dataclass
class _Shared:
    service: Service
    name: str

    async def kb(self) -> IndexedKb:
        return await self.service.knowledge.shared(self.name)

    async def change(self, edit: Edit) -> IndexedKb:
        return await self.service.knowledge.configure(self.name, edit)

    async def reset(self) -> None:
        await self.change(_no_config)


@dataclass
class _Session:
    service: Service
    id: str

    async def kb(self) -> IndexedKb:
        return await self.service.sessions.kb_of(self.id)

    async def change(self, edit: Edit) -> IndexedKb:
        async def configured(current: IndexedKb, model: str | None) -> tuple[IndexedKb, bytes]:
            return await self.service.knowledge.with_config(current, await edit(current), model)

        return await self.service.dialogues.change_kb(self.id, configured)

    async def reset(self) -> None:
        if (await self.service.sessions.describe(self.id))["own_kb_version"]:
            await self.change(_no_config)


_Owner = _Shared | _Session


async def _shared(name: Name, service: ServiceOf) -> _Owner:
    return _Shared(service, name)


async def _session(session_id: Name, service: ServiceOf) -> _Owner:
    return _Session(service, session_id)


async def _no_config(current: IndexedKb) -> None:
    return None


async def _rewrite(owner: _Owner, rewrite: Callable[..., str], *args: Any, needs_catalog: bool = False) -> Json:
    """Store `rewrite(the text in force, *args)`."""

    async def edit(current: IndexedKb) -> StoredConfig:
        catalog = [await current.understood()] if needs_catalog else []
        text = await asyncio.to_thread(rewrite, current.config.text, *catalog, *args)
        return await asyncio.to_thread(configs.checked, text, current.server_config)

    return Json({"notes": (await owner.change(edit)).notes()})


def _add_routes(base: str, find_owner: Callable[..., Awaitable[_Owner]]) -> None:
    found = Depends(find_owner)

    @router.get(f"{base}/config", response_class=Response, responses={200: {"content": {_TOML: _TEXT}}})
    async def get_config(
        owner: Annotated[_Owner, found],
        inferred: Annotated[bool, Query(description="With all that was inferred, as `kb init` writes it.")] = False,
    ) -> Response:
        """The graphtalk.toml in force."""
        kb = await owner.kb()
        text = kb.config.text
        if inferred:
            catalog = await kb.understood()
            text = await asyncio.to_thread(lambda: without_misfits(write_config(catalog), kb, catalog))
        return Response(text, media_type=f"{_TOML}; charset=utf-8")

    @router.put(f"{base}/config", response_model=ConfigReceipt, openapi_extra={"requestBody": _FILE})
    async def put_config(owner: Annotated[_Owner, found], request: Request) -> Json:
        """Replace it. Every replica uses it from its next turn, and one that is refused changes nothing."""
        async with owner.service.session_uploads.receive(request.stream()) as body:
            configs.check_size(body)
            text = decode(body, FILE_NAME)
            return await _rewrite(owner, lambda _: text)

    @router.patch(f"{base}/config", response_model=ConfigReceipt)
    async def patch_config(owner: Annotated[_Owner, found], patch: Annotated[dict[str, Any], Body()]) -> Json:
        """A JSON merge patch (RFC 7396) of the TOML's structure. Comments are kept."""
        return await _rewrite(owner, config_edits.patch_config, patch)

    @router.delete(f"{base}/config", status_code=204)
    async def delete_config(owner: Annotated[_Owner, found]) -> None:
        """Go back to the server's configuration."""
        await owner.reset()

    @router.post(f"{base}/config/aliases", response_model=ConfigReceipt)
    async def add_alias(owner: Annotated[_Owner, found], body: AliasRequest) -> Json:
        """Add another way to say a value."""
        return await _rewrite(owner, config_edits.add_alias, body.value, body.alias)

    @router.post(f"{base}/config/labels", response_model=ConfigReceipt)
    async def add_label(owner: Annotated[_Owner, found], body: LabelRequest) -> Json:
        """Add another name for a column."""
        return await _rewrite(owner, config_edits.add_label, body.table, body.column, body.label, needs_catalog=True)

    @router.post(f"{base}/config/faq", response_model=ConfigReceipt)
    async def add_faq(owner: Annotated[_Owner, found], body: FaqRequest) -> Json:
        """Add a question and its answer, or replace the answer to that question."""
        return await _rewrite(owner, config_edits.add_faq, body.question, body.answer)

    @router.get(f"{base}/schema", response_model=KbSchema)
    async def get_schema(owner: Annotated[_Owner, found]) -> Json:
        """How `desk` understands each table and column."""
        kb = await owner.kb()
        catalog = await kb.understood()
        return Json(
            {
                "tables": await asyncio.to_thread(overview, kb.kb, catalog),
                "kinds": [name for name, kind in KINDS.items() if name == kind],
                "notes": await asyncio.to_thread(lambda: list(dict.fromkeys([*kb.notes(), *catalog.notes]))),
                "openers": await kb.openers(),
            }
        )


_add_routes("/kbs/{name}", _shared)
_add_routes("/sessions/{session_id}", _session)
