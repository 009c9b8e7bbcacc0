"""`tagveil demo`."""

import typer

from tagveil.terminal import JsonFlag, show_log

app = typer.Typer()


@app.command()
def demo(as_json: JsonFlag = False) -> None:
    """Watch the whole job against a built-in site. No account is needed."""
    import asyncio

    from tagveil.demo.story import play

    show_log()
    asyncio.run(play(as_json))
