"""The route that checks a site's gateway."""

from fastapi import APIRouter

from profiles.errors import TagveilError
from proxy.api.messages import Message
from proxy.api.needs import NamedSite
from proxy.gateway.web_servers import no_gateway

router = APIRouter()


class Checked(Message):
    proved: list[str]
    guards_saves: bool


@router.post("/sites/{name}/gateway/check")
async def check_gateway(site: NamedSite) -> Checked:
    from proxy.gateway.check import check  # its HTTP library is slow to load

    live = site.live
    if live.settings.gateway_port is None:
        raise no_gateway(live.name)
    if not live.services.serving:
        raise TagveilError(
            "Tagveil is not running, so nothing passes through it. Start it with `tagveil run`."
        )
    return Checked(proved=await check(live), guards_saves=live.guard.active)
