"""An editor, made of pygls's client, that talks to a real `rap lsp` process."""

import asyncio
import sys
from pathlib import Path

from lsprotocol import types
from pygls.lsp.client import LanguageClient

COMMAND = (sys.executable, str(Path(__file__).resolve().parents[3] / "run_robot.py"), "rap", "lsp")


class Editor:
    """In the texts that it is given, | marks the cursor."""

    def __init__(self, folder, *options):
        self.folder, self.warnings = folder, []
        self._loop = asyncio.new_event_loop()
        self._client = LanguageClient("editor", "1")
        self._versions, self._diagnostics, self._arrived = {}, {}, asyncio.Event()
        self._client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: self._receive(params))
        self._client.feature(types.WINDOW_SHOW_MESSAGE)(lambda params: self.warnings.append(params.message))
        self._wait(self._client.start_io(*COMMAND, *options))
        self._request(
            "initialize", types.InitializeParams(types.ClientCapabilities(), root_uri=folder.as_uri())
        )
        self._client.initialized(types.InitializedParams())

    def quit(self):
        """Returns the server's exit status."""
        self._request("shutdown", None)
        self._client.exit(None)
        status = self._wait(self._client._server.wait())
        self._wait(self._client.stop())
        self._loop.close()
        return status

    def write(self, name, text):
        """Opens the file or replaces its text, and returns its diagnostics."""
        text, uri = text.replace("|", ""), self._uri(name)
        if uri in self._versions:
            return self._change(uri, types.TextDocumentContentChangeWholeDocument(text))
        self._versions[uri] = 1
        item = types.TextDocumentItem(uri, "rap", 1, text)
        self._client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return self._wait(self._diagnostics_of(uri))

    def replace(self, name, line, first, last, text):
        span = types.Range(types.Position(line, first), types.Position(line, last))
        return self._change(self._uri(name), types.TextDocumentContentChangePartial(span, text))

    def close(self, name):
        del self._versions[self._uri(name)], self._diagnostics[self._uri(name)]
        self._client.text_document_did_close(types.DidCloseTextDocumentParams(self._document(name)))

    def messages(self, name):
        """The latest diagnostics of a file, once the server has dealt with all that was sent."""
        self.ask_at("hover", name, 0, 0)
        return [each.message for each in self._diagnostics[self._uri(name)].diagnostics]

    def ask(self, feature, text, name="scratch.rap"):
        self.write(name, text)
        lines = text.partition("|")[0].split("\n")
        return self.ask_at(feature, name, len(lines) - 1, len(lines[-1].encode("utf-16-le")) // 2)

    def ask_at(self, feature, name, line, character):
        make_params = getattr(types, f"{feature.title()}Params")
        params = make_params(text_document=self._document(name), position=types.Position(line, character))
        return self._request(f"textDocument/{feature}", params)

    def _change(self, uri, change):
        self._versions[uri] += 1
        document = types.VersionedTextDocumentIdentifier(self._versions[uri], uri)
        self._client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        return self._wait(self._diagnostics_of(uri))

    def _uri(self, name):
        return (self.folder / name).as_uri()

    def _document(self, name):
        return types.TextDocumentIdentifier(self._uri(name))

    def _receive(self, params):
        self._diagnostics[params.uri] = params
        self._arrived.set()

    async def _diagnostics_of(self, uri):
        while uri not in self._diagnostics or self._diagnostics[uri].version != self._versions[uri]:
            self._arrived.clear()
            await self._arrived.wait()
        return list(self._diagnostics[uri].diagnostics)

    def _request(self, method, params):
        async def exchange():
            return await self._client.protocol.send_request_async(method, params)

        return self._wait(exchange())

    def _wait(self, awaitable):
        return self._loop.run_until_complete(asyncio.wait_for(awaitable, 60))
