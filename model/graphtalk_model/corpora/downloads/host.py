"""Downloads pinned sources over HTTP."""

import hashlib
from collections.abc import Callable

import httpx

from graphtalk.errors import GraphtalkError, InputError
from graphtalk_model.corpora.downloads.catalogue import Pin

_PATIENCE = 30
"""Seconds of silence, not the time that a download may take."""


class DownloadError(GraphtalkError):
    """A corpus that could not be fetched, checked or saved."""


class Host:
    """GitHub, or a mirror that has the same paths under `address`."""

    def __init__(self, address: str) -> None:
        self._address = address.rstrip("/")
        try:
            url = httpx.URL(self._address)
        except httpx.InvalidURL:
            url = httpx.URL()
        if url.scheme not in ("http", "https") or not url.host or url.query or url.fragment:
            raise InputError("--mirror is not the address of a folder. Give one like https://mirror.example/corpora.")
        self._shown = str(url.copy_with(userinfo=b""))  # a password must not reach a log
        try:
            self._client = httpx.Client(follow_redirects=True, timeout=_PATIENCE)
        except (ImportError, ValueError, httpx.InvalidURL) as error:
            raise InputError(
                "The proxy cannot be used. Give HTTPS_PROXY, HTTP_PROXY and ALL_PROXY an http:// address, "
                "or install socksio for a socks5:// one."
            ) from error
        except OSError as error:
            raise InputError(f"The certificates cannot be loaded ({error}). Check SSL_CERT_FILE.") from error

    def close(self) -> None:
        self._client.close()

    def get(self, source: Pin, advance: Callable[[int], object]) -> bytes:
        """The source's contents, checked. `advance` is told the size of each piece as it comes."""
        shown, contents = f"{self._shown}/{source.path}", bytearray()
        try:
            with self._client.stream("GET", f"{self._address}/{source.path}") as response:
                if not response.is_success:
                    raise DownloadError(
                        f"{shown} answered {response.status_code} {response.reason_phrase}. "
                        "Try again later, or give --mirror a host that has the file."
                    )
                for piece in response.iter_bytes():
                    contents += piece
                    if len(contents) > source.size:
                        break
                    advance(len(piece))
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise DownloadError(
                f"Could not download {shown}: {str(error).rstrip('.') or type(error).__name__}. "
                "Check the network and HTTPS_PROXY, or give --mirror another host. Finished files are kept."
            ) from error
        if hashlib.sha256(contents).hexdigest() != source.sha256:
            raise DownloadError(
                f"{shown} fails its checksum, and was not kept: it should be {source.size:,} bytes with SHA-256 "
                f"{source.sha256}. Try again, or give --mirror another host."
            )
        return bytes(contents)
