"""`facetrank serve` under open-loop load, while documents and weights change; then past capacity.

python benchmarks/load.py CATALOGUE.jsonl HOME [--rate N] [--seconds N] [-- SERVE OPTIONS]

HOME is the store that `text.py --home` leaves. It is copied, and served with the cache on.
"""

import argparse
import asyncio
import json
import os
import random
import shutil
import tempfile
import time
from collections.abc import Iterator
from itertools import count, cycle
from pathlib import Path

import numpy as np

from common import MIXES, Row, print_header, print_row, read_rows, serving
from facetrank import Engine

POPULAR = 500
WRITE_SECONDS, WEIGHT_SECONDS = 1, 10
WARM_SECONDS, BURST_SECONDS, BURST = 10, 15, 4


class Connections:
    """Just enough HTTP: a client library would take a core from the server."""

    def __init__(self, url: str, token: str) -> None:
        self._port, self._token = int(url.rpartition(":")[2]), token
        self._idle: list[tuple[asyncio.StreamReader, asyncio.StreamWriter]] = []

    async def send(self, route: str, body: object) -> int:
        """The status of a request; 0 if the connection failed."""
        content = json.dumps(body).encode()
        head = f"{route} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {self._token}\r\n"
        head += f"Content-Type: application/json\r\nContent-Length: {len(content)}\r\n\r\n"
        try:
            if self._idle:
                reader, writer = self._idle.pop(0)
            else:
                reader, writer = await asyncio.open_connection("127.0.0.1", self._port)
            writer.write(head.encode() + content)
            reply = await reader.readuntil(b"\r\n\r\n")
            await reader.readexactly(int(reply.partition(b"content-length:")[2].split()[0]))
        except (OSError, asyncio.IncompleteReadError):
            return 0
        if b"connection: close" in reply:
            writer.close()
        else:
            self._idle.append((reader, writer))
        return int(reply[9:12])


def queries(rows: list[Row], chance: random.Random) -> Iterator[str]:
    """By turns a popular query and one never seen: 2 to 8 words running in some description."""

    def unseen() -> Iterator[str]:
        seen = set()
        while True:
            words, length = chance.choice(rows)["description"].split(), chance.randint(2, 8)
            start = chance.randrange(max(len(words) - length, 1))
            if (query := " ".join(words[start : start + length])) and query not in seen:
                seen.add(query)
                yield query

    new = unseen()
    popular = [next(new) for _ in range(POPULAR)]
    while True:
        yield popular[int(POPULAR ** chance.random()) - 1]  # Zipf's law
        yield next(new)


async def load(
    server: Connections, asked: Iterator[str], rate: float, seconds: float
) -> list[tuple[int, float]]:
    """Each search's status and milliseconds, counted from when it was due, not when it was sent."""
    results, running = [], set()

    async def search(query: str, due: float) -> None:
        status = await server.send("POST /v1/search", {"query": query})
        results.append((status, (time.perf_counter() - due) * 1000))

    due, end = time.perf_counter(), time.perf_counter() + seconds
    while (due := due + random.expovariate(rate)) < end:
        await asyncio.sleep(max(due - time.perf_counter(), 0))
        running.add(task := asyncio.create_task(search(next(asked), due)))
        task.add_done_callback(running.discard)
    await asyncio.gather(*running)
    return results


async def change(server: Connections, rows: list[Row], config: Row, statuses: list[int]) -> None:
    mixes = cycle(MIXES)
    for second in count(1):
        await asyncio.sleep(WRITE_SECONDS)
        row = random.choice(rows)
        body = {"documents": [row | {"summary": f"{row['summary']} {second}"}], "replace": True}
        statuses.append(await server.send("POST /v1/documents", body))
        if second % WEIGHT_SECONDS == 0:
            statuses.append(await server.send("PUT /v1/config", config | {"weights": next(mixes)}))


def megabytes(process: int) -> float:
    """The memory of a process and its children, with what they share counted once."""
    lines = Path(f"/proc/{process}/smaps_rollup").read_text().splitlines()
    own = next(int(line.split()[1]) for line in lines if line.startswith("Pss_Anon:")) / 1024
    children = Path(f"/proc/{process}/task/{process}/children").read_text().split()
    return own + sum(megabytes(int(child)) for child in children)


async def run(server: Connections, process: int, rows: list[Row], config: Row, plan: list) -> None:
    asked, writes = queries(rows, random.Random(0)), list[int]()
    changing = asyncio.create_task(change(server, rows, config, writes))
    print_header("Phase", "Sent/s", "Answered/s", "Shed", "Errors", "P50", "P99 ms", "Heap MB")
    for name, rate, seconds in plan:
        statuses, times = np.array(await load(server, asked, rate, seconds)).T
        is_good, is_shed = statuses == 200, np.isin(statuses, (429, 503))
        print_row(
            name,
            f"{len(statuses) / seconds:.0f}",
            f"{is_good.sum() / seconds:.0f}",
            f"{is_shed.mean():.2%}",
            f"{(~is_good & ~is_shed).mean():.2%}",
            *(f"{value:.1f}" for value in np.percentile(times[is_good], [50, 99])),
            f"{megabytes(process):.0f}",
        )
    changing.cancel()
    print(f"\n{writes.count(200)} of {len(writes)} changes were accepted; {os.cpu_count()} cores.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("catalogue", type=Path)
    parser.add_argument("home", type=Path)
    parser.add_argument("serve", nargs="*", help="options for `facetrank serve`")
    parser.add_argument("--rate", type=float, default=500)
    parser.add_argument("--seconds", type=float, default=300)
    options = parser.parse_intermixed_args()

    rate, rows = options.rate, read_rows(options.catalogue)
    plan = [("Warming up", rate / 5, WARM_SECONDS)]
    plan += [(f"Steady, part {n + 1} of 5", rate, options.seconds / 5) for n in range(5)]
    plan += [("Burst", rate * BURST, BURST_SECONDS), ("Afterwards", rate, BURST_SECONDS)]
    with tempfile.TemporaryDirectory() as scratch:
        home = shutil.copytree(options.home, Path(scratch, "store"))
        with Engine.open(home) as engine:
            config = engine.config.model_dump(mode="json", exclude={"spending"})
            engine.apply_config(config)
        with serving(home, *options.serve) as (url, token, process):
            asyncio.run(run(Connections(url, token), process, rows, config, plan))


if __name__ == "__main__":
    main()
