"""Speaks the Language Server Protocol, through pygls."""

import gc
import sys
from contextlib import redirect_stdout
from functools import partial
from importlib.metadata import version
from io import BufferedReader, FileIO
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from config.errors import InputError
from config.extras import DISTRIBUTION
from raps.forms import File, Node, printable
from raps.language.problems import MAX_PROBLEMS
from robot_app.authoring.lsp.completion import MAX_COMPLETIONS, completions
from robot_app.authoring.lsp.cursor import Cursor, find_cursor
from robot_app.authoring.lsp.lookup import look_up
from robot_app.authoring.lsp.project import Options, Project
from robot_app.authoring.skill_source import SkillSource

MAX_MESSAGE_BYTES = 32_000_000
_MAX_HEADER_BYTES = 1_000
_WATCHED = "**/*.{rap,py,yaml,map}"


def serve(options: Options) -> int:
    """Returns the exit status. Raises InputError for unusable options, or a message that passes the limit."""
    output = sys.stdout.buffer
    with redirect_stdout(sys.stderr):  # a user's skill file may print
        server = RapServer(Project(options))
        server.start_io(_LimitedInput(FileIO(sys.stdin.fileno(), closefd=False)), output)
    return 0 if server.was_shut_down else 1


class _LimitedInput(BufferedReader):
    def read(self, size: int | None = -1, /) -> bytes:
        if size is not None and size > MAX_MESSAGE_BYTES:
            raise InputError(
                f"rap lsp: a message of {size:,} bytes passes the limit of {MAX_MESSAGE_BYTES:,}"
            )
        return super().read(size)

    def readline(self, size: int | None = -1, /) -> bytes:
        return super().readline(_MAX_HEADER_BYTES)


class RapServer(LanguageServer):
    def __init__(self, project: Project) -> None:
        super().__init__("run-robot", version(DISTRIBUTION))
        self.was_shut_down = False
        self._project = project
        self._uris: dict[str, str] = {}  # of the open documents, by name
        self._published: dict[str, list[types.Diagnostic]] = {}
        self._reported_faults: set[str] = set()
        completion_options = types.CompletionOptions(trigger_characters=["(", ":", "?"])
        for method, handler, options in (
            (types.INITIALIZED, RapServer._start, None),
            (types.SHUTDOWN, RapServer._shut_down, None),
            (types.TEXT_DOCUMENT_DID_OPEN, RapServer._open, None),
            (types.TEXT_DOCUMENT_DID_CHANGE, RapServer._change, None),
            (types.TEXT_DOCUMENT_DID_CLOSE, RapServer._close, None),
            (types.TEXT_DOCUMENT_DID_SAVE, RapServer._rescan, None),
            (types.WORKSPACE_DID_CHANGE_WATCHED_FILES, RapServer._rescan, None),
            (types.TEXT_DOCUMENT_COMPLETION, RapServer._complete, completion_options),
            (types.TEXT_DOCUMENT_HOVER, RapServer._hover, None),
            (types.TEXT_DOCUMENT_DEFINITION, RapServer._define, None),
        ):
            self.feature(method, options)(partial(handler, self))

    def _start(self, _: object) -> None:
        uris = [*self.workspace.folders] or [self.workspace.root_uri or ""]
        folders = [Path(path).resolve() for uri in uris if (path := to_fs_path(uri))]
        self._project.roots = self._project.roots or folders
        workspace = self.client_capabilities.workspace
        if workspace and (watching := workspace.did_change_watched_files) and watching.dynamic_registration:
            options = types.DidChangeWatchedFilesRegistrationOptions([types.FileSystemWatcher(_WATCHED)])
            watch = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
            self.client_register_capability(types.RegistrationParams([watch]))
        self._rescan(None)

    def _shut_down(self, _: object) -> None:
        self.was_shut_down = True

    def _open(self, params: types.DidOpenTextDocumentParams) -> None:
        name = _name_of(params.text_document.uri)
        self._uris[name] = params.text_document.uri
        self._published.pop(name, None)
        self._project.open(name, params.text_document.text)
        self._rescan(None)

    def _change(self, params: types.DidChangeTextDocumentParams) -> None:
        uri = params.text_document.uri
        self._project.open(_name_of(uri), self.workspace.get_text_document(uri).source)
        self._published.pop(_name_of(uri), None)
        self._publish()

    def _close(self, params: types.DidCloseTextDocumentParams) -> None:
        name = _name_of(params.text_document.uri)
        self._uris.pop(name, None)
        self._project.close(name)
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(params.text_document.uri, []))
        self._rescan(None)

    def _rescan(self, _: object) -> None:
        faults = set(self._project.scan())
        for fault in sorted(faults - self._reported_faults):
            self.window_show_message(types.ShowMessageParams(types.MessageType.Warning, fault))
        self._reported_faults = faults
        self._publish()
        gc.freeze()  # a search of a large library for garbage would stall a later answer

    def _publish(self) -> None:
        for name, problems in self._project.check().items():
            diagnostics = [
                types.Diagnostic(
                    self._range(file, offset, end), message, types.DiagnosticSeverity.Error, source="rap"
                )
                for file, offset, end, message in problems[:MAX_PROBLEMS]
            ]
            if diagnostics != self._published.get(name):
                self._published[name], uri = diagnostics, self._uris[name]
                edition = self.workspace.get_text_document(uri).version
                self.text_document_publish_diagnostics(
                    types.PublishDiagnosticsParams(uri, diagnostics, edition)
                )

    def _complete(self, params: types.CompletionParams) -> types.CompletionList | None:
        if not (found := self._locate(params)):
            return None
        cursor, form, offset = found
        typed, replaced = (
            cursor.word[: offset - cursor.start],
            self._range(form.file, cursor.start, cursor.end),
        )
        items = [
            types.CompletionItem(
                word,
                kind=types.CompletionItemKind[kind],
                detail=detail,
                text_edit=types.TextEdit(replaced, word),
            )
            for word, kind, detail in completions(cursor, typed, form, self._project.checker.program)
        ]
        return types.CompletionList(is_incomplete=len(items) == MAX_COMPLETIONS, items=items)

    def _hover(self, params: types.HoverParams) -> types.Hover | None:
        if not (found := self._locate(params)):
            return None
        cursor, form, _ = found
        # As an indented code block, so that nothing in a user's comment is taken for Markdown.
        lines = look_up(cursor, form, self._project).description
        text = "\n".join(f"    {printable(line)}" for line in lines)
        contents = types.MarkupContent(types.MarkupKind.Markdown, text)
        return types.Hover(contents, self._range(form.file, cursor.start, cursor.end)) if text else None

    def _define(self, params: types.DefinitionParams) -> list[types.Location] | None:
        if not (found := self._locate(params)):
            return None
        return [self._location(each) for each in look_up(*found[:2], self._project).definitions] or None

    def _locate(
        self, params: types.CompletionParams | types.HoverParams | types.DefinitionParams
    ) -> tuple[Cursor, Node, int] | None:
        """The cursor, all of the top-level form that it is in, and its offset."""
        document = self._project.documents.get(_name_of(params.text_document.uri))
        if document is None:
            return None
        line = params.position.line + 1
        file, reading, _ = document.part_at(line)
        if line > file.place(len(file.text))[0] or not reading.forms:
            return None
        text, codec = file.line(line), self.workspace.position_codec
        column = codec.position_from_client_units([text + "\n"], types.Position(0, params.position.character))
        offset = file.offset_of(line) + min(column.character, len(text))
        cursor = find_cursor(file, offset)
        forms = [each for each in reading.forms if cursor and each.offset == cursor.form.offset]
        return (cursor, forms[0], offset) if cursor and forms else None

    def _location(self, definition: Node | SkillSource) -> types.Location:
        if isinstance(definition, SkillSource):
            start = types.Position(definition.line - 1, 0)
            return types.Location(Path(definition.path).resolve().as_uri(), types.Range(start, start))
        name = definition.file.name
        uri = self._uris.get(name) or Path(name).as_uri()
        return types.Location(uri, self._range(definition.file, definition.offset, definition.end))

    def _range(self, file: File, start: int, end: int) -> types.Range:
        """It ends with its first line, so that a fault in a long form does not underline all of it."""
        line, column = file.place(start)
        text, count_units = file.line(line), self.workspace.position_codec.client_num_units
        first, last = (count_units(text[: column - 1 + length]) for length in (0, end - start))
        return types.Range(types.Position(line - 1, first), types.Position(line - 1, last))


def _name_of(uri: str) -> str:
    path = to_fs_path(uri)
    return str(Path(path).resolve()) if path else uri
