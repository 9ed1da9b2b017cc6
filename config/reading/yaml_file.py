"""YAML files checked against a settings model, with errors that name the file, line and key.

Scalars stay text until the model gives them a type, so YAML 1.1 never turns `no` into false or `010` into 8.
"""

import re
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from config.errors import InputError
from config.reading.complaints import Place, decimal_comma, explain
from config.reading.text_file import read_text
from config.strict import BLANK

Model = TypeVar("Model", bound=BaseModel)
_LIMIT_MB, _MOST_VALUES, _DEEPEST = 1, 100_000, 20
_NO_BREAK_SPACE = re.compile("^( *-?|[^#\n]*:)\xa0", re.MULTILINE)  # where YAML needs a plain one
_NULLS = ("~", "null", "Null", "NULL")


class YamlFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._sources: dict[Place, str] = {(): str(path)}
        self._values_left = _MOST_VALUES
        root = _compose(read_text(path, _LIMIT_MB), str(path))
        self.data: Any = _or_empty(self._read(root, ()) if root else None)

    def override(self, place: Place, text: str, source: str) -> None:
        """Replace one value by YAML `text` from elsewhere, which errors will name as `source`."""
        node, mapping = _compose(text, source), self.data
        for depth, key in enumerate(place):
            if not isinstance(mapping, dict):
                holder = ".".join(map(str, place[:depth])) or self.path
                raise InputError(f"{source}: {holder} is not `key: value` pairs, so it has no key {key}")
            if depth + 1 < len(place):
                self._sources.setdefault(place[: depth + 1], source)
                mapping[key] = mapping = _or_empty(mapping.get(key))
        self._sources = {at: line for at, line in self._sources.items() if at[: len(place)] != place}
        self._sources[place] = source
        mapping[place[-1]] = self._read(node, place) if node else BLANK
        self._sources |= {at: source for at in self._sources if at[: len(place)] == place}

    def beside(self, key: str, name: str) -> Path:
        """The file that a top-level key names, relative to this one."""
        path = self.path.parent / name
        if not path.is_file():
            raise self.error((key,), f"there is no file {path}")
        return path

    def error(self, place: Place, cause: str) -> InputError:
        source = next(
            self._sources[at] for end in range(len(place), -1, -1) if (at := place[:end]) in self._sources
        )
        key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in place)[1:]
        return InputError(": ".join(filter(None, (source, key, cause))))

    def parse(self, model: type[Model]) -> Model:
        try:
            return model.model_validate(self.data)
        except ValidationError as invalid:
            # A misspelt key also leaves one missing, and the spelling is the cause.
            first = min(invalid.errors(), key=lambda error: error["type"] != "extra_forbidden")
            place = tuple(part for part in first["loc"] if part != "[key]")
            raise self.error(place, explain(first, model)) from None

    def _read(self, node: yaml.Node, place: Place) -> Any:
        self._sources.setdefault(place, f"{self.path}:{node.start_mark.line + 1}")
        self._values_left -= 1
        if self._values_left < 0 or len(place) > _DEEPEST:
            limits = f"{_MOST_VALUES:,} values or {_DEEPEST} levels"
            raise self.error(place[:1], f"with its aliases expanded, the file passes the limit of {limits}")
        if not re.fullmatch(r"tag:yaml.org,2002:(str|seq|map|int|float|bool)", node.tag):
            raise self.error(place, f"YAML tags such as {node.tag} are not supported")
        if isinstance(node, yaml.ScalarNode):
            return None if node.style is None and node.value in _NULLS else node.value.strip() or BLANK
        if isinstance(node, yaml.SequenceNode):
            self._refuse_decimal_commas(node.value, place)
            return [self._read(item, (*place, index)) for index, item in enumerate(node.value)]
        self._refuse_decimal_commas([part for pair in node.value for part in pair], place)
        return self._read_mapping(node, place)

    def _read_mapping(self, node: yaml.Node, place: Place) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        lines: dict[str, int] = {}
        for key_node, value_node in node.value:
            if not isinstance(key_node, yaml.ScalarNode):
                raise self.error(place, "a key must be a plain name")
            key, line = key_node.value.strip(), key_node.start_mark.line + 1
            self._sources[*place, key] = f"{self.path}:{line}"
            if key.casefold() in lines:
                raise self.error((*place, key), f"duplicate key; it is also on line {lines[key.casefold()]}")
            lines[key.casefold()] = line
            own[key] = self._read(value_node, (*place, key))
        sources = own.pop("<<", [])
        for source in reversed(sources if isinstance(sources, list) else [sources]):
            if not isinstance(source, dict):
                raise self.error((*place, "<<"), "only `key: value` pairs can be merged")
            merged |= source
        return merged | own

    def _refuse_decimal_commas(self, nodes: list[yaml.Node], place: Place) -> None:
        """`[1,5, 2]` may mean two numbers or three. `[1,5,2]` and `[1, 5, 2]` are clear."""
        gaps = [(a, b, b.start_mark.index - a.end_mark.index) for a, b in pairwise(nodes)]
        if any(gap > 1 for _, _, gap in gaps):
            for a, b, gap in gaps:
                are_scalars = isinstance(a, yaml.ScalarNode) and isinstance(b, yaml.ScalarNode)
                if gap == 1 and are_scalars and (hint := decimal_comma(f"{a.value},{b.value}")):
                    raise self.error(place, f"{hint}, or put a space after the comma")


def _or_empty(section: Any) -> Any:
    return {} if section in (None, BLANK) else section


def _compose(text: str, source: str) -> yaml.Node | None:
    text = "\n".join(line.rstrip() for line in text.splitlines())  # PyYAML refuses a trailing tab
    if found := _NO_BREAK_SPACE.search(text):
        cause = "it has a no-break space, as text pasted from a web page does; type a plain one"
        raise InputError(f"{source}:{len(text[: found.end()].splitlines())}: not valid YAML: {cause}")
    try:
        node: yaml.Node | None = yaml.compose(text, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = f":{error.problem_mark.line + 1}" if error.problem_mark else ""
        began = f" ({error.context} from line {error.context_mark.line + 1})" if error.context_mark else ""
        cause = f"{error.problem}{began}"
        if "'\\t'" in cause:
            cause = "indent with spaces, not tabs"
        elif "'?'" in cause or "block scalar" in cause:
            cause += "; put quotes round a value that has a ? or begins with > or |"
        raise InputError(f"{source}{line}: not valid YAML: {cause}") from None
    except yaml.reader.ReaderError:
        raise InputError(f"{source}: not valid YAML: it holds a control character") from None
    except RecursionError:
        raise InputError(f"{source}: nested deeper than the limit of {_DEEPEST} levels") from None
    return node
