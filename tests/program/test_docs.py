"""The manual's commands, models and specs work as written, its messages are real, and its links lead somewhere.

A block that follows the words "Save this as `NAME`:" is a file, which the page's later commands can use.
"""

import os
import re
import sys
import zlib
from pathlib import Path
from typing import NamedTuple

import pytest
from harness import BUILD, DROVE, FULL, ROOT, drove, execute

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
BLOCK = re.compile(r"(?:Save (?:this|it) as\s`([\w.]+)`:\n\n)?^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
SOURCE_FOLDERS = ["src", "io", "mpi", "kernels"]
FOLDERS = [*SOURCE_FOLDERS, "jobs", "tests", "benchmarks"]

# Blocks with these commands set a machine up or need Slurm, and test_installing.py and test_slurm.py try those.
SETS_UP = re.compile(
    r"\b(quickstart\.sh|run\.sh|cmake|cpack|apt|micromamba|module|spack|apptainer|pip|sbatch|mesa)\b|a made-up node"
)
TAKES_MINUTES = re.compile(r"^(benchmarks/\w+\.py|build/time_\w+)")
# This compiles a model five times over, which costs as much as the rest of the manual.
ONLY_IN_FULL = "drove model check"
# By default, a third of these pages are run.
SAMPLED_FOLDERS = ["how-to", "reference", "internals"]
INTERPRETERS = {"sh": ["bash", "-euo", "pipefail", "-c"], "python": [sys.executable, "-c"], "r": ["Rscript", "-e"]}


class Block(NamedTuple):
    file: str
    language: str
    text: str

    def is_runnable(self):
        is_code = self.language in INTERPRETERS or (self.language == "text" and self.text.startswith("$ "))
        is_left_out = SETS_UP.search(self.text) or TAKES_MINUTES.match(self.text)
        return is_code and not self.file and not is_left_out and (FULL or ONLY_IN_FULL not in self.text)


def blocks_of(page):
    return [Block(*parts) for parts in BLOCK.findall(page.read_text())]


def shown_in(language):
    """Every block of the manual in this language, but for the files that their own pages use."""
    return [block.text for page in PAGES for block in blocks_of(page) if block.language == language and not block.file]


def prose_of(page):
    return BLOCK.sub("", page.read_text())


def files_in(*folders):
    return [path for folder in folders for path in (ROOT / folder).rglob("*") if path.is_file()]


def pose_as_checkout():
    """Returns the environment of a user who has put `drove` on the PATH."""
    Path("jobs").symlink_to(ROOT / "jobs")
    Path("build").mkdir()
    Path("build/drove").symlink_to(DROVE)
    Path("build/python3").symlink_to(sys.executable)
    path = f"{Path('build').resolve()}:{os.environ['PATH']}"
    return {"PATH": path, "PYTHONPATH": str(ROOT / "io/python"), "OMPI_MCA_rmaps_base_oversubscribe": "1"}


def check_transcript(text, env):
    """Each line that is shown must come out, in order."""
    for part in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
        line, *shown = part.splitlines()
        printed = iter(execute([*INTERPRETERS["sh"], line], env=env).stdout.splitlines())
        for expected in shown:
            assert expected.strip() in ["", "..."] or expected in printed, f"{line} does not print: {expected}"


def check_script(block, env):
    """A comment after a call of print() is what it prints."""
    printed = execute([*INTERPRETERS[block.language], block.text], env=env).stdout
    assert "FAILED" not in printed
    for expected in re.findall(r"^ *print\(.*\)  # (.*)", block.text, re.MULTILINE):
        assert expected in printed


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(map(Block.is_runnable, blocks_of(page)))], ids=lambda page: page.stem
)
def test_a_page_works_from_top_to_bottom(page):
    if not FULL and page.parent.name in SAMPLED_FOLDERS and zlib.crc32(page.name.encode()) % 3:
        pytest.skip("only in the full run")
    env = pose_as_checkout()
    for block in blocks_of(page):
        if block.file:
            Path(block.file).write_text(block.text)
        elif block.is_runnable():
            check_transcript(block.text, env) if block.language == "text" else check_script(block, env)


def test_no_step_of_a_tutorial_is_left_out_of_these_tests():
    pages = [ROOT / "README.md", *sorted((DOCS / "tutorials").glob("*.md"))]
    steps = [block for page in pages for block in blocks_of(page) if not block.file and block.language != "c"]
    left_out = [block.text.split()[0] for block in steps if not block.is_runnable() and ONLY_IN_FULL not in block.text]
    assert left_out == ["jobs/quickstart.sh"]


def test_every_file_to_save_is_used_further_down_its_page():
    saved = []
    for page in PAGES:
        blocks = blocks_of(page)
        for at, block in enumerate(blocks):
            users = [later.text for later in blocks[at + 1 :] if later.file or later.is_runnable()]
            assert not block.file or any(block.file in text for text in users), f"{page.name}: {block.file}"
            saved.append((page.name, block.file))
    assert ("README.md", "wildfire.c") in saved
    assert ("porting-models.md", "news.c") in saved


def test_every_spec_that_is_shown_can_be_planned():
    for name in ["sim.py", "boarding_school.csv"]:
        Path(name).symlink_to(ROOT / "jobs/examples/boarding_school.csv")
    Path("contacts.csv").write_text("from,to\n1,2\n2,4\n")
    specs = shown_in("toml")
    for text in specs:
        Path("spec.toml").write_text(text)
        drove("plan spec.toml")
    assert len(specs) > 5


def test_all_c_that_is_shown_is_a_model_that_runs_or_is_quoted_from_one():
    examples = [path.read_text() for path in files_in("kernels/models", "kernels/templates", "jobs/examples/models")]
    blocks = shown_in("c")
    for text in blocks:
        if '#include "drove/' in text:
            Path("shown.c").write_text(text)
            drove("run shown.c --steps 5 --out out.h5 --overwrite")
        else:
            assert any(all(part in example for part in text.split("\n\n")) for example in examples), text
    assert len(blocks) > 5
    assert any('#include "drove/sequential.h"' in text for text in blocks)


def test_every_benchmark_that_is_shown_is_there_and_starts():
    programs = {match[0] for text in shown_in("sh") if (match := TAKES_MINUTES.match(text))}
    for program in programs:
        if program.endswith(".py"):
            assert "usage" in execute([sys.executable, "-B", str(ROOT / program), "--help"]).stdout
        else:
            assert os.access(BUILD / Path(program).name, os.X_OK)
    assert len(programs) > 5


def test_every_message_under_troubleshooting_is_in_the_source():
    """A row starts with a message, whose fixed parts must come in order on one line, once C's strings are joined."""
    paths = [
        ROOT / "CMakeLists.txt",
        *(path for path in files_in(*SOURCE_FOLDERS) if path.suffix in [".c", ".h", ".cpp"]),
    ]
    source = re.sub(r'"\s*\n\s*"', "", "\n".join(path.read_text() for path in paths))
    lines = [line for line in source.splitlines() if '"' in line]
    messages = re.findall(r"^\| `(.+?)` \|", (DOCS / "troubleshooting.md").read_text(), re.MULTILINE)
    patterns = {message: re.compile(".+".join(map(re.escape, message.split("…")))) for message in messages}
    assert [message for message, pattern in patterns.items() if not any(map(pattern.search, lines))] == []
    assert len(messages) > 50


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_and_paths_lead_somewhere():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", prose_of(page)):
            if path.startswith("https://"):
                continue
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
        paths = re.findall(rf"`((?:{'|'.join(FOLDERS)})/[\w./-]+)`", page.read_text())
        broken += [f"{page.name}: {path}" for path in paths if not (ROOT / path).exists()]
    assert broken == []


def test_every_page_that_a_file_of_the_project_names_is_there():
    paths = [ROOT / "CMakeLists.txt", *PAGES, *files_in(*FOLDERS, ".ci")]
    named = {
        (str(path.relative_to(ROOT)), page)
        for path in paths
        if "__pycache__" not in path.parts
        for page in re.findall(r"(?<![\w/])docs/[\w/-]+\.\w+", path.read_text(errors="replace"))
    }
    assert sorted((file, page) for file, page in named if not (ROOT / page).exists()) == []
    assert ("CMakeLists.txt", "docs/how-to/installing.md") in named


def test_the_index_lists_every_page():
    index = DOCS / "index.md"
    listed = {(DOCS / path).resolve() for path in re.findall(r"\]\(([^)#]+)\)", index.read_text().split("## Index")[0])}
    assert listed == set(PAGES) - {index}
