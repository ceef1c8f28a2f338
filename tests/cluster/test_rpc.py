import asyncio

import pytest

from archiver.cluster.rpc import ClusterError, ConnectionClosed, RpcConnection


class End:
    def __init__(self, inbox, outbox):
        self.inbox, self.outbox, self.writes = inbox, outbox, 0

    async def read(self):
        if (data := await self.inbox.get()) is None:
            raise EOFError
        return data

    async def write(self, data):
        self.writes += 1
        self.outbox.put_nowait(data)


def talking_to(handler, caller):
    async def run():
        there, back = asyncio.Queue(), asyncio.Queue()
        end = End(back, there)
        rpcs = RpcConnection(end, {}), RpcConnection(End(there, back), {"serve": handler})
        running = [asyncio.create_task(rpc.run()) for rpc in rpcs]
        try:
            return await asyncio.wait_for(caller(rpcs[0], end), 5)
        finally:
            for task in running:
                task.cancel()

    return asyncio.run(run())


async def double(number):
    return 2 * number


def test_calls_made_together_travel_as_one_batch():
    async def caller(rpc, end):
        return await asyncio.gather(*(rpc.call("serve", number) for number in range(3))), end.writes

    assert talking_to(double, caller) == ([0, 2, 4], 1)


def test_cancelling_a_call_cancels_its_handler():
    started, ended = asyncio.Event(), asyncio.Event()

    async def endless():
        started.set()
        try:
            await asyncio.Future()
        finally:
            ended.set()

    async def caller(rpc, _):
        call = asyncio.create_task(rpc.call("serve"))
        await started.wait()
        call.cancel()
        return await ended.wait()

    assert talking_to(endless, caller)


def test_open_calls_end_when_the_other_side_goes():
    async def caller(rpc, end):
        end.inbox.put_nowait(None)
        await rpc.call("serve", 1)

    with pytest.raises(ConnectionClosed):
        talking_to(double, caller)


def test_a_full_disk_on_the_other_side_is_an_error_here():
    async def write():
        raise OSError(28, "No space left on device")

    with pytest.raises(ClusterError, match="No space left"):
        talking_to(write, lambda rpc, _: rpc.call("serve"))
