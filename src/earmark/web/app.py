"""The page's files and its API, behind the guard."""

import mimetypes
from collections.abc import Collection
from pathlib import Path
from string import Template

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp

from earmark.errors import EarmarkError, UsageError
from earmark.web.api import classes, finding, labelling, media, overview, results, review
from earmark.web.guard import RequestGuard
from earmark.web.session import PageSession

_STATIC = Path(__file__).with_name("static")


def create_app(session: PageSession, token: str, names: Collection[str] = ()) -> ASGIApp:
    """`names` are the host names, other than localhost, that the page may be opened by."""
    app = FastAPI(openapi_url=None)
    app.state.session = session
    for module in (overview, labelling, media, classes, finding, review, results):
        app.include_router(module.routes, prefix="/api")

    # Windows may have these registered as plain text, which browsers refuse to run or draw.
    for kind, suffix in (("text/javascript", ".js"), ("text/css", ".css"), ("image/svg+xml", ".svg")):
        mimetypes.add_type(kind, suffix)
    app.mount(f"/static/{token}", StaticFiles(directory=_STATIC))
    page = Template((_STATIC / "index.html").read_text("utf-8")).substitute(static=f"/static/{token}")

    @app.get("/")
    async def index() -> HTMLResponse:
        return HTMLResponse(page)

    @app.exception_handler(EarmarkError)
    async def explain(request: Request, error: EarmarkError) -> JSONResponse:
        # An answer that could not be saved, say to a full disk, must stay in the page's outbox.
        unsaved = request.url.path in ("/api/answers", "/api/undo") and not isinstance(error, UsageError)
        return JSONResponse({"detail": str(error).encode(errors="replace").decode()}, 503 if unsaved else 400)

    @app.exception_handler(RequestValidationError)
    async def explain_invalid(_: Request, error: RequestValidationError) -> JSONResponse:
        fault = error.errors()[0]
        return JSONResponse({"detail": f"{fault['loc'][-1]}: {fault['msg']}."}, 422)

    return RequestGuard(app, token=token, names=names, shared=session.shared)
