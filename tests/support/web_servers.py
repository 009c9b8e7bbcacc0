"""Debian's nginx and Caddy on loopback, with a configuration that Tagveil printed."""

import os
import shutil
import socket
import subprocess

from tests.support.helpers import missing
from tests.support.shaarli_server import wait_until

_NGINX = """\
daemon off;
master_process off;
pid nginx.pid;
events {{ worker_connections 4096; }}
http {{
    access_log off;
    client_body_temp_path body;
    proxy_temp_path proxy;
    fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi;
    scgi_temp_path scgi;
    keepalive_requests 1000000;
    server {{
        listen 127.0.0.1:{port}{tls};
        {text}
    }}
}}
"""
_CADDY = """\
{{
	admin off
	auto_https off
}}
http://:{port} {{
	bind 127.0.0.1
	{text}
}}
"""


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class WebServer:
    """`certificate` is from `make_certificate`, and gives nginx HTTPS."""

    def __init__(self, kind, folder, port, text, certificate=None):
        program = shutil.which(kind) or shutil.which(kind, path="/usr/sbin")
        if not program:
            missing(f"needs Debian's {kind}")
        folder.mkdir(parents=True, exist_ok=True)
        config, self.log = folder / "config", folder / "log"
        if kind == "nginx":
            keys = (
                certificate
                and f"ssl_certificate {certificate}; ssl_certificate_key {certificate.with_suffix('.key')}"
            )
            config.write_text(_NGINX.format(port=port, text=text, tls=f" ssl; {keys}" if keys else ""))
            command = [program, "-p", folder, "-c", config, "-e", "stderr"]
        else:
            config.write_text(_CADDY.format(port=port, text=text))
            command = [program, "run", "--adapter", "caddyfile", "--config", config]
        places = dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(folder))
        with self.log.open("wb") as log:
            self._process = subprocess.Popen(command, env=os.environ | places, stdout=log, stderr=log)
        wait_until(lambda: self._process.poll() is not None or listening(port))
        assert self._process.poll() is None, self.log.read_text()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()
