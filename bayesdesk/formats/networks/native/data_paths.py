"""A project names its data file relative to its own folder, so the two can be moved and shared together."""

import os
from pathlib import Path


def to_folder(data: Path, folder: Path) -> Path:
    try:
        return Path(os.path.relpath(data, folder))
    except ValueError:  # another drive
        return data


def from_folder(data: Path, folder: Path) -> Path:
    return Path(os.path.normpath(folder.absolute() / data))


def is_local(data: Path, project: Path) -> bool:
    """False for a network share other than the project's own, which opening a project must not reach."""
    return not data.as_posix().startswith("//") or (data.anchor == project.absolute().anchor and bool(data.drive))
