"""Changes values in YAML text, and leaves every other character as it is.

A library that loads and dumps would lay the file out anew, and even ruamel.yaml drops some comments.
"""

import math
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import yaml

Keys = tuple[str | int, ...]
_INDENT = 2


class _Node(NamedTuple):
    event: yaml.Event  # the one that opens it
    start: int
    end: int
    children: list["_Node"]  # a mapping's keys and values take turns

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.event, yaml.MappingStartEvent)

    @property
    def is_collection(self) -> bool:
        return isinstance(self.event, yaml.CollectionStartEvent)

    @property
    def is_flow(self) -> bool:
        return bool(getattr(self.event, "flow_style", False))

    @property
    def word(self) -> str:
        return str(getattr(self.event, "value", "")).strip()

    def entries(self) -> dict[str | int, tuple["_Node", "_Node"]]:
        """Gives each entry's first node and its value, by key or index."""
        if self.is_mapping:
            pairs = zip(self.children[::2], self.children[1::2], strict=True)
            return {key.word: (key, value) for key, value in pairs}
        return {index: (item, item) for index, item in enumerate(self.children)}


class YamlText:
    def __init__(self, text: str) -> None:
        self._newline = "\r\n" if "\r\n" in text else "\r" if "\r" in text else "\n"
        self._text = re.sub("\r\n?", "\n", text)

    def __str__(self) -> str:
        return self._text.replace("\n", self._newline)

    def put(self, keys: Keys, value: Any) -> None:
        """Sets a value, or adds it. A list is changed item by item, for the sake of comments among them."""
        node, missing = self._find(keys)
        if missing:
            self._add(keys[: -len(missing)], node, missing, value)
        elif isinstance(value, list) and node.is_collection:
            for index, item in enumerate(value):
                self.put((*keys, index), item)
            for index in reversed(range(len(value), len(node.children))):
                self.remove((*keys, index))
        elif node.start == node.end:
            self._splice(node.start, node.end, f" {_flow(value)}")
        elif not _says(node.word, value):
            self._splice(node.start, node.end, _flow(value))

    def remove(self, keys: Keys) -> None:
        """An entry takes with it only the comments on its own lines."""
        holder, _ = self._find(keys[:-1])
        if keys[-1] not in holder.entries():
            return
        first, value = holder.entries()[keys[-1]]
        if not holder.is_flow:
            start = self._text.rfind("\n", 0, self._entry_start(holder, first)) + 1
            self._splice(start, self._next_line(value.end), "")
        elif comma := re.compile(r"\s*, *").match(self._text, value.end):
            self._splice(first.start, comma.end(), "")
        else:
            self._splice(len(self._text[: first.start].rstrip(" ").removesuffix(",")), value.end, "")

    def rename(self, keys: Keys, new_names: Mapping[str, str]) -> None:
        """Renames keys of one mapping all at once, so that two may swap."""
        for name, (key, _) in reversed(self._find(keys)[0].entries().items()):
            if name in new_names:
                self._splice(key.start, key.end, _flow(new_names[str(name)]))

    def _find(self, keys: Keys) -> tuple[_Node, Keys]:
        """Gives the deepest node on the way, and the keys that are missing below it."""
        # PyYAML refuses a trailing tab.
        events = yaml.parse(re.sub(r"\t(?=[ \t]*$)", " ", self._text, flags=re.MULTILINE), yaml.BaseLoader)
        node = _read(next(each for each in events if isinstance(each, yaml.NodeEvent)), events)
        for depth, key in enumerate(keys):
            if key not in node.entries():
                return node, keys[depth:]
            node = node.entries()[key][1]
        return node, ()

    def _add(self, keys: Keys, holder: _Node, missing: Keys, value: Any) -> None:
        if holder.is_flow:
            at = holder.children[-1].end if holder.children else holder.end - 1
            self._splice(at, at, ", " * bool(holder.children) + _flow(_nested(missing, value))[1:-1])
        elif holder.is_collection:
            first, _ = next(iter(holder.entries().values()))
            self._add_lines(holder.end, self._column(self._entry_start(holder, first)), missing, value)
        elif (parent := self._find(keys[:-1])[0]).is_flow:
            self._splice(holder.start, holder.end, f" {_flow(_nested(missing, value))}")
        else:  # a key with nothing under it, or a null
            key, _ = parent.entries()[keys[-1]]
            self._add_lines(holder.end, self._column(key.start) + _INDENT, missing, value)
            self._splice(len(self._text[: holder.start].rstrip(" ")), holder.end, "")

    def _add_lines(self, after: int, column: int, keys: Keys, value: Any) -> None:
        heads = ["-" if isinstance(key, int) else f"{_flow(key)}:" for key in keys]
        lines = "\n".join(" " * (column + _INDENT * depth) + head for depth, head in enumerate(heads))
        at = self._next_line(after)
        opening = "" if self._text[:at].endswith("\n") else "\n"
        self._splice(at, at, f"{opening}{lines} {_flow(value)}\n")

    def _entry_start(self, holder: _Node, first: _Node) -> int:
        return first.start if holder.is_mapping else self._text.rindex("-", 0, first.start)

    def _column(self, position: int) -> int:
        return position - self._text.rfind("\n", 0, position) - 1

    def _next_line(self, end: int) -> int:
        return self._text.find("\n", end - 1) + 1 or len(self._text)

    def _splice(self, start: int, end: int, text: str) -> None:
        self._text = self._text[:start] + text + self._text[end:]


def _read(event: Any, events: Iterator[Any]) -> _Node:
    """Events say where an alias stands, where composed nodes would say where its anchor does."""
    children, (start, end) = [], _span(event)
    if isinstance(event, yaml.CollectionStartEvent):
        while not isinstance(inner := next(events), yaml.CollectionEndEvent):
            children.append(_read(inner, events))
        end = _span(inner)[1] if event.flow_style else children[-1].end
    return _Node(event, start, end, children)


def _span(event: Any) -> tuple[int, int]:
    return event.start_mark.index, event.end_mark.index


def _nested(keys: Keys, value: Any) -> Any:
    for key in reversed(keys):
        value = [value] if isinstance(key, int) else {key: value}
    return value


def _flow(value: Any) -> str:
    options: dict[str, Any] = {"allow_unicode": True, "sort_keys": False, "width": math.inf}
    return str(yaml.safe_dump([value], default_flow_style=True, **options)).strip()[1:-1]


def _says(word: str, value: Any) -> bool:
    """A value that is already there keeps its spelling, such as `1` for 1.0."""
    try:
        return bool(word == value if isinstance(value, str) else float(word) == value)
    except ValueError:
        return False
