"""The console and the capture page."""

from pathlib import Path

from fastapi import APIRouter
from fastapi.responses import FileResponse

from tiltproof.service.state import Service

STATIC = Path(__file__).parent.with_name("static")

router = APIRouter(include_in_schema=False)


@router.get("/")
async def console() -> FileResponse:
    return FileResponse(STATIC / "console.html")


@router.get("/capture")
async def capture() -> FileResponse:
    return FileResponse(STATIC / "capture.html")


@router.get("/texts.json")
async def texts(service: Service) -> dict[str, str]:
    return service.texts
