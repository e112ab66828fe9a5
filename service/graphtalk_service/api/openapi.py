"""Adds to the OpenAPI document what the gateway does for every route: the key, and the errors."""

import re
from collections.abc import Sequence
from typing import Any

from fastapi import FastAPI

from graphtalk_service.api.access import is_public
from graphtalk_service.api.problems import MEDIA_TYPE
from graphtalk_service.api.protocols import Protocol, protocol_of
from graphtalk_service.api.schemas import Problem


def describe_errors_and_keys(app: FastAPI, open_paths: Sequence[str], protocols: Sequence[Protocol]) -> None:
    generate = app.openapi

    def openapi() -> dict[str, Any]:
        document = generate()
        components = document["components"]
        components.setdefault("securitySchemes", {})["key"] = {"type": "http", "scheme": "bearer"}
        components["schemas"]["Problem"] = Problem.model_json_schema()
        for unused in ("HTTPValidationError", "ValidationError"):
            components["schemas"].pop(unused, None)
        for path, operations in document["paths"].items():
            content: dict[str, Any] = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
            if protocol_of(path, protocols):
                content = {"application/json": {"schema": {"type": "object"}}}
            for operation in operations.values():
                operation["responses"].pop("422", None)
                operation["responses"]["4XX"] = {"description": "Refused. Nothing was changed.", "content": content}
                operation["responses"]["503"] = {"description": "The store is down.", "content": content}
                if not is_public(path) and not re.fullmatch("|".join(open_paths), path):
                    operation["security"] = [{"key": []}, {}]
        return document

    app.openapi = openapi  # type: ignore[method-assign]
