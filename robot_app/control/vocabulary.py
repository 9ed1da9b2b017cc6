"""The types, zones, places, rooms and metrics that RAPs may name."""

from collections.abc import Collection, Mapping, Set

from models.metrics import METRICS
from raps.program import Vocabulary
from raps.protocol import SkillDeclaration
from robot_app.control.catalogue import shipped_skills
from skills.framework.declaration import Declaration

LAYOUT_KINDS = frozenset({"zone", "place", "room"})
_PLACEHOLDERS = frozenset({"any", "none"})

# What a shipped skill means by the name of a parameter, or of a predicate's variable.
_KINDS = {
    **dict.fromkeys(("type", "types", "first"), "type"),
    **dict.fromkeys(("room", "rooms", "avoid"), "room"),
    **dict.fromkeys(("place", "door", "location ?name", "at ?name"), "place"),
    "zone": "zone",
    "metric": "metric",
}


def litter_vocabulary(
    skills: Mapping[str, SkillDeclaration],
    types: Collection[str],
    zones: Collection[str],
    places: Collection[str] = (),
    rooms: Collection[str] = (),
    open_ended: Set[str] = frozenset(),
) -> Vocabulary:
    """It describes only the shipped skills: a user's own may mean anything by `type` or `zone`."""
    # The shipped RAPs ask for the dock in every mission, to learn whether there is one.
    places = sorted({*places, "home", "dock"})
    return Vocabulary(
        symbols={"type": types, "zone": zones, "place": places, "room": rooms, "metric": METRICS},
        kinds=_KINDS,
        skills=_shipped_names(skills),
        placeholders=_PLACEHOLDERS,
        open_ended=open_ended,
        notes={
            "recognise-by": ("metric",),
            "zone-full": ("zone",),
            "avoid-room": ("room",),
            "room-busy": ("room",),
        },
        naming={"door"},
    )


def open_vocabulary(skills: Mapping[str, SkillDeclaration]) -> Vocabulary:
    """For RAPs that are tested or listed apart from any mission. Every symbol is valid."""
    return Vocabulary(symbols={}, kinds={}, skills=_shipped_names(skills), placeholders=_PLACEHOLDERS)


def _shipped_names(skills: Mapping[str, SkillDeclaration]) -> set[str]:
    classes = shipped_skills()
    return {
        name
        for name, skill in skills.items()
        if isinstance(skill, Declaration) and skill.skill_class in classes
    }
