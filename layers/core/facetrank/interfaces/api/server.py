"""The API on uvicorn, with the periodic jobs beside it."""

import signal
import socket
from collections.abc import Sequence
from contextlib import closing, nullcontext
from pathlib import Path

import uvicorn

from facetrank.backend import Backend
from facetrank.errors import ConfigError, one_line
from facetrank.interfaces.api.asgi import Application
from facetrank.interfaces.api.service import Limits, Service
from facetrank.interfaces.api.tokens import Tokens
from facetrank.interfaces.scheduler import Scheduler

_KEEP_ALIVE_SECONDS = 75  # longer than clients and proxies keep an idle connection


class Server:
    """It listens from when it is made, and answers while `run` lasts. Port 0 is any free one."""

    def __init__(
        self,
        backend: Backend,
        tokens: Tokens,
        host: str = "127.0.0.1",
        port: int = 8000,
        *,
        allowed_hosts: Sequence[str] = (),
        certificate: Path | None = None,
        private_key: Path | None = None,
        run_jobs: bool = True,
        listener: socket.socket | None = None,
        has_peers: bool = False,
    ) -> None:
        self._scheduler = Scheduler(backend) if run_jobs else nullcontext()
        self.backend = backend
        service = Service(backend, tokens.identify, Limits())
        self._application = Application(service, [host, *allowed_hosts], has_peers)
        config = uvicorn.Config(
            self._application,
            interface="asgi3",
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,  # it would show ids
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            ssl_certfile=certificate,
            ssl_keyfile=private_key,
        )
        try:
            config.load()
        except OSError as error:
            raise ConfigError(
                f"cannot load the certificate: {one_line(error)}; check --tls-cert and --tls-key"
            ) from error
        self._uvicorn, self.listener = uvicorn.Server(config), listener or _listen(host, port)
        name, port = f"[{host}]" if ":" in host else host, self.listener.getsockname()[1]
        self.url = f"{'https' if certificate else 'http'}://{name}:{port}"

    def run(self) -> None:
        """Answer requests until `stop`, then finish those in hand."""
        with self.listener, closing(self._application), self._scheduler:
            self._uvicorn.run([self.listener])

    def stop_on_signals(self) -> None:
        """Let SIGINT and SIGTERM end `run`. Uvicorn would end the process before it tidies up."""
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: self.stop())

    def stop(self) -> None:
        """End `run`, from another thread."""
        self._uvicorn.should_exit = True


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise ConfigError(
            f"cannot listen on {host}:{port}: {one_line(error)}; choose another --host or --port"
        ) from error
    # Connections inherit this. Without it, a body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
