"""Runs the application on uvicorn, in this process or in several workers."""

import ipaddress
import logging
import multiprocessing
import os
import signal
import socket
import sys
import tempfile
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path

import uvicorn
from starlette.types import ASGIApp
from uvicorn.config import STARTUP_FAILURE
from uvicorn.supervisors import Multiprocess

from graphtalk.errors import GraphtalkError, InputError
from graphtalk_service.api.connection import LimitedConnection
from graphtalk_service.logs import configure_logging
from graphtalk_service.settings import Settings

log = logging.getLogger(__name__)

# A load balancer must be the one to close an idle connection, and most wait 60 seconds.
_KEEP_ALIVE_SECONDS = 75
_DRAIN_SECONDS = 15


def serve(settings: Settings) -> None:
    """Return once a signal has stopped the server and its requests are answered."""
    configure_logging(settings.log_level)
    # uvicorn raises the signal again after draining, which would otherwise read as a crash.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with _bind(settings.host, settings.port) as listener:
        host, port = listener.getsockname()[:2]
        url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        warn_if_exposed(host, settings)
        if settings.workers == 1:
            uvicorn.Server(_config(partial(_application, settings, url), settings)).run([listener])
        else:
            _supervise(settings, url, listener)


def warn_if_exposed(address: str, settings: Settings) -> None:
    if not settings.api_key and settings.public_origin:
        log.warning("With no API key, only localhost gets more than the public routes. Pass --api-key to go live.")
    elif not settings.api_key and not ipaddress.ip_address(address).is_loopback:
        log.warning(f"Listening on {address} without an API key: anyone who can reach it can use it. Pass --api-key.")


def _bind(host: str, port: int) -> socket.socket:
    """Take the port before the models load, so that a clash is reported at once."""
    try:
        family, kind, protocol, _, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        listener = socket.socket(family, kind, protocol)
        if os.name == "posix":  # elsewhere it lets two servers share the port
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
    except (OSError, UnicodeError) as error:
        raise InputError(f"Cannot listen on {host}:{port} ({error}). Choose another --host or --port.") from error
    return listener


class _Supervisor(Multiprocess):
    def terminate_all(self) -> None:
        """While this copy of the socket is open, new clients queue for workers that will never accept them."""
        for listener in self.sockets:
            listener.close()
        super().terminate_all()


def _supervise(settings: Settings, url: str, listener: socket.socket) -> None:
    with tempfile.TemporaryDirectory(prefix="graphtalk-") as folder:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        complaint = Path(folder) / "startup-error.txt"
        logging.getLogger("uvicorn.error").addFilter(lambda _: not complaint.exists())  # one message is enough
        _Supervisor(_config(partial(_worker, settings, url, complaint), settings), sockets=[listener]).run()
        if complaint.exists():
            raise InputError(complaint.read_text(encoding="utf-8"))


def _config(factory: Callable[[], ASGIApp], settings: Settings) -> uvicorn.Config:
    return uvicorn.Config(
        factory,
        factory=True,
        workers=settings.workers,
        lifespan="on",
        http=LimitedConnection,
        ws="none",
        log_config=None,
        access_log=False,
        proxy_headers=bool(settings.trusted_proxy),
        forwarded_allow_ips=list(settings.trusted_proxy),
        server_header=False,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=_DRAIN_SECONDS + round(settings.action_timeout),
        timeout_worker_healthcheck=60,
    )


def _worker(settings: Settings, url: str, complaint: Path) -> ASGIApp:
    """The supervisor loads no model, so a worker that cannot start leaves it the reason."""
    configure_logging(settings.log_level)
    threading.Thread(target=_stop_with_supervisor, daemon=True).start()
    try:
        return _application(settings, url)
    except (GraphtalkError, OSError) as error:
        draft = complaint.with_suffix(f".{os.getpid()}")
        draft.write_text(str(error), encoding="utf-8")
        draft.replace(complaint)
        sys.exit(STARTUP_FAILURE)


def _stop_with_supervisor() -> None:
    """The workers of a killed supervisor would keep the port from its replacement."""
    if supervisor := multiprocessing.parent_process():
        supervisor.join()
        os.kill(os.getpid(), signal.SIGTERM)


def _application(settings: Settings, url: str) -> ASGIApp:
    # NumPy's BLAS starts a thread for each of the host's cores, and a worker has one core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A turn gives up the interpreter lock many times, and would wait 5 ms each time while a KB is being indexed.
    sys.setswitchinterval(0.0005)
    from graphtalk_service.api.app import create_app

    return create_app(settings, url)
