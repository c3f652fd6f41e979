"""The single changes that a search can make to a graph."""

from enum import Enum, auto


class Move(Enum):
    ADD = auto()
    REMOVE = auto()
    REVERSE = auto()
