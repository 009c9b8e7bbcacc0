from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browsers import CHROMIUM_FLAGS, program
from tests.support.fence import Fence
from tests.support.front_server import FrontServer

expect.set_options(timeout=60_000)  # only ends a test that has already failed


@pytest.fixture(scope="module")
def playwright():
    """Not for the whole session: its event loop would be in the way of the asyncio tests."""
    with sync_playwright() as driver:
        yield driver


@pytest.fixture(scope="module")
def chromium(playwright):
    browser = playwright.chromium.launch(
        executable_path=program("chromium"), args=[*CHROMIUM_FLAGS, "--no-proxy-server"]
    )
    yield browser
    browser.close()


@pytest.fixture
def page(chromium):
    """Fails the test if a script of the page throws."""
    with chromium.new_context() as context:
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
    assert errors == []


@pytest.fixture
def fence(proxy):
    """The proxy's only way out."""
    with Fence() as fence:
        proxy.configure("proxy", upstream=fence.url)
        proxy.api("GET", "/status")
        yield fence


@pytest.fixture
def serve(fence):
    """Start a FrontServer that can be reached through the fence."""
    with ExitStack() as stack:

        def start(*arguments, **options):
            server = stack.enter_context(FrontServer(*arguments, **options))
            fence.ports.add(server.server_port)
            return server

        yield start
