"""Writing the report and the figures. Each replaces only a file of its own sort, and appears whole or not at all."""

import os
from collections.abc import Callable
from functools import partial

from . import page
from .chart import MAKER, Animation
from .errors import BadInput, Failure
from .report import Report


def _check(path: str, source: str, overwrite: bool, sort: str, is_ours: Callable[[bytes], bool]) -> None:
    if not os.path.exists(path):
        return
    if os.path.exists(source) and os.path.samefile(path, source):
        raise BadInput(f"{path} is the file that is to be drawn; choose another name")
    if not os.path.isfile(path):
        raise BadInput(f"{path} is a folder, or not a regular file; give the name of a file")
    if not os.access(path, os.R_OK | os.W_OK):
        raise BadInput(f"cannot write {path}: Permission denied")
    with open(path, "rb") as file:
        opening = file.read(2048)
    if opening and not is_ours(opening):
        raise BadInput(f"{path} is not a {sort} of 'drove plot'; choose another name, or remove it first")
    if not overwrite:
        raise BadInput(f"{path} exists; use --overwrite to replace it")


def _check_writable(folder: str, path: str) -> None:
    if not os.path.isdir(folder):
        raise BadInput(f"cannot write {path}: there is no folder {folder}")
    if not os.access(folder, os.W_OK | os.X_OK):
        raise BadInput(f"cannot write {path}: Permission denied")


def check_report(path: str, source: str, figures: str, overwrite: bool) -> None:
    if path == "-" or path.endswith("/"):
        raise BadInput(f"--out {path}: give the name of a file, such as report.html")
    _check(path, source, overwrite, "report", lambda opening: opening.startswith(page.OPENING.encode()))
    if path.lower().endswith((".png", ".svg", ".pdf", ".gif", ".jpg", ".h5")):
        raise BadInput(f"--out {path}: the report is HTML; for PNG or SVG files use --figures FOLDER")
    folder = os.path.dirname(os.path.realpath(path))
    # The folder of the figures is made with those above it.
    will_be_made = figures and os.path.commonpath([folder, os.path.realpath(figures)]) == folder
    if os.path.exists(folder) or not will_be_made:
        _check_writable(folder, path)


def check_folder(folder: str) -> None:
    nearest = os.path.abspath(folder)
    while not os.path.lexists(nearest):
        nearest = os.path.dirname(nearest)
    if not os.path.isdir(nearest):
        raise BadInput(f"--figures {folder}: {nearest} is not a folder")
    _check_writable(nearest, folder)


def check_figure(path: str, source: str, report: str, overwrite: bool) -> None:
    if report and os.path.realpath(report) in (os.path.realpath(path), os.path.realpath(os.path.dirname(path))):
        raise BadInput(f"--out {report}: the figures go there too; choose another name")
    _check(path, source, overwrite, "figure", lambda opening: MAKER.encode() in opening)


def figure_files(report: Report, folder: str, ending: str) -> dict[str, Callable[[], bytes]]:
    """How to make each figure, by its path."""
    files: dict[str, Callable[[], bytes]] = {}
    for name, picture in report.pictures().items():
        if isinstance(picture, Animation):
            files[os.path.join(folder, f"{name}.gif")] = picture.as_gif
        else:
            files[os.path.join(folder, f"{name}.{ending}")] = partial(picture.render, ending)
    return files


def write(contents: dict[str, bytes], folder: str) -> None:
    """No file takes its name until all are written."""
    drafts: dict[str, str] = {}
    path = folder
    try:
        if folder:
            os.makedirs(folder, exist_ok=True)
        for path, content in contents.items():
            target = os.path.realpath(path)
            draft = os.path.join(os.path.dirname(target), f".drove-{os.urandom(8).hex()}.partial")
            drafts[draft] = target
            with open(draft, "xb") as file:
                file.write(content)
        for draft, path in drafts.items():
            os.replace(draft, path)
    except OSError as error:
        raise Failure(f"cannot write {path}: {error.strerror}") from error
    finally:
        for draft in filter(os.path.exists, drafts):
            os.remove(draft)
