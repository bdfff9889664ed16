"""JSON-RPC on pygls, one message at a time. Whatever a message holds, a request gets exactly one answer."""

import logging
import traceback
from collections.abc import Callable, Mapping
from typing import Any, BinaryIO, NamedTuple

from lsprotocol import types as lsp
from lsprotocol.converters import get_converter
from pygls.exceptions import (
    JsonRpcException,
    JsonRpcInternalError,
    JsonRpcInvalidParams,
    JsonRpcInvalidRequest,
    JsonRpcMethodNotFound,
)
from pygls.io_ import StdoutWriter
from pygls.protocol import JsonRPCProtocol
from pygls.server import JsonRPCServer

_NO_MEMORY = "there is not enough memory for this request; make the file smaller"


class Handler(NamedTuple):
    params: type[Any]
    """`object` takes the params as plain JSON."""
    run: Callable[[Any], object]


class Connection(JsonRPCProtocol):
    """pygls's own dispatch leaves a malformed request unanswered, and logs a traceback for each refusal."""

    @classmethod
    def open(cls, output: BinaryIO) -> "Connection":
        logging.getLogger("pygls").setLevel(logging.CRITICAL)
        connection = JsonRPCServer(cls, get_converter).protocol
        assert isinstance(connection, cls)
        connection.set_writer(StdoutWriter(output))
        return connection

    def dispatch(self, message: Any, handlers: Mapping[str, Handler]) -> None:
        match message:
            case {"method": str(method), "id": int() | str() as request}:
                try:
                    self._send_response(request, self._call(handlers, method, message.get("params")))
                except JsonRpcException as error:
                    self.refuse(request, error)
            case {"method": str(method)}:
                try:
                    self._call(handlers, method, message.get("params"))
                except JsonRpcInvalidParams as error:
                    self.log(error.message)
                except JsonRpcException:
                    return  # A notification has no answer, not even an error.
            case {"id": int() | str() as request} if "result" in message or "error" in message:
                if asked := self._request_futures.get(request):
                    asked.cancel()  # We ask nothing whose answer we need.
            case {"id": int() | str() as request}:
                self.refuse(request, JsonRpcInvalidRequest("a request needs a method"))
            case _:
                self.refuse(None, JsonRpcInvalidRequest("this is not a JSON-RPC message"))

    def refuse(self, request: int | str | None, error: JsonRpcException) -> None:
        self._send_data({"jsonrpc": self.VERSION, "id": request, "error": error.to_response_error()})

    def log(self, text: str) -> None:
        self.notify(lsp.WINDOW_LOG_MESSAGE, lsp.LogMessageParams(lsp.MessageType.Error, text))

    def log_bug(self, task: str) -> None:
        self.log(f"smllm-lsp has a bug in {task}; please report it with your input\n{traceback.format_exc()}")

    def _call(self, handlers: Mapping[str, Handler], method: str, raw: object) -> object:
        if not (handler := handlers.get(method)):
            raise JsonRpcMethodNotFound.of(method)
        try:
            params = raw if handler.params is object else self._converter.structure(raw, handler.params)
        except Exception:
            raise JsonRpcInvalidParams(f"the params of {method} are malformed") from None
        try:
            return handler.run(params)
        except (JsonRpcException, BrokenPipeError):
            raise
        except MemoryError as error:
            error.__traceback__ = None  # It holds on to all that was allocated.
            raise JsonRpcException(_NO_MEMORY, lsp.LSPErrorCodes.RequestFailed) from None
        except Exception as error:
            self.log_bug(method)
            raise JsonRpcInternalError(f"smllm-lsp has a bug in {method} ({error!r})") from None
