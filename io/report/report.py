"""What a report holds. All its strings are plain text."""

import re
from dataclasses import dataclass, field

from .chart import Animation, Chart


@dataclass
class Table:
    title: str
    headings: list[str]
    rows: list[list[str]]
    is_folded: bool = False


@dataclass
class Section:
    title: str
    findings: list[str] = field(default_factory=list)
    pictures: list[Chart | Animation] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    listings: dict[str, str] = field(default_factory=dict)  # by title

    def is_empty(self) -> bool:
        return not (self.findings or self.pictures or self.tables or self.remarks or self.listings)


@dataclass
class Report:
    title: str
    subtitle: str
    warnings: list[str]
    sections: list[Section]

    def pictures(self) -> dict[str, Chart | Animation]:
        """By names that are safe for files, and differ even where case does not count."""
        named: dict[str, Chart | Animation] = {}
        for picture in (picture for section in self.sections for picture in section.pictures):
            name = stem = re.sub(r"[^a-z0-9_]+", "-", picture.name.lower()).strip("-")[:100]
            repeat = 1
            while name in named:
                repeat += 1
                name = f"{stem}-{repeat}"
            named[name] = picture
        return named
