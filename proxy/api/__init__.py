"""The control API, which the commands, the dashboard and the extension all use."""

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from profiles.errors import TagveilError
from proxy.api import (
    browsers,
    decoys,
    findings,
    gateways,
    hiding,
    insight,
    matters,
    pages,
    phones,
    probing,
    review,
    sites,
    visible,
)
from proxy.api.guard import Guard
from proxy.config.pairing import Keys
from proxy.engine.engine import Engine


def create_app(engine: Engine) -> FastAPI:
    # Its telemetry can be switched on from the environment, and would name sites and tags.
    app = FastAPI(
        openapi_url=None,
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
    )
    app.state.engine, app.state.keys = engine, Keys(engine.services.home)
    for router in (
        sites.router,
        decoys.router,
        findings.router,
        hiding.router,
        matters.router,
        review.router,
        visible.router,
        insight.router,
        browsers.router,
        gateways.router,
        phones.router,
        probing.router,
    ):
        app.include_router(router, prefix="/api")
    app.include_router(pages.router)
    app.add_middleware(Guard, engine=engine, keys=app.state.keys)

    @app.exception_handler(TagveilError)
    async def explain(_: Request, error: TagveilError) -> JSONResponse:
        return JSONResponse({"error": engine.services.home.as_typed(str(error))}, 409)

    @app.exception_handler(RequestValidationError)
    async def explain_input(_: Request, error: RequestValidationError) -> JSONResponse:
        problems = (f"{'.'.join(map(str, each['loc'][1:]))}: {each['msg']}." for each in error.errors()[:3])
        return JSONResponse({"error": " ".join(problems)}, 422)

    @app.exception_handler(Exception)
    async def admit(_: Request, error: Exception) -> JSONResponse:
        return JSONResponse({"error": engine.services.problems.report("answering a command", error)}, 500)

    return app
