from proxy.config.home import Home, Ports


def test_ports_are_given_only_while_their_proxy_listens():
    home, ports = Home(), Ports(1, 2)
    with home.claim(), home.announce(ports):
        assert Home().running() == ports
    left_behind = (home.data / "running.json").read_bytes()
    assert Home().running() is None
    with home.claim():  # the next one is starting, and a crash has left the old ports
        (home.data / "running.json").write_bytes(left_behind)
        assert Home().running() is None
