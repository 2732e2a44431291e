#!/usr/bin/env python3
"""Check that includes run one way, and that vendors' headers stay in their folders.

    .ci/includes.py [ROOT]

The rules are the table under "Source tree" in docs/architecture.md. A file belongs to the deepest folder there that
holds it, and may include files of that row and of those above. Prints each fault, and exits with 1 if there is one.
"""

import graphlib
import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

PAGE = "docs/architecture.md"
TOPS = ["kernels", "src", "io", "mpi"]
INCLUDE_PATH = [".", "src", "kernels"]
ENDINGS = {".c", ".h", ".cpp", ".cl"}
VENDORS = {
    "OpenCL": r"(CL|OpenCL)/",
    "hwloc": r"hwloc[./]",
    "HDF5": r"hdf5|H5",
    "MPI": r"mpi[\w-]*\.h",
    "toml++": r"toml\+\+/",
    "ICU": r"unicode/",
    "Jansson": r"jansson\.h",
    "PCRE2": r"pcre2\.h",
    "Boost": r"boost/",
}


@dataclass(frozen=True)
class Row:
    folder: str
    vendors: list[str]


@dataclass(frozen=True)
class Include:
    line: int
    name: str
    file: Path | None  # if it is one of ours


def read_rows(root: Path) -> list[Row]:
    section = (root / PAGE).read_text().split("\n## Source tree\n")[1].split("\n## ")[0]
    found = re.findall(r"^\| `([\w/]+)` \|.*\|([^|]*)\|$", section, re.MULTILINE)
    return [Row(folder, re.findall(r"[^\s,]+", vendors)) for folder, vendors in found]


def read_includes(root: Path, file: Path) -> Iterator[Include]:
    for line, text in enumerate((root / file).read_text().splitlines(), 1):
        if match := re.match(r'\s*#\s*include\s*[<"]([^>"]+)', text):
            paths = (os.path.normpath(f"{folder}/{match[1]}") for folder in [str(file.parent), *INCLUDE_PATH])
            ours = next((Path(path) for path in paths if os.path.isfile(f"{root}/{path}")), None)
            yield Include(line, match[1], ours)


class Tree:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.rows = read_rows(root)
        files = sorted(path.relative_to(root) for top in TOPS for path in (root / top).rglob("*"))
        self.includes = {file: list(read_includes(root, file)) for file in files if file.suffix in ENDINGS}

    def row_of(self, file: Path) -> Row | None:
        holders = [row for row in self.rows if str(file).startswith(f"{row.folder}/")]
        return max(holders, key=lambda row: len(row.folder)) if holders else None

    def table_faults(self) -> Iterator[str]:
        for row in self.rows:
            if not (self.root / row.folder).is_dir():
                yield f"{PAGE}: there is no folder {row.folder}"
            for vendor in set(row.vendors) - set(VENDORS):
                yield f"{PAGE}: .ci/includes.py does not know the headers of {vendor}"

    def order_faults(self) -> Iterator[str]:
        for file, includes in self.includes.items():
            if not (row := self.row_of(file)):
                yield f"{file}: its folder has no row in {PAGE}"
                continue
            allowed = self.rows[: self.rows.index(row) + 1]
            for include in includes:
                if include.file and self.row_of(include.file) not in allowed:
                    yield f"{file}:{include.line}: {include.file} is not in {row.folder}, or in a row above it"

    def vendor_faults(self, order: list[Path]) -> Iterator[str]:
        """In `order`, a file comes after all that it includes."""
        reached: dict[Path, set[str]] = {}
        for file in order:
            row, reached[file] = self.row_of(file), set()
            for include in self.includes.get(file, []):
                named = {vendor for vendor, headers in VENDORS.items() if re.match(headers, include.name)}
                vendors = reached[include.file] if include.file else named
                reached[file] |= vendors
                for vendor in sorted(vendors - set(row.vendors)) if row else []:
                    yield f"{file}:{include.line}: {include.name} brings {vendor} out of its folders"

    def faults(self) -> Iterator[str]:
        yield from self.table_faults()
        yield from self.order_faults()
        graph = {file: [one.file for one in includes if one.file] for file, includes in self.includes.items()}
        try:
            order = list(graphlib.TopologicalSorter(graph).static_order())
        except graphlib.CycleError as error:
            yield "these include each other: " + ", ".join(map(str, error.args[1][1:]))
        else:
            yield from self.vendor_faults(order)


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent.parent
    faults = list(Tree(root.resolve()).faults())
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
