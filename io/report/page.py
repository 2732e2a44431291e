"""A report as one HTML file. All text is escaped here, and the page's own policy forbids it any network."""

import base64
import hashlib
import html
import re
from importlib import resources

from . import words
from .chart import Animation, Chart
from .report import Report, Section, Table

OPENING = "<!DOCTYPE html>\n<!-- A report of drove plot -->\n"


def _text(text: str) -> str:
    return html.escape(words.printable(text, keep="\n\t"))


def _tag(name: str, text: str, attributes: str = "") -> str:
    return f"<{name}{attributes}>{_text(text)}</{name}>"


def _image(content: bytes, sort: str, title: str, attributes: str = "") -> str:
    return f'<img alt="{_text(title)}"{attributes} src="data:image/{sort};base64,{base64.b64encode(content).decode()}">'


def _picture(name: str, picture: Chart | Animation, said: set[str]) -> str:
    """A caption leaves out what those before it in the section have said."""
    sentences = [one for one in re.split(r"(?<=\.) ", picture.caption) if one and one not in said]
    said.update(sentences)
    caption = _tag("figcaption", " ".join(sentences)) if sentences else ""
    if isinstance(picture, Chart):
        image = _image(picture.render("svg"), "svg+xml", picture.title)
        return f'<figure id="{name}" class="{"wide" * picture.is_wide}"><div>{image}</div>{caption}</figure>'
    frames = [_image(png, "png", picture.title, " hidden" * bool(at)) for at, png in enumerate(picture.as_pngs())]
    slider = f'<input type="range" aria-label="Frame" min="0" max="{len(frames) - 1}" value="0">'
    controls = f'<p class="controls"><button>Play</button>{slider}</p>'
    body = f"<div>{''.join(frames)}</div>{controls}{caption}"
    return f'<figure id="{name}" data-frame-ms="{picture.frame_ms()}">{body}</figure>'


def _table(table: Table) -> str:
    rows = [[_tag("th", heading) for heading in table.headings]]
    rows += [[_tag("td", cell, ' class="prose"' * (len(cell) > 30)) for cell in row] for row in table.rows]
    body = "\n".join(f"<tr>{''.join(row)}</tr>" for row in rows)
    opening = "<details>" if table.is_folded else "<details open>"
    return f"{opening}{_tag('summary', table.title)}<div><table>{body}</table></div></details>"


def _section(section: Section, place: int, names: dict[int, str]) -> list[str]:
    parts = [f'<section id="section-{place}">', _tag("h2", section.title)]
    if section.findings:
        parts += ["<ul>", *(_tag("li", finding) for finding in section.findings), "</ul>"]
    if section.pictures:
        said: set[str] = set()
        narrow = sum(isinstance(one, Animation) or not one.is_wide for one in section.pictures)
        parts.append(f'<div class="figures{" by-three" * (narrow in (3, 5, 6))}">')
        parts += [*(_picture(names[id(one)], one, said) for one in section.pictures), "</div>"]
    parts += map(_table, section.tables)
    parts += [f"<details>{_tag('summary', t)}{_tag('pre', text)}</details>" for t, text in section.listings.items()]
    parts += [_tag("p", remark, ' class="remark"') for remark in section.remarks]
    return [*parts, "</section>"]


def render(report: Report) -> bytes:
    style, script = (resources.files("report").joinpath(name).read_text("utf-8") for name in ("page.css", "player.js"))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    pictures = report.pictures()
    names = {id(picture): name for name, picture in pictures.items()}
    sections = [section for section in report.sections if not section.is_empty()]
    parts = [
        '<html lang="en"><head><meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<link rel="icon" href="data:,">{_tag("title", report.title)}<style>{style}</style></head><body><header>',
        _tag("h1", report.title),
        _tag("p", report.subtitle),
        "<nav>",
        *(_tag("a", one.title, f' href="#section-{at}"') for at, one in enumerate(sections) if len(sections) > 2),
        "</nav></header>",
        *(_tag("p", warning, ' class="warning"') for warning in report.warnings),
        *(part for at, section in enumerate(sections) for part in _section(section, at, names)),
    ]
    if any(isinstance(picture, Animation) for picture in pictures.values()):
        parts.append(f"<script>{script}</script>")
    return (OPENING + "\n".join(parts) + "\n</body></html>\n").encode()
