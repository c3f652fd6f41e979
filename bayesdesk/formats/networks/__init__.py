"""Reads and writes network files in any registered format."""

from dataclasses import replace
from pathlib import Path

from bayesdesk.engine.errors import BayesDeskError
from bayesdesk.engine.model.network import Network
from bayesdesk.engine.progress import Progress, Stopped, Update
from bayesdesk.engine.wording import listed
from bayesdesk.formats.file_io import check_size, read_bytes, reading, writing
from bayesdesk.formats.networks.common.project_parts import Opened
from bayesdesk.formats.networks.native.data_paths import from_folder, is_local, to_folder
from bayesdesk.formats.registry import NATIVE, NetworkFormat, network_format, recognised_format
from bayesdesk.lazy import lazy_imports
from bayesdesk.project.data_edits import lost_columns
from bayesdesk.project.project import Project
from bayesdesk.text.translation import tr, trn

with lazy_imports():  # brings in pyarrow
    from bayesdesk.formats.data.reading import reload

MAX_BYTES = 2**29
MAX_PROJECT_BYTES = 2**32  # not for a .gz, which can be a thousand times smaller than its content


def open_project(path: Path) -> Opened:
    kind = network_format(path)
    with reading(path):
        project, notes = _parsed(read_bytes(path, _most_bytes(path)), kind)
    if project.data and project.data.path:
        project = replace(project, data=replace(project.data, path=from_folder(project.data.path, path.parent)))
    return Opened(project, notes)


def _most_bytes(path: Path) -> int:
    return MAX_PROJECT_BYTES if path.suffix.lower() in NATIVE.suffixes else MAX_BYTES


def _parsed(content: bytes, kind: NetworkFormat) -> Opened:
    return (kind if kind is NATIVE else recognised_format(content) or kind).reader(content)


def read_project(path: Path) -> Project:
    return open_project(path).project


def write_project(project: Project, path: Path) -> tuple[str, ...]:
    """Returns sentences that say what the format could not hold.

    What is written is read back first. A project that would not open is refused, so that it replaces no file that does.
    An export may still serve its own tool, so it gets a note.
    """
    kind = network_format(path)
    if project.data and project.data.path:
        project = replace(project, data=replace(project.data, path=to_folder(project.data.path, path.parent)))
    content, notes = kind.writer(project)
    try:
        check_size(len(content), _most_bytes(path))
        _parsed(content, kind)
    except BayesDeskError as error:
        if kind is NATIVE:
            raise BayesDeskError(
                tr("Cannot write {file}, because it would not open again: {problem}", file=path.name, problem=error)
            ) from error
        notes = (
            *notes,
            tr(
                "BayesDesk cannot open this file again, so save as .bayesdesk too. The reason: {problem}", problem=error
            ),
        )
    with writing(path) as file:
        file.write(content)
    return notes


def open_network(path: Path) -> tuple[Network, tuple[str, ...]]:
    """The network alone, and the notes. The file's own tool would show beliefs under the findings saved in it."""
    project, notes = open_project(path)
    if names := listed(project.network.names_of(project.evidence)):
        notes = (*notes, tr("The findings saved in the file are not applied: {names}.", names=names))
    return project.network, notes


def with_data(project: Project, path: Path, progress: Progress) -> tuple[Project, BayesDeskError | None]:
    """The project with its data file read, or else as it is, and what is amiss."""
    if not project.data or not project.data.path:
        return project, None
    reason = tr("It lies on a network share, which is read only when you import it.")
    if is_local(project.data.path, path):
        try:
            progress(Update(tr("Reading the data")))
            project = replace(project, data=reload(project.data, progress))
            return project, _about_lost_columns(project)
        except Stopped:
            reason = tr("Reading it was stopped.")
        except BayesDeskError as error:
            reason = str(error)
    return project, BayesDeskError(tr("The project opened without its data. {reason}", reason=reason))


def _about_lost_columns(project: Project) -> BayesDeskError | None:
    lost = [f"“{steps.heading or steps.name}”" for steps in lost_columns(project)]
    if not project.data or not lost:
        return None
    fields = {"file": project.data.title, "columns": listed(lost)}
    gone = trn(
        "{file} no longer has the column {columns}.", "{file} no longer has the columns {columns}.", len(lost), **fields
    )
    advice = tr("The project keeps how each was prepared. If one was renamed, match it on the Data tab.")
    return BayesDeskError(f"{gone} {advice}")
