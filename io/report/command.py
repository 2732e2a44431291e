"""From the program's options to files on disk."""

import sys
import warnings
from dataclasses import dataclass, field

import numpy as np

from . import choose, output, page, replays, words
from .errors import BadInput, Failure
from .hdf import File
from .report import Report
from .results import Results


@dataclass
class Request:
    file: str = ""
    out: str = ""
    figures: str = ""
    format: str = "png"
    overwrite: bool = False
    columns: list[str] = field(default_factory=list)


def parse(arguments: list[str]) -> Request:
    """The program has checked the options. It gives the file, and then each as --name=value."""
    pairs = [argument.partition("=")[::2] for argument in arguments[1:]]
    last = dict(pairs)
    columns = list(dict.fromkeys(value for name, value in pairs if name == "--column"))
    out, figures = last.get("--out", ""), last.get("--figures", "")
    return Request(arguments[0], out, figures, last.get("--format", "png"), "--overwrite" in last, columns)


def compose(path: str, columns: list[str]) -> Report:
    with File(path) as file, np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)
        if file.attribute("/", "drove_format"):
            return choose.report(Results(file), columns)
        if file.attribute("/", "model") and file.attribute("/", "replicate") and file.has("tick"):
            return replays.report(file, columns)
    raise BadInput(f"{path} was not written by 'drove run' or 'drove replay'")


def plot(request: Request) -> str:
    if request.out:
        output.check_report(request.out, request.file, request.figures, request.overwrite)
    if request.figures:
        output.check_folder(request.figures)
    report = compose(request.file, request.columns)
    files = output.figure_files(report, request.figures, request.format) if request.figures else {}
    if not files and not request.out:
        raise BadInput(f"{request.file} has nothing to draw as a figure; --out gives a report of what it has")
    for path in files:
        output.check_figure(path, request.file, request.out, request.overwrite)
    contents = {path: render() for path, render in files.items()}
    if request.out:
        contents[request.out] = page.render(report)
    output.write(contents, request.figures)
    places = [f"{request.out} with {words.count(len(report.pictures()), 'figure')}"] if request.out else []
    places += [f"{words.count(len(files), 'file')} in {request.figures}"] if request.figures else []
    return "wrote " + ", and ".join(places)


def main(arguments: list[str]) -> int:
    # A browser has the glyphs that matplotlib's font lacks, and the other warnings are for programmers.
    if not sys.warnoptions:
        warnings.simplefilter("ignore")
    try:
        print(words.printable(plot(parse(arguments))), flush=True)
    except (Failure, MemoryError, OSError) as error:
        print(f"drove: error: {words.printable(str(error)) or 'out of memory'}", file=sys.stderr)
        return error.code if isinstance(error, Failure) else Failure.code
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        cause = words.printable(repr(error))[:300]
        print(
            f"drove: error: cannot draw {words.printable(arguments[0])}: {cause}; PYTHONDEVMODE=1 shows where",
            file=sys.stderr,
        )
        return Failure.code
    return 0
