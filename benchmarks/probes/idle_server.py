"""A pygls server that does nothing but publish no diagnostics."""

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer

server = LanguageServer("idle", "1")


@server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
def opened(params: lsp.DidOpenTextDocumentParams) -> None:
    server.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(params.text_document.uri, []))


server.start_io()
