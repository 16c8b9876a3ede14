"""Tables for notebooks. Every cell is escaped here, since labels are users' text."""

from collections.abc import Iterable
from html import escape


def table(caption: str, header: Iterable[object], rows: Iterable[Iterable[object]]) -> str:
    """Write a table."""

    def line(tag: str, cells: Iterable[object]) -> str:
        return (
            "<tr>"
            + "".join(f'<{tag} style="text-align:left">{escape(str(cell))}</{tag}>' for cell in cells)
            + "</tr>"
        )

    body = "".join(line("td", row) for row in rows)
    # The class keeps MathJax from typesetting labels that hold dollar signs.
    return (
        f'<table class="tex2jax_ignore mathjax_ignore"><caption>{escape(caption)}</caption>'
        f"<thead>{line('th', header)}</thead><tbody>{body}</tbody></table>"
    )
