"""For the integrator: judge an uploaded capture, and store nothing."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, UploadFile
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, ConfigDict, Field

from tiltproof.checks.hologram.design import Design
from tiltproof.engine.profile import Enrolment
from tiltproof.engine.result import Result
from tiltproof.errors import TiltproofError
from tiltproof.service.jobs import Job, Outcome
from tiltproof.service.refusals import documented
from tiltproof.service.state import Service, require_key

MAX_NAME_LENGTH = 255
HOW_TO_SEND = "Send the capture as a file in the multipart field 'file', as curl -F file=@clip.mp4 does."

router = APIRouter(
    prefix="/v1",
    tags=["Verification"],
    dependencies=[Depends(require_key)],
    responses=documented("unauthorized"),
)


class Upload(BaseModel):
    model_config = ConfigDict(extra="forbid")

    file: Annotated[UploadFile, Field(description="A video or a photo.")]
    profile: Annotated[list[str], Field(description="Names to choose from. All, if none is given.")] = []
    rectified: Annotated[bool, Field(description="The picture is the document.")] = False


class ProfileSummary(BaseModel):
    name: str
    has_hologram: bool
    enrolment: Enrolment


# The form is read by hand: FastAPI would take in the whole upload before it checked the key or the queue.
TAKES_UPLOAD: dict[str, Any] = {
    "openapi_extra": {
        "requestBody": {
            "required": True,
            "content": {"multipart/form-data": {"schema": Upload.model_json_schema()}},
        }
    },
    "responses": documented(
        *("bad_request", "upload_stalled", "too_large", "usage", "unknown_profile", "unreadable"),
        *("limit_exceeded", "busy", "worker_lost", "unavailable"),
    ),
}


@router.post("/verify", response_model=Result, **TAKES_UPLOAD)
async def verify(request: Request, service: Service) -> Result | None:
    """The same result as `tiltproof verify --json`. Any verdict comes with status 200."""
    return (await _judged(request, service, wants_report=False)).result


@router.post("/report", response_class=HTMLResponse, **TAKES_UPLOAD)
async def report(request: Request, service: Service) -> HTMLResponse:
    """The analyst's report, which holds pictures of the document."""
    return HTMLResponse((await _judged(request, service, wants_report=True)).report)


@router.get("/profiles")
async def profiles(service: Service) -> list[ProfileSummary]:
    return [
        ProfileSummary(
            name=profile.name, has_hologram=Design.name in profile.states, enrolment=profile.enrolment
        )
        for profile in service.profiles
    ]


async def _judged(request: Request, service: Service, *, wants_report: bool) -> Outcome:
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        raise TiltproofError("usage", HOW_TO_SEND)
    service.pool.require_room()
    async with service.intake.limited(request) as limited:
        form = await limited.form(max_files=1, max_part_size=4 * MAX_NAME_LENGTH)
    try:
        if isinstance(form.get("file"), str):
            raise TiltproofError("usage", HOW_TO_SEND)
        # Browsers and Swagger UI send an empty field for no choice.
        upload = Upload.model_validate({**form, "profile": list(filter(None, form.getlist("profile")))})
        service.require_profiles(upload.profile)
        job = Job(
            source=(upload.file.filename or "upload")[:MAX_NAME_LENGTH],
            profiles=upload.profile,
            rectified=upload.rectified,
            wants_report=wants_report,
        )
        async with service.pool.place():
            outcome = await service.judge(job, upload.file.file)
    finally:
        await form.close()
    if outcome.error:
        raise TiltproofError(outcome.error.code, outcome.error.message)
    return outcome
