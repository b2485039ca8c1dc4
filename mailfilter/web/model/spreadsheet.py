"""CSV as Excel wants it, in which text stays text."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Sequence

from django.http import HttpResponse
from django.utils.http import content_disposition_header

# What would be run as a formula, or rewritten as a number, a date or a truth value.
_NOT_LEFT_ALONE = re.compile(r"\s*[=+\-@]|[\t\r\n]|(?:[$¥(]?\d[\d.,:/%e+\-) ]*|true|false)$", re.IGNORECASE)


def as_text(cell: str) -> str:
    # Japanese Excel takes full-width signs for their ASCII twins.
    return "'" + cell if _NOT_LEFT_ALONE.match(unicodedata.normalize("NFKC", cell)) else cell


def csv_download(name: str, rows: Iterable[Sequence[str | float]]) -> HttpResponse:
    response = HttpResponse(content_type="text/csv; charset=utf-8")
    response["Content-Disposition"] = content_disposition_header(True, name) or ""
    # Without the mark, Excel reads the file in the system's own encoding.
    response.write("\ufeff")
    csv.writer(response, quoting=csv.QUOTE_NONNUMERIC).writerows(
        [as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return response
