"""What the endpoints share."""

import secrets
from collections.abc import Sequence
from typing import IO, Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from tiltproof.errors import TiltproofError
from tiltproof.service.jobs import Job, Outcome
from tiltproof.service.monitoring import Metrics
from tiltproof.service.pool import Pool
from tiltproof.service.settings import Settings
from tiltproof.service.store import Store
from tiltproof.service.texts import read_texts
from tiltproof.service.uploads import Intake

API_KEY = HTTPBearer(scheme_name="API key", description="The value of TILTPROOF_API_KEY.", auto_error=False)


class State:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.profiles = settings.setup.verifier.opened().profiles
        self.texts = read_texts(settings.texts)
        self.store = Store(settings.database)
        self.pool = Pool(settings.setup, settings.workers, settings.queue)
        self.intake = Intake(settings.max_upload_mb)
        self.metrics = Metrics(self.pool)

    def require_profiles(self, names: Sequence[str]) -> None:
        if set(names) - {profile.name for profile in self.profiles}:
            raise TiltproofError("unknown_profile", "There is no such profile. GET /v1/profiles lists them.")

    async def judge(self, job: Job, capture: IO[bytes]) -> Outcome:
        outcome = await self.pool.judge(job, capture)
        self.metrics.verdicts.labels(outcome.result.verdict if outcome.result else "error").inc()
        return outcome


async def _state(request: Request) -> State:
    state: State = request.app.state.service
    return state


Service = Annotated[State, Depends(_state)]


async def require_key(
    service: Service, given: Annotated[HTTPAuthorizationCredentials | None, Depends(API_KEY)]
) -> None:
    key = service.settings.api_key
    if key and not (given and secrets.compare_digest(given.credentials.encode(), key.encode())):
        raise TiltproofError("unauthorized", "Send the API key as 'Authorization: Bearer KEY'.")
