"""Reads the declarations of skills from Python files without running them: opening a folder must be safe."""

import ast
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from config.errors import InputError
from robot_app.authoring.skill_source import SkillSource
from skills.framework.contract import Skill
from skills.framework.declaration import Declaration, declare

_TYPES = {"str": str, "float": float, "int": int, "bool": bool}
# For an annotation that only running the file would explain.
_ANYTHING = str | float | tuple[str | float, ...]


def read_skills(path: Path, bases: Mapping[str, type[Skill]]) -> Iterator[tuple[Declaration, SkillSource]]:
    """The top-level classes that extend one of `bases`, or each other. Faulty ones are left out."""
    try:
        source = path.read_bytes()
        statements = ast.parse(source).body if b"robot_app" in source and b"Skill" in source else []
    except (OSError, SyntaxError, ValueError, RecursionError):
        return
    known = dict(bases)
    for node in statements:
        if not isinstance(node, ast.ClassDef):
            continue
        names = (ast.unparse(base).rpartition(".")[2] for base in node.bases)
        if base := next((known[name] for name in names if name in known), None):
            with suppress(InputError, TypeError, RecursionError):
                known[node.name] = type(node.name, (base,), _attributes(node))
                if not node.name.startswith("_"):
                    yield declare(known[node.name]), SkillSource(str(path), node.lineno, [])


def _attributes(node: ast.ClassDef) -> dict[str, Any]:
    annotations: dict[str, Any] = {}
    attributes: dict[str, Any] = {}
    for statement in node.body:
        match statement:
            case ast.FunctionDef(name="step"):
                attributes["step"] = lambda _: None
            case ast.Assign(targets=[ast.Name(id=name)], value=value) if not name.startswith("_"):
                attributes[name] = _literal(value, getattr(Skill, name, None))
            case ast.AnnAssign(target=ast.Name(id=name), annotation=annotation) if not name.startswith("_"):
                if "ClassVar" not in ast.unparse(annotation):
                    annotations[name] = _annotation(annotation)
                if statement.value:
                    attributes[name] = _literal(statement.value, getattr(Skill, name, None))
    return attributes | {"__annotations__": annotations, "__doc__": ast.get_docstring(node)}


def _literal(node: ast.expr, default: Any) -> Any:
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError):
        return default


def _annotation(node: ast.expr) -> Any:
    match node:
        case ast.Name(id=name) if name in _TYPES:
            return _TYPES[name]
        case ast.Constant(value=None):
            return type(None)
        case ast.BinOp(left=left, op=ast.BitOr(), right=right):
            return _annotation(left) | _annotation(right)
        case ast.Subscript(value=ast.Name(id="Literal"), slice=choices) if values := _literal(choices, ()):
            return Literal[values]
    return _ANYTHING
