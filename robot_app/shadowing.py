"""Our packages have common names, and a user's file of such a name may be imported in their place."""

import sys
from importlib.util import find_spec
from pathlib import Path

from robot_app.session.terminal import printable

SIBLING_PACKAGES = ("config", "drivers", "memory", "models", "raps", "skills")
_COMMANDS = ("run-robot", "run_robot")


def refuse_shadowing() -> None:
    """Raises ImportError, without running the user's file. The command line exits with status 2 instead."""
    root = Path(__file__).parents[1]
    lines = [
        f"{path}: Python imports this in place of three-tier-robot's package `{name}`; "
        f"rename it, such as to my_{path.name}"
        for name in SIBLING_PACKAGES
        if (path := _found_as(name)) and path.resolve() != (root / name).resolve()
    ]
    if not lines:
        return
    message = printable("\n".join(lines))
    # The command's script imports this package before `main` can catch anything.
    if Path(sys.argv[0]).stem in _COMMANDS:
        print(message, file=sys.stderr)
        sys.exit(2)
    raise ImportError(message)


def _found_as(name: str) -> Path | None:
    """The file or package folder that `import name` gives. A folder without `__init__.py` hides nothing."""
    spec = getattr(sys.modules[name], "__spec__", None) if name in sys.modules else find_spec(name)
    if not (spec and spec.origin):
        return None
    return Path(spec.origin).parent if spec.submodule_search_locations else Path(spec.origin)
