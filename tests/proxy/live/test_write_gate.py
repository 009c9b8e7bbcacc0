import asyncio

import pytest

from proxy.errors import InterruptedByUserError
from proxy.live.write_gate import WriteGate


async def test_our_write_gives_way_to_one_that_the_user_has_made_since_we_looked():
    gate = WriteGate()
    mark = await gate.until_user_idle()
    await gate.user_begins()
    gate.user_ends()
    with pytest.raises(InterruptedByUserError):
        async with gate.our_write(mark):
            pass


async def test_the_user_waits_for_a_write_that_is_on_its_way_even_if_it_fails():
    gate = WriteGate()
    writing = gate.our_write(gate.mark)
    await writing.__aenter__()
    user = asyncio.create_task(gate.user_begins())
    await asyncio.sleep(0)
    assert not user.done()
    await writing.__aexit__(OSError, OSError(), None)
    await user


async def test_we_wait_for_the_last_of_the_users_writes():
    gate = WriteGate()
    await gate.user_begins()
    await gate.user_begins()
    ours = asyncio.create_task(gate.until_user_idle())
    gate.user_ends()
    await asyncio.sleep(0)
    assert not ours.done()
    gate.user_ends()
    gate.check(await ours)


async def test_our_own_writes_go_one_at_a_time():
    gate, under_way = WriteGate(), []

    async def write():
        async with gate.our_write(gate.mark):
            under_way.append(1)
            await asyncio.sleep(0)
            return len(under_way), under_way.pop()

    assert await asyncio.gather(write(), write()) == [(1, 1), (1, 1)]
