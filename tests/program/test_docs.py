"""The manual's commands, recipes and specs work as they are written, and its links lead somewhere."""

import os
import re
import sys
from pathlib import Path

import pytest
from harness import BUILD, DROVE, ROOT, drove, execute

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)

# Blocks with these commands set a machine up or need Slurm, and test_installing.py and test_slurm.py try those.
SETS_UP = re.compile(r"\b(quickstart\.sh|run\.sh|cmake|cpack|apt|micromamba|module|spack|pip|sbatch)\b|a made-up node")
TAKES_MINUTES = re.compile(r"^(benchmarks/\w+\.py|build/time_\w+)")
INTERPRETERS = {"sh": ["bash", "-euo", "pipefail", "-c"], "python": [sys.executable, "-c"], "r": ["Rscript", "-e"]}


def blocks_of(page, *languages):
    return [(language, text) for language, text in BLOCK.findall(page.read_text()) if language in languages]


def runnable_blocks_of(page):
    found = blocks_of(page, "text", *INTERPRETERS)
    found = [(language, text) for language, text in found if language != "text" or text.startswith("$ ")]
    return [(language, text) for language, text in found if not SETS_UP.search(text) and not TAKES_MINUTES.match(text)]


def pose_as_checkout():
    """Returns the environment of a user who has put `drove` on the PATH."""
    Path("jobs").symlink_to(ROOT / "jobs")
    Path("build").mkdir()
    Path("build/drove").symlink_to(DROVE)
    Path("build/python3").symlink_to(sys.executable)
    return {"PATH": f"{Path('build').resolve()}:{os.environ['PATH']}", "OMPI_MCA_rmaps_base_oversubscribe": "1"}


def check_transcript(text, env):
    """Each line that is shown must come out, in order."""
    for part in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
        line, *shown = part.splitlines()
        printed = iter(execute([*INTERPRETERS["sh"], line], env=env).stdout.splitlines())
        for expected in shown:
            assert expected.strip() in ["", "..."] or expected in printed, f"{line} does not print: {expected}"


@pytest.mark.parametrize("page", [page for page in PAGES if runnable_blocks_of(page)], ids=lambda page: page.stem)
def test_a_page_works_from_top_to_bottom(page):
    env = pose_as_checkout()
    for language, text in runnable_blocks_of(page):
        if language == "text":
            check_transcript(text, env)
            continue
        printed = execute([*INTERPRETERS[language], text], env=env).stdout
        assert "FAILED" not in printed
        for expected in re.findall(r"^ *print\(.*\)  # (.*)", text, re.MULTILINE):
            assert expected in printed


def test_every_spec_that_is_shown_can_be_planned():
    for name in ["sim.py", "boarding_school.csv"]:
        Path(name).symlink_to(ROOT / "jobs/examples/boarding_school.csv")
    Path("contacts.csv").write_text("from,to\n1,2\n2,4\n")
    specs = [text for page in PAGES for _, text in blocks_of(page, "toml")]
    for text in specs:
        Path("spec.toml").write_text(text)
        drove("plan spec.toml")
    assert len(specs) > 5


def test_every_benchmark_that_is_shown_is_there_and_starts():
    programs = {match[0] for page in PAGES for _, text in blocks_of(page, "sh") if (match := TAKES_MINUTES.match(text))}
    for program in programs:
        if program.endswith(".py"):
            assert "usage" in execute([sys.executable, "-B", str(ROOT / program), "--help"]).stdout
        else:
            assert os.access(BUILD / Path(program).name, os.X_OK)
    assert len(programs) > 5


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_and_paths_lead_somewhere_and_the_readme_lists_every_page():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", BLOCK.sub("", page.read_text())):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            assert not anchor or anchor in anchors_of(target), f"{page.name}: {path}#{anchor}"
        for path in re.findall(r"`((?:src|io|mpi|kernels|jobs|tests|benchmarks)/[\w./-]+)`", page.read_text()):
            assert (ROOT / path).exists(), f"{page.name}: {path}"
        assert page == PAGES[0] or f"({page.relative_to(ROOT)})" in PAGES[0].read_text()
