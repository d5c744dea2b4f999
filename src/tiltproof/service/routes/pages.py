"""The console and the capture page."""

from pathlib import Path

from fastapi import APIRouter
from fastapi.responses import FileResponse, HTMLResponse
from jinja2.utils import htmlsafe_json_dumps

from tiltproof.service.state import Service

STATIC = Path(__file__).parent.with_name("static")

router = APIRouter(include_in_schema=False)


@router.get("/")
async def console() -> FileResponse:
    return FileResponse(STATIC / "console.html")


@router.get("/capture")
async def capture(service: Service) -> HTMLResponse:
    page = (STATIC / "capture.html").read_text(encoding="utf-8")
    return HTMLResponse(page.replace("{{ texts }}", htmlsafe_json_dumps(service.texts)))
