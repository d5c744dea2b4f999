"""For whoever runs the service: health, readiness and metrics."""

from fastapi import APIRouter, Depends, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from tiltproof import __version__
from tiltproof.errors import TiltproofError
from tiltproof.service.refusals import documented
from tiltproof.service.state import Service, require_key

router = APIRouter(tags=["Operations"])


@router.get("/healthz")
async def health() -> dict[str, str]:
    return {"status": "alive", "version": __version__}


@router.get("/readyz", responses=documented("unavailable"))
def readiness(service: Service) -> dict[str, str]:
    """Whether a worker is running and the database answers."""
    if not service.pool.ready:
        raise TiltproofError("unavailable", "No worker is running.")
    service.store.ping()
    return {"status": "ready"}


@router.get(
    "/metrics",
    dependencies=[Depends(require_key)],
    response_class=PlainTextResponse,
    responses=documented("unauthorized"),
)
async def metrics(service: Service) -> Response:
    return Response(generate_latest(service.metrics.registry), media_type=CONTENT_TYPE_LATEST)
