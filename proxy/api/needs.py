"""What the API's routes are handed."""

from typing import Annotated

from fastapi import Depends, Request

from proxy.engine.engine import Engine, Running


async def _engine(request: Request) -> Engine:
    engine: Engine = request.app.state.engine
    return engine


TheEngine = Annotated[Engine, Depends(_engine)]


async def _site(name: str, engine: TheEngine) -> Running:
    return engine.site(name)


NamedSite = Annotated[Running, Depends(_site)]
