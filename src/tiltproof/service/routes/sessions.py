"""For the integrator: create a capture session, and fetch what came of it."""

import secrets
from datetime import datetime, timedelta
from typing import Annotated, Self

from fastapi import APIRouter, Depends, Path, Request, Response
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, ConfigDict, Field, HttpUrl

from tiltproof.engine.result import Reason, Result, Verdict
from tiltproof.errors import TiltproofError
from tiltproof.service.refusals import documented
from tiltproof.service.sessions import MAX_ATTEMPTS, Session, Side, SideName, Status, now
from tiltproof.service.state import Service, require_key

DAY_S = 24 * 3600
MAX_ORDER_MB = 0.1

router = APIRouter(
    prefix="/v1/sessions",
    tags=["Sessions"],
    dependencies=[Depends(require_key)],
    responses=documented("unauthorized", "not_found", "usage", "unavailable"),
)
SessionId = Annotated[str, Path(pattern="^[0-9a-f]{32}$")]
Names = Annotated[list[str], Field(min_length=1)]


class Order(BaseModel):
    model_config = ConfigDict(extra="forbid", json_schema_extra={"examples": [{"keep": True}]})

    front: Annotated[Names | None, Field(description="Profiles. All but the back's, unless given.")] = None
    back: Annotated[Names | None, Field(description="Profiles. The back is filmed only if given.")] = None
    attempts: Annotated[int, Field(ge=1, le=MAX_ATTEMPTS, description="For each side.")] = 3
    keep: Annotated[bool, Field(description="Keep each side's picture and report.")] = False
    link_ttl_s: Annotated[int, Field(ge=1, le=7 * DAY_S, description="How long the link works.")] = 900
    result_ttl_s: Annotated[
        int, Field(ge=600, le=90 * DAY_S, description="How long the session is kept after that.")
    ] = DAY_S
    return_url: Annotated[HttpUrl | None, Field(description="Offered to the holder at the end.")] = None


class AttemptView(BaseModel):
    result: Result | None
    error: Reason | None


class SideView(BaseModel):
    verdict: Verdict | None
    result: Result | None
    attempts: list[AttemptView]

    @classmethod
    def of(cls, side: Side) -> Self:
        return cls.model_validate(side, from_attributes=True)


class SessionView(BaseModel):
    id: str
    status: Status
    verdict: Verdict | None
    sides: dict[SideName, SideView]
    created_at: datetime
    link_expires_at: datetime
    expires_at: datetime

    @classmethod
    def of(cls, session: Session, **more: str) -> Self:
        sides = {side.name: SideView.of(side) for side in session.sides}
        view = {"sides": sides, "status": session.status, "verdict": session.verdict}
        return cls.model_validate(dict(session) | view | more)


class NewSession(SessionView):
    link: Annotated[str, Field(description="For the holder. It is given only once.")]


async def _order(request: Request, service: Service) -> Order:
    """Read here, and not by FastAPI, so that the key and the size are checked first."""
    async with service.intake.limited(request, max_mb=MAX_ORDER_MB) as limited:
        return Order.model_validate_json(await limited.body() or b"{}")


@router.post(
    "",
    status_code=201,
    responses=documented("upload_stalled", "too_large", "unknown_profile", "usage", "busy"),
    openapi_extra={"requestBody": {"content": {"application/json": {"schema": Order.model_json_schema()}}}},
)
def create_session(
    request: Request, service: Service, order: Annotated[Order, Depends(_order)]
) -> NewSession:
    back = order.back or []
    front = order.front or [profile.name for profile in service.profiles if profile.name not in back]
    service.require_profiles(front + back)
    if back and (not front or set(front) & set(back)):
        raise TiltproofError("usage", "Give each side its own profiles, or one side could be shown twice.")
    sides = [Side(name="front", profiles=front, cap=order.attempts)]
    sides += [Side(name="back", profiles=back, cap=order.attempts)] if back else []
    created_at, token = now(), secrets.token_urlsafe(24)
    session = Session(
        id=secrets.token_hex(16),
        created_at=created_at,
        link_expires_at=created_at + timedelta(seconds=order.link_ttl_s),
        expires_at=created_at + timedelta(seconds=order.link_ttl_s + order.result_ttl_s),
        keep=order.keep,
        return_url=str(order.return_url) if order.return_url else None,
        sides=sides,
    )
    service.store.add(session, token)
    # Browsers never send what follows the #, so the token reaches no proxy's log.
    base = (service.settings.public_url or str(request.base_url)).rstrip("/")
    return NewSession.of(session, link=f"{base}/capture#{token}")


@router.get("/{session_id}")
def read_session(session_id: SessionId, service: Service) -> SessionView:
    return SessionView.of(service.store.by_id(session_id))


@router.delete("/{session_id}", status_code=204)
def delete_session(session_id: SessionId, service: Service) -> None:
    service.store.delete(session_id)


@router.get(
    "/{session_id}/{side}/picture", response_class=Response, responses={200: {"content": {"image/jpeg": {}}}}
)
def read_picture(session_id: SessionId, side: SideName, service: Service) -> Response:
    """The document in the frame that stood for it, rectified."""
    return Response(service.store.file(session_id, f"{side}.jpg"), media_type="image/jpeg")


@router.get("/{session_id}/{side}/report", response_class=HTMLResponse)
def read_report(session_id: SessionId, side: SideName, service: Service) -> HTMLResponse:
    return HTMLResponse(service.store.file(session_id, f"{side}.html"))
