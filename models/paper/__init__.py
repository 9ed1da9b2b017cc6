"""The recogniser of the 2001 and 2002 papers, with the variants that they leave as future work."""

from models.paper.detector import PaperDetector
from models.paper.settings import PaperSettings

__all__ = ["PaperDetector", "PaperSettings"]
