"""Tables as CSV."""

import csv
import io
from collections.abc import Iterable, Sequence


def csv_text(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """CSV in which text that a spreadsheet would run as a formula starts with an apostrophe."""

    def cell(value: object) -> object:
        formula = isinstance(value, str) and (
            value.lstrip()[:1] in tuple("=+-@") or value[:1] in ("\t", "\r")
        )
        return f"'{value}" if formula else value

    text = io.StringIO()
    csv.writer(text).writerows([cell(value) for value in row] for row in (header, *rows))
    return text.getvalue()
