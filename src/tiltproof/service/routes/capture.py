"""For the holder's browser. Nothing here tells a score, a check or whether an attack was found."""

import tempfile
from datetime import timedelta
from typing import IO, Annotated, Literal, Self

from fastapi import APIRouter, Depends, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import BaseModel

from tiltproof.checks.challenge import Challenge
from tiltproof.engine.result import Reason
from tiltproof.errors import TiltproofError
from tiltproof.service.jobs import Job, Outcome
from tiltproof.service.refusals import documented
from tiltproof.service.sessions import Attempt, Session, SideName, closed, now
from tiltproof.service.state import Service

TOKEN = HTTPBearer(scheme_name="Link token", description="What follows the # in a link.", auto_error=False)
# Told apart, these would show a forger which check nearly passed.
SAME_ADVICE = dict.fromkeys(("flat_light", "faint_hologram", "portrait_barely_lit"), "more_light")

router = APIRouter(
    prefix="/v1/capture",
    tags=["Capture page"],
    responses=documented("unauthorized", "conflict", "link_closed", "unavailable", "worker_lost"),
)


class Progress(BaseModel):
    """Begin an attempt on `film`, and ask again on `wait`. The other steps end the session.

    Each name in `advice` is a key of the page's texts.json.
    """

    step: Literal["film", "wait", "done", "out_of_attempts", "lapsed"]
    side: SideName | None = None
    attempts_left: int = 0
    advice: list[str] = []
    return_url: str | None = None

    @classmethod
    def of(cls, session: Session, texts: dict[str, str]) -> Self:
        side = session.side
        if side is None:
            is_spent = any(side.is_spent for side in session.sides)
            return cls(step="out_of_attempts" if is_spent else "done", return_url=session.return_url)
        if session.status == "lapsed":
            return cls(step="lapsed", return_url=session.return_url)
        return cls(
            step="wait" if side.is_at("judging") else "film",
            side=side.name,
            attempts_left=side.cap - len(side.attempts),
            advice=_advice(side.attempts[-1], texts) if side.attempts else [],
        )


class Turn(BaseModel):
    id: str
    challenge: Challenge


def _session(
    service: Service, token: Annotated[HTTPAuthorizationCredentials | None, Depends(TOKEN)]
) -> Session:
    if token is None:
        raise TiltproofError("unauthorized", "Send the link's token as 'Authorization: Bearer TOKEN'.")
    return service.store.by_token(token.credentials)


Linked = Annotated[Session, Depends(_session)]


@router.get("")
async def read_progress(session: Linked, service: Service) -> Progress:
    return Progress.of(session, service.texts)


@router.post("/attempts", status_code=201)
def begin_attempt(session: Linked, service: Service) -> Turn:
    """Start recording at once. At each move's time, ask the holder to tip that edge away from the camera.

    From `rock_at_s`, ask them to rock the document in a circle. Stop at `duration_s`.
    """
    _, attempt = service.store.change(session.id, Session.begin)
    if attempt is None:
        raise closed()
    return Turn(id=attempt.id, challenge=attempt.challenge)


@router.put(
    "/attempts/{attempt_id}",
    responses=documented("upload_stalled", "too_large", "busy", "usage"),
    openapi_extra={"requestBody": {"content": {"application/octet-stream": {}}}},
)
async def send_recording(attempt_id: str, request: Request, session: Linked, service: Service) -> Progress:
    """The body is the video. After 408, 429 or 503 the same recording may be sent again.

    A video that cannot be read costs the attempt, and is answered with `advice_again`.
    """
    _, attempt = session.awaiting(attempt_id)
    service.pool.require_room()
    with tempfile.TemporaryFile() as recording:
        async with service.intake.limited(
            request, session.id, (attempt.deadline - now()).total_seconds()
        ) as limited:
            async for chunk in limited.stream():
                recording.write(chunk)
            recording.flush()
        async with service.pool.place():
            return Progress.of(await _settled(session.id, attempt_id, recording, service), service.texts)


async def _settled(session_id: str, attempt_id: str, recording: IO[bytes], service: Service) -> Session:
    within = timedelta(seconds=service.pool.longest_s)
    session, (side, attempt) = await run_in_threadpool(
        service.store.change, session_id, lambda session: session.claim(attempt_id, within)
    )
    job = Job(
        source=side.name,
        profiles=side.profiles,
        challenge=attempt.challenge,
        wants_report=session.keep,
        wants_picture=session.keep,
    )
    try:
        service.require_profiles(side.profiles)
        outcome = await service.judge(job, recording)
    except TiltproofError as error:
        if (await run_in_threadpool(service.store.change, session_id, lambda s: s.release(attempt_id)))[1]:
            raise
        outcome = Outcome(error=Reason.of(error))
    kept = {f"{side.name}.html": outcome.report, f"{side.name}.jpg": outcome.picture}
    return await run_in_threadpool(
        service.store.change_with_files,
        session_id,
        lambda session: session.settle(attempt_id, outcome.result, outcome.error),
        kept,
    )


def _advice(attempt: Attempt, texts: dict[str, str]) -> list[str]:
    codes = [reason.code for reason in attempt.result.reasons] if attempt.result else []
    names = (f"advice_{SAME_ADVICE.get(code, code)}" for code in codes)
    return [name for name in dict.fromkeys(names) if name in texts] or ["advice_again"]
