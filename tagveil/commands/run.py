"""`tagveil run`."""

import sys
from typing import Annotated

import typer

from tagveil.terminal import show_log

app = typer.Typer()


@app.command()
def run(
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Say more of what happens.")] = False,
) -> None:
    """Run the proxy and the dashboard."""
    import asyncio
    import gc

    gc.disable()  # what is loaded here stays, so searching it for garbage only slows us, now and later
    from proxy.config.home import Home
    from proxy.server import serve
    from tagveil.running import announce, until_stopped

    gc.freeze()
    gc.enable()

    async def main() -> None:
        async with serve(Home()) as engine:
            announce(engine)
            await until_stopped()

    show_log(verbose)
    if sys.platform == "win32":
        asyncio.run(main())
    else:
        import uvloop  # it makes every request cheaper, tunnelled ones too

        uvloop.run(main())
