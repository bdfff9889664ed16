"""The client's messages, read ahead on a thread, so that the server knows what is still to come."""

from collections import Counter, deque
from collections.abc import Container
from queue import SimpleQueue
from threading import Event, Thread
from typing import Any, BinaryIO, cast

from lsprotocol import types as lsp
from pygls.io_ import run
from pygls.protocol import JsonRPCProtocol


class Unparsable:
    """Stands for a message that is not JSON."""


class Closed:
    """Stands for the end of the input."""


class Inbox:
    def __init__(self, stream: BinaryIO) -> None:
        self._arriving: SimpleQueue[object] = SimpleQueue()
        self._waiting: deque[object] = deque()
        self._counts: Counter[str] = Counter()
        Thread(target=self._read, args=(stream,), daemon=True).start()

    def next(self) -> object:
        if self.is_empty():
            self._note(self._arriving.get())
        message = self._waiting.popleft()
        topic = _topic(message)
        self._counts[topic] -= 1
        if not self._counts[topic]:
            del self._counts[topic]
        return message

    def is_empty(self) -> bool:
        while not self._arriving.empty():
            self._note(self._arriving.get())
        return not self._waiting

    def has_edit(self) -> bool:
        return not self.is_empty() and lsp.TEXT_DOCUMENT_DID_CHANGE in self._counts

    def has_any(self, methods: Container[str]) -> bool:
        return not self.is_empty() and any(topic in methods for topic in self._counts)

    def has_cancellation(self, request: object) -> bool:
        return not self.is_empty() and _cancellation(request) in self._counts

    def _note(self, message: object) -> None:
        self._waiting.append(message)
        self._counts[_topic(message)] += 1

    def _read(self, stream: BinaryIO) -> None:
        try:
            run(Event(), stream, cast(JsonRPCProtocol, self), None, lambda *_: self._arriving.put(Unparsable))
        except (OSError, MemoryError, OverflowError, ValueError):
            pass  # A length that cannot be read leaves no way to find the next message.
        finally:
            self._arriving.put(Closed)

    # What pygls's reader calls on a protocol.

    def structure_message(self, data: dict[str, Any]) -> dict[str, Any]:
        return data

    def handle_message(self, message: object) -> None:
        self._arriving.put(message)


def _topic(message: object) -> str:
    match message:
        case {"method": lsp.CANCEL_REQUEST, "params": {"id": request}}:
            return _cancellation(request)
        case {"method": str(method)}:
            return method
    return ""


def _cancellation(request: object) -> str:
    return f"cancel {request!r}"
