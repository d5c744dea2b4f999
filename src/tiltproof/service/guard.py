"""Keeps other sites out of a service that has no key, and tells browsers what its pages may do."""

import re
from dataclasses import dataclass

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tiltproof.service.refusals import refusal

LOCAL_HOST = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?", re.IGNORECASE)
PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")
POLICY = (
    "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; object-src 'none'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
)
HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass
class Guarded:
    app: ASGIApp
    has_key: bool

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        # Swagger UI starts from a script inside its page.
        policy = POLICY + "; script-src 'self' 'unsafe-inline'" * (scope["path"] == "/docs")

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS | {"Content-Security-Policy": policy})
            await send(message)

        if self.has_key or _is_local(Headers(scope=scope)):
            return await self.app(scope, receive, with_headers)
        message = (
            "Without TILTPROOF_API_KEY the service answers only its own pages and programs on this machine."
        )
        return await refusal("forbidden", message)(scope, receive, with_headers)


def _is_local(headers: Headers) -> bool:
    host = headers.get("host", "")
    is_own_page = headers.get("sec-fetch-site", "none") in ("none", "same-origin")
    is_followed_link = headers.get("sec-fetch-dest") == "document"
    return (
        bool(LOCAL_HOST.fullmatch(host))
        and headers.get("origin", f"http://{host}") == f"http://{host}"
        and (is_own_page or is_followed_link)
        and not any(name in headers for name in PROXY_HEADERS)
    )
