"""Tagveil for people who already run mitmproxy: `mitmdump -s tagveil_addon.py`, or `mitmweb -s`.

mitmproxy must be the one installed with Tagveil. Set TAGVEIL_HOME to use another home.
"""

from proxy.script import Guest

addons = [Guest()]
