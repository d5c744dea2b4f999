"""Puts the service together."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from pydantic import ValidationError
from sqlalchemy.exc import SQLAlchemyError
from starlette.exceptions import HTTPException

from tiltproof import __version__
from tiltproof.errors import TiltproofError
from tiltproof.service import refusals
from tiltproof.service.guard import Guarded
from tiltproof.service.logs import log
from tiltproof.service.monitoring import Monitored
from tiltproof.service.routes import capture, operations, pages, sessions, verification
from tiltproof.service.state import State
from tiltproof.service.store import Store

SWEEP_EVERY_S = 30


def create_app(service: State) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        sweeper = asyncio.create_task(_sweep(service.store))
        async with service.pool.running():
            yield
        sweeper.cancel()
        service.store.close()

    app = FastAPIOffline(
        title="Tiltproof",
        version=__version__,
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
        lifespan=lifespan,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers={
            TiltproofError: refusals.on_error,
            HTTPException: refusals.on_http_error,
            RequestValidationError: refusals.on_invalid,
            ValidationError: refusals.on_invalid,
            SQLAlchemyError: _on_database_error,
        },
    )
    app.state.service = service
    for routes in (verification, sessions, capture, operations, pages):
        app.include_router(routes.router)
    app.mount("/static", StaticFiles(directory=pages.STATIC))
    app.add_middleware(Guarded, has_key=service.settings.api_key is not None)
    app.add_middleware(Monitored, metrics=service.metrics)
    return app


async def _sweep(store: Store) -> None:
    while True:
        try:
            await asyncio.to_thread(store.delete_expired)
        except SQLAlchemyError:
            log.exception("Expired sessions could not be deleted.")
        await asyncio.sleep(SWEEP_EVERY_S)


async def _on_database_error(_: Request, error: SQLAlchemyError) -> Response:
    log.error("The database failed: %s.", type(error).__name__)
    return refusals.refusal("unavailable", "The database does not answer. Try again shortly.")
