"""The two clients differ only in how they wait. Their methods are the functions of calls.py."""

from asyncio import sleep as async_sleep
from asyncio import to_thread
from collections.abc import Callable, Coroutine
from inspect import Parameter, signature
from time import sleep
from typing import Any, Concatenate, ParamSpec, Self, TypeVar, get_args

import httpx

from graphtalk.client import calls
from graphtalk.client.attempts import Attempts
from graphtalk.client.calls import Call, T
from graphtalk.errors import InputError

P = ParamSpec("P")
Method = TypeVar("Method", bound=Callable[..., object])


def _blocking(build: Callable[P, Call[T]]) -> Callable[Concatenate["Client", P], T]:
    def method(self: "Client", /, *args: P.args, **kwargs: P.kwargs) -> T:
        attempts = Attempts(build(*args, **kwargs), self._http, self._retries)
        while True:
            outcome: httpx.Response | httpx.RequestError
            try:
                outcome = self._http.send(attempts.request)
            except httpx.RequestError as error:
                outcome = error
            if (pause := attempts.pause_after(outcome)) is None:
                return attempts.result(outcome)
            sleep(pause)

    return _described(method, build)


def _awaitable(
    build: Callable[P, Call[T]], *, reads_files: bool = False
) -> Callable[Concatenate["AsyncClient", P], Coroutine[Any, Any, T]]:
    async def method(self: "AsyncClient", /, *args: P.args, **kwargs: P.kwargs) -> T:
        call = await to_thread(build, *args, **kwargs) if reads_files else build(*args, **kwargs)
        attempts = Attempts(call, self._http, self._retries)
        while True:
            outcome: httpx.Response | httpx.RequestError
            try:
                outcome = await self._http.send(attempts.request)
            except httpx.RequestError as error:
                outcome = error
            if (pause := attempts.pause_after(outcome)) is None:
                return attempts.result(outcome)
            await async_sleep(pause)

    return _described(method, build)


def _described(method: Method, build: Callable[..., object]) -> Method:
    """Makes `help` show what a type checker sees."""
    found = signature(build)
    parameters = [Parameter("self", Parameter.POSITIONAL_ONLY), *found.parameters.values()]
    method.__name__, method.__doc__ = build.__name__, build.__doc__
    vars(method)["__signature__"] = found.replace(
        parameters=parameters, return_annotation=get_args(found.return_annotation)[0]
    )
    return method


def _options(url: str, api_key: str | None, timeout: float) -> dict[str, Any]:
    try:
        address = httpx.URL(url if "://" in url else f"http://{url}")
    except httpx.InvalidURL:
        address = httpx.URL()
    if address.scheme not in ("http", "https") or not address.host or address.query or (address.port or 0) > 65535:
        raise InputError(f"{url!r} is not a server's address. Write it as in http://localhost:8000.")
    headers = {"Authorization": f"Bearer {calls.header_value(api_key, 'The API key')}"} if api_key else {}
    return {"base_url": address, "headers": headers, "timeout": timeout}


class Client:
    """Talks to a running server, and retries what is lost or refused for load. Threads may share one."""

    def __init__(self, url: str, *, api_key: str | None = None, timeout: float = 30, retries: int = 4) -> None:
        self._http = httpx.Client(**_options(url, api_key, timeout))
        self._retries = retries

    say = _blocking(calls.say)
    session = _blocking(calls.session)
    delete_session = _blocking(calls.delete_session)
    put_kb = _blocking(calls.put_kb)
    put_session_kb = _blocking(calls.put_session_kb)
    actions = _blocking(calls.actions)
    settle_action = _blocking(calls.settle_action)
    delete_action = _blocking(calls.delete_action)
    simulate = _blocking(calls.simulate)

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncClient:
    """`Client`, for asyncio."""

    def __init__(self, url: str, *, api_key: str | None = None, timeout: float = 30, retries: int = 4) -> None:
        self._http = httpx.AsyncClient(**_options(url, api_key, timeout))
        self._retries = retries

    say = _awaitable(calls.say)
    session = _awaitable(calls.session)
    delete_session = _awaitable(calls.delete_session)
    put_kb = _awaitable(calls.put_kb, reads_files=True)
    put_session_kb = _awaitable(calls.put_session_kb, reads_files=True)
    actions = _awaitable(calls.actions)
    settle_action = _awaitable(calls.settle_action)
    delete_action = _awaitable(calls.delete_action)
    simulate = _awaitable(calls.simulate)

    async def close(self) -> None:
        await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
