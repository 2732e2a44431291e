"""Looking inside what `drove plot` draws, with the package that the program carries."""

import base64
import sys
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from harness import ROOT

sys.path.append(str(ROOT / "io"))
from report import command, estimates, hdf, output, page

__all__ = ["command", "estimates", "hdf", "output", "page"]


class Drawn:
    """A report before it is rendered."""

    def __init__(self, path="out.h5", *columns):
        self.report = command.compose(path, list(columns))
        self.pictures = self.report.pictures()
        self.names = [name for name in self.pictures if not name.startswith("rank-")]
        self.sections = {section.title: section for section in self.report.sections if not section.is_empty()}
        self.findings = [finding for section in self.sections.values() for finding in section.findings]

    def panel(self, name, at=0):
        return self.pictures[name].panels[at]

    def line(self, name, at=0, panel=0):
        return self.panel(name, panel).lines[at].get_xydata().T

    def image(self, name, panel=0):
        return np.ma.filled(self.panel(name, panel).images[0].get_array(), np.nan)

    def keys(self, name):
        return [label for _, label in self.pictures[name].keys]

    def notes(self, name):
        return ". ".join(self.pictures[name].notes)


def spans(collection, side=1):
    """The low and the high ends of a set of interval bars."""
    return np.array([segment[:, side] for segment in collection.get_segments()]).T


def band(collection, x):
    corners = np.concatenate([path.vertices for path in collection.get_paths()])
    return np.array([[f(corners[corners[:, 0] == at, 1]) for at in x] for f in (np.min, np.max)])


def words_in(svg):
    """Also proves that it is well formed."""
    return ["".join(text.itertext()) for text in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text, self.addresses = [], [], []
        self.feed(Path(path).read_text())
        self.svgs = [base64.b64decode(a.split(",")[1]) for a in self.addresses if a.startswith("data:image/svg")]

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text.append(data)
