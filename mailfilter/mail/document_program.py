"""What `file_texts` runs: documents on standard input, and a line of JSON for each piece of their text.

Each library is loaded only for its own format.
"""

import json
import pickle
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from itertools import islice

MAX_PAGES = 5

_OFFICE_TEXT = re.compile(r"word/(?:document|header|footer)\d*\.xml|content\.xml")
_EVENT_FIELDS = ("SUMMARY", "LOCATION", "URL", "DESCRIPTION", "COMMENT")


def pdf(data: bytes) -> Iterator[str]:
    import pypdf

    for page in islice(pypdf.PdfReader(BytesIO(data)).pages, MAX_PAGES):
        with suppress(Exception):  # one broken page must not cost the others
            yield page.extract_text()


def office(data: bytes) -> Iterator[str]:
    """Word and OpenDocument both keep their text in elements called `p`."""
    from xml.etree.ElementTree import iterparse
    from zipfile import ZipFile

    archive = ZipFile(BytesIO(data))
    for name in sorted(filter(_OFFICE_TEXT.fullmatch, archive.namelist())):
        for _, element in iterparse(archive.open(name)):
            match element.tag.rpartition("}")[2]:
                case "br" | "cr" | "tab" | "s" | "line-break":
                    element.text = " "
                case "instrText" | "delText" | "posOffset" | "align" | "binary-data":
                    element.text = ""
                case "p" | "h":
                    yield "".join(element.itertext())
                    element.clear()


def rtf(data: bytes) -> Iterator[str]:
    from mailfilter.mail.container_program import rtf_text

    yield rtf_text(data)


def calendar(data: bytes) -> Iterator[str]:
    from icalendar import Calendar

    for one in Calendar.from_ical(b"\n".join(data.splitlines()), multiple=True):
        for event in one.walk():
            yield from (str(event[name]) for name in _EVENT_FIELDS if name in event)


def main() -> None:
    readers = {"pdf": pdf, "office": office, "rtf": rtf, "calendar": calendar}
    for number, kind, data in pickle.load(sys.stdin.buffer):
        left = int(sys.argv[1])
        with suppress(Exception):  # nor one broken file
            for text in filter(None, map(str.strip, readers[kind](data))):
                print(json.dumps([number, text[:left]]), flush=True)
                if (left := left - len(text)) <= 0:
                    break


if __name__ == "__main__":
    main()
