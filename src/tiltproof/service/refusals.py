"""Every way in which the service says no, in one shape."""

from typing import Any

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from tiltproof.engine.result import Frozen, Reason
from tiltproof.errors import TiltproofError

RETRY_AFTER_S = 2
STATUSES = {
    "bad_request": 400,
    "unauthorized": 401,
    "forbidden": 403,
    "not_found": 404,
    "method_not_allowed": 405,
    "upload_stalled": 408,
    "conflict": 409,
    "link_closed": 410,
    "too_large": 413,
    "busy": 429,
    "unavailable": 503,
    "worker_lost": 503,
}
UNUSABLE = 422  # for any other code, such as `unreadable`


class Refusal(Frozen):
    error: Reason


def refusal(code: str, message: str) -> JSONResponse:
    status = STATUSES.get(code, UNUSABLE)
    response = JSONResponse(Refusal(error=Reason(code=code, message=message)).model_dump(), status)
    if status in (429, 503):
        response.headers["Retry-After"] = str(RETRY_AFTER_S)
    if status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def documented(*codes: str) -> dict[int | str, dict[str, Any]]:
    """For a route's `responses`."""
    statuses = {code: STATUSES.get(code, UNUSABLE) for code in codes}
    return {
        status: {"model": Refusal, "description": ", ".join(c for c in codes if statuses[c] == status)}
        for status in statuses.values()
    }


async def on_error(_: Request, error: TiltproofError) -> JSONResponse:
    return refusal(error.code, error.message)


async def on_http_error(_: Request, error: HTTPException) -> JSONResponse:
    code = next((code for code, status in STATUSES.items() if status == error.status_code), "bad_request")
    response = refusal(code, error.detail)
    response.headers.update(error.headers or {})
    return response


async def on_invalid(_: Request, error: RequestValidationError | ValidationError) -> JSONResponse:
    first = error.errors()[0]
    place = ".".join(map(str, first["loc"])) or "body"
    return refusal("usage", f"{place}: {first['msg']}.".encode(errors="replace").decode())
