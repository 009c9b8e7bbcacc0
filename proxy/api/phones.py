"""Routes for opening the published dashboard on a phone."""

from fastapi import APIRouter

from proxy.api.messages import Message
from proxy.api.needs import TheEngine
from proxy.config import pairing

router = APIRouter()


class Published(Message):
    url: str | None


@router.get("/phone")
async def get_published(engine: TheEngine) -> Published:
    return Published(url=engine.services.settings.dashboard.url)


class Invitation(Message):
    link: str
    squares: list[list[bool]]  # the link as a QR code, row by row
    seconds: int = pairing.CODE_SECONDS


@router.post("/phone")
async def invite(engine: TheEngine) -> Invitation:
    import segno  # seldom needed

    services = engine.services
    link = pairing.phone_link(services.home, services.settings.dashboard)
    rows = segno.make_qr(link).matrix_iter()
    return Invitation(link=link, squares=[[bool(square) for square in row] for row in rows])
