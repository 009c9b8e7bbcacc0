"""What nginx or Caddy must be told, so that it goes through Tagveil and never depends on it.

Both try Tagveil first for every request, and go to the site only if no connection could be made. Their own
fail-over would not do. It sends a GET, PUT or DELETE again after a broken connection, and Shaarli deletes by
GET. It also passes Tagveil over for a while after any failure, and saves made then would go unchecked.
"""

from enum import StrEnum
from urllib.parse import urlsplit

from profiles.errors import TagveilError


class WebServer(StrEnum):
    NGINX = "nginx"
    CADDY = "caddy"


PING = "/tagveil-is-up"  # the gateway answers this itself, unless it was forwarded for somebody

_NGINX = """\
# Tagveil's gateway for {name}. Put this in the server block for {host},
# in place of what serves {path} now. The site itself must answer at {site}.
location ^~ {path} {{
    proxy_pass http://127.0.0.1:{port};
    proxy_connect_timeout 2s;
    proxy_intercept_errors off;
    error_page 502 504 = @{label};
{forwarding}
}}
# Straight to the site while Tagveil is down. What Tagveil may have received is never sent again.
location @{label} {{
    if ($upstream_bytes_sent != 0) {{
        return 502;
    }}
    proxy_pass {site};
{forwarding}
}}
"""
_NGINX_FORWARDING = """\
    proxy_http_version 1.1;
    proxy_read_timeout 300s;
    client_max_body_size 100m;
    proxy_set_header Host $host{port};
    proxy_set_header X-Forwarded-Host $host{port};
    proxy_set_header X-Forwarded-Proto $scheme;
    proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;"""
_NGINX_DASHBOARD = """\
# Tagveil's dashboard. Put this in the server block for {host}, which must have HTTPS.
location {path}/ {{
    proxy_pass http://127.0.0.1:{port}/;
    proxy_set_header Host $host;
    proxy_read_timeout 1h;
}}
"""

_CADDY = """\
# Tagveil's gateway for {name}. Put this in the site block for {host},
# in place of what serves {path} now. The site itself must answer at {site}.
route {matcher}{{
	# A failed attempt would use a request's body up, so first ask whether Tagveil is there.
	@body not method GET HEAD
	forward_auth @body 127.0.0.1:{port} {{
		uri {ping}?
		header_up -X-Forwarded-For
		transport http {{
			keepalive off
		}}
	}}
	reverse_proxy 127.0.0.1:{port} {{
		transport http {{
			keepalive off
		}}
	}}
}}
# Straight to the site while Tagveil is down. What Tagveil may have received is never sent again.
handle_errors {{
	@{label} expression `{{http.error.message}}.startsWith("dial tcp 127.0.0.1:{port}:")`
	reverse_proxy @{label} {site} {{
		transport http {{
			keepalive off
		}}
	}}
}}
"""
_CADDY_DASHBOARD = """\
# Tagveil's dashboard. Put this in the site block for {host}.
handle_path {path}/* {{
	reverse_proxy 127.0.0.1:{port}
}}
"""


def no_gateway(name: str) -> TagveilError:
    return TagveilError(
        f"{name} has no gateway. Choose a free port for it, and say where the site itself listens: "
        f"`tagveil site set {name} --gateway-port 8082 --gateway-to http://127.0.0.1:9090`."
    )


def for_site(server: WebServer, name: str, url: str, port: int, site: str) -> str:
    """`url` is the public address, `port` is the gateway's, and `site` is where the site itself listens."""
    public = urlsplit(url)
    path = public.path.removesuffix("/index.php") + "/"
    return {"nginx": _NGINX, "caddy": _CADDY}[server].format(
        name=name,
        host=public.netloc,
        path=path,
        matcher="" if path == "/" else f"{path}* ",
        port=port,
        ping=PING,
        site=site,
        label=f"without_tagveil_{port}",
        forwarding=_NGINX_FORWARDING.format(port=f":{public.port}" if public.port else ""),
    )


def for_dashboard(server: WebServer, url: str, port: int) -> str:
    template = {"nginx": _NGINX_DASHBOARD, "caddy": _CADDY_DASHBOARD}[server]
    return template.format(host=urlsplit(url).netloc, path=urlsplit(url).path, port=port)
