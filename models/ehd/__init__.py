"""The Extended Hamming Distance: between two bit strings, and from a model to every window of an image."""

from models.ehd.maps import ehd_map
from models.ehd.search import Match, ehd_search
from models.ehd.strings import Edit, PrecisionRecall, ehd, ehd_script, precision_recall

__all__ = [
    "Edit",
    "Match",
    "PrecisionRecall",
    "ehd",
    "ehd_map",
    "ehd_script",
    "ehd_search",
    "precision_recall",
]
