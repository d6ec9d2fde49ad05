"""The HTML page. It loads nothing and runs no script."""

import base64
import html
from collections.abc import Sequence
from urllib.parse import quote

from billfish.report.content import Picture, Section, Table, columns_of, printable

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2430; background: white; margin: 0 }
main, nav div { max-width: 1200px; margin: auto; padding: 0 16px }
nav { position: sticky; top: 0; background: #f2f5f8; border-bottom: 1px solid #d5dbe2 }
nav div { overflow-x: auto; white-space: nowrap }
nav a { display: inline-block; padding: 8px 18px 8px 0; text-decoration: none }
a { color: #0b5ca8 }
h1, p { overflow-wrap: anywhere }
h2 { margin-top: 40px; border-bottom: 1px solid #d5dbe2; scroll-margin-top: 48px }
p { max-width: 900px }
img { display: block; max-width: 100%; margin: 12px 0 }
.table { overflow-x: auto; margin: 16px 0 }
table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums }
caption { text-align: left; font-weight: 600; padding-bottom: 4px; white-space: nowrap }
th, td { padding: 3px 12px; text-align: right; white-space: nowrap }
th { background: #f2f5f8 }
tr.first td { border-top: 1px solid #d5dbe2 }
tbody tr:hover { background: #fafbe8 }
.label { text-align: left }
.files { font-size: 13px; color: #566070 }
"""


def page_bytes(title: str, sections: Sequence[Section], stem: str) -> bytes:
    """The files beside the page are named STEM-NAME.png and STEM-NAME.csv."""
    links = (f'<a href="#s{n}">{_text(each.title)}</a>' for n, each in enumerate(sections))
    lines = [
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{_text(title)}</title>\n<style>{_STYLE}</style>\n</head>\n<body>",
        f"<nav><div>{''.join(links)}</div></nav>\n<main>\n<h1>{_text(title)}</h1>",
    ]
    for number, section in enumerate(sections):
        lines.append(f'<h2 id="s{number}">{_text(section.title)}</h2>')
        lines += map(_block, section.blocks)
        if names := [f"{stem}-{name}.csv" for name in section.numbers]:
            links = (
                f'<a href="{quote(name, errors="surrogateescape")}">{_text(name)}</a>'
                for name in names
            )
            lines.append(f'<p class="files">Numbers: {", ".join(links)}</p>')
    return "\n".join([*lines, "</main>\n</body>\n</html>\n"]).encode()


def _text(value: object) -> str:
    return html.escape(printable(str(value)))


def _block(block: str | Picture | Table) -> str:
    if isinstance(block, Picture):
        data = base64.b64encode(block.png).decode()
        return f'<img alt="{_text(block.description)}" src="data:image/png;base64,{data}">'
    return _table(block) if isinstance(block, Table) else f"<p>{_text(block)}</p>"


def _table(table: Table) -> str:
    def cells(kind: str, values: Sequence[object]) -> str:
        starts = [f'<{kind} class="label">'] * table.labels + [f"<{kind}>"] * len(values)
        return "".join(f"{starts[n]}{_text(value)}</{kind}>" for n, value in enumerate(values))

    names, body, above = columns_of(table.rows), [], None
    for row in table.rows:
        values = [row.get(name, "–") for name in names]
        # Rows that share their first cell form a group, which names it once.
        first, above = values[0] != above, values[0]
        start = '<tr class="first">' if first else "<tr>"
        body.append(f"{start}{cells('td', values if first else ['', *values[1:]])}</tr>\n")
    return (
        f'<div class="table"><table><caption>{_text(table.caption)}</caption>\n'
        f"<thead><tr>{cells('th', names)}</tr></thead>\n"
        f"<tbody>\n{''.join(body)}</tbody></table></div>"
    )
