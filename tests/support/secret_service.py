"""GNOME's real keyring, on a D-Bus of its own that can start nothing else."""

import os
import shutil
import subprocess

from tests.support.helpers import missing
from tests.support.shaarli_server import wait_until

_BUS = """<busconfig><listen>unix:path={}/bus</listen><auth>EXTERNAL</auth><policy context="default">
<allow send_destination="*" eavesdrop="true"/><allow eavesdrop="true"/><allow own="*"/></policy></busconfig>"""


class SecretService:
    def __init__(self, folder):
        if not all(map(shutil.which, ("dbus-daemon", "gnome-keyring-daemon"))):
            missing("needs dbus-daemon and gnome-keyring")
        (folder / "bus.conf").write_text(_BUS.format(folder))
        self.address, self.daemon, self._folder = f"unix:path={folder}/bus", None, folder
        self._bus = subprocess.Popen(["dbus-daemon", f"--config-file={folder}/bus.conf", "--nofork"])
        wait_until((folder / "bus").exists)

    def start(self, *, unlocked):
        self._stop_daemon()
        folders = dict.fromkeys(("HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"), str(self._folder))
        self.daemon = subprocess.Popen(
            ["gnome-keyring-daemon", "--foreground", "--components=secrets", *["--unlock"] * unlocked],
            env={"PATH": os.environ["PATH"], "DBUS_SESSION_BUS_ADDRESS": self.address} | folders,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        self.daemon.stdin.write(b"fixture-password")
        self.daemon.stdin.close()
        wait_until(self._has_a_collection)

    def _has_a_collection(self):
        import secretstorage
        from jeepney.io.blocking import open_dbus_connection

        with open_dbus_connection(self.address) as bus:
            try:
                return secretstorage.Collection(bus)
            except secretstorage.SecretStorageException:
                return None

    def _stop_daemon(self):
        if self.daemon:
            self.daemon.kill()
            self.daemon.wait()

    def stop(self):
        self._stop_daemon()
        self._bus.kill()
        self._bus.wait()
