"""Which runs are not ok, where in the design they lie, and what their notes say."""

import re

from . import sweeps, words
from .estimates import share_not_ok, survey
from .report import Section, Table
from .results import NOT_OK, PENDING, STATUSES, Results
from .sweeps import Part

MAX_NOTE_ROWS = 30


def _notes(results: Results, section: Section) -> None:
    """Notes that differ only in their numbers share a row."""
    file = results.file
    made = file.whole("execution/note_count")
    kept = min(made, file.shape("execution/note_run")[0])
    standing: dict[int, tuple[int, str]] = {}
    for row in range(kept):
        run, status = file.whole("execution/note_run", row), file.whole("execution/note_status", row)
        if status != PENDING and file.whole("status", *divmod(run, results.replicates)) == status:
            standing[run] = (status, file.text("execution/note_text", row))
    groups: dict[tuple[int, str], list[int]] = {}
    for run, (status, text) in sorted(standing.items()):
        groups.setdefault((status, re.sub(r"-?\d[\d.]*(e[-+]?\d+)?", "0", text)), []).append(run)
    rows = []
    for runs in sorted(groups.values(), key=len, reverse=True)[:MAX_NOTE_ROWS]:
        status, text = standing[runs[0]]
        config, replicate = divmod(runs[0], results.replicates)
        where = ", ".join(
            filter(None, [f"config {config}, replicate {replicate}", results.describe(config, results.factors)])
        )
        rows.append([STATUSES[status], f"{len(runs):,}", text, where])
    if rows:
        section.tables.append(Table("Notes", ["status", "runs like it", "note", "first seen at"], rows))
    if made > kept:
        section.remarks.append(f"The file keeps the first {kept:,} of {made:,} notes.")
    if len(groups) > len(rows) or len(standing) > len(rows):
        section.remarks.append("'drove export --table notes' lists each note that the file keeps.")


def tally(results: Results) -> str:
    """Empty if all is well."""
    return words.listing([f"{results.statuses[at]:,} {STATUSES[at]}" for at in NOT_OK if results.statuses[at]])


def section(results: Results, parts: list[Part]) -> Section:
    counts = tally(results)
    found = Section("Failures" if counts else "Notes", [f"Not ok: {counts}."] * bool(counts))
    for part in parts if counts else []:
        shares = survey(results, part.spans, share_not_ok(results))
        if not shares.is_flat:
            for figure in sweeps.figures_of(part, shares, in_full=False):
                figure.name = "failures"
                figure.notes[:0] = [part.title] * bool(part.title)
                found.pictures.append(figure)
    _notes(results, found)
    return found
