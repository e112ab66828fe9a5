"""uvicorn's HTTP connection, with a limit on headers. Its parser has none, and joins their pieces in quadratic time."""

from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol

from graphtalk_service import limits
from graphtalk_service.errors import HeadersTooLargeError
from graphtalk_service.logs import request_id
from graphtalk_service.tokens import new_token

# Closing with unread data resets the connection, and the client would never see why.
_LINGER_SECONDS = 2


class LimitedConnection(HttpToolsProtocol):
    """Counts the bytes that are not a body's: the request line, headers, chunk extensions and trailers."""

    _counted = 0
    _is_refused = False

    def data_received(self, data: bytes) -> None:
        while data and not self._is_refused and not self.transport.is_closing():
            room = limits.HEADER_BYTES - self._counted
            piece, data = data[:room], data[room:]
            self._counted += len(piece)
            super().data_received(piece)
            if self._counted >= limits.HEADER_BYTES:
                self._refuse()

    def on_headers_complete(self) -> None:
        self._counted = 0
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._counted = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._counted = 0
        super().on_message_complete()

    def _refuse(self) -> None:
        # The metrics must not be imported by the supervisor, which imports this module.
        from graphtalk_service.api.problems import problem_response

        self._is_refused = True
        if self.transport.is_closing() or (self.cycle and not self.cycle.response_complete):
            return self.transport.close()
        request_id.set(identity := new_token())
        error = HeadersTooLargeError(f"The URL and headers are over {limits.HEADER_BYTES >> 10} KiB. Send fewer.")
        response = problem_response(error, {"path": ""}, ())
        headers = [*response.raw_headers, (b"x-request-id", identity.encode()), (b"connection", b"close")]
        lines = [STATUS_LINE[error.status], *(b"%s: %s\r\n" % header for header in headers), b"\r\n", response.body]
        self.transport.write(b"".join(lines))
        self.loop.call_later(_LINGER_SECONDS, self.transport.close)
