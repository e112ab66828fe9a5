"""The chat widget, as one script that holds its styles."""

import hashlib
import json
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Header, Response

router = APIRouter(include_in_schema=False)

_FOLDER = Path(__file__).parents[2] / "widget"
_STYLES = json.dumps((_FOLDER / "widget.css").read_text(encoding="utf-8"))
_SCRIPT = (_FOLDER / "widget.js").read_text(encoding="utf-8").replace('"@widget.css"', _STYLES).encode()
_HEADERS = {
    "ETag": f'"{hashlib.sha256(_SCRIPT).hexdigest()[:16]}"',
    "Cache-Control": "max-age=300",
    "Cross-Origin-Resource-Policy": "cross-origin",
    "X-Content-Type-Options": "nosniff",
}


@router.api_route("/widget.js", methods=["GET", "HEAD"])
async def script(if_none_match: Annotated[str, Header()] = "") -> Response:
    if _HEADERS["ETag"] in if_none_match:
        return Response(status_code=304, headers=_HEADERS)
    return Response(_SCRIPT, headers=_HEADERS, media_type="text/javascript")
