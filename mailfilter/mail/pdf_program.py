"""What `pdf_text` runs: a PDF on standard input, the text of its first pages on standard output."""

import sys
from contextlib import suppress
from io import BytesIO
from itertools import islice

MAX_PAGES = 5
MAX_CHARACTERS_A_PAGE = 10_000


def main() -> None:
    import pypdf

    for page in islice(pypdf.PdfReader(BytesIO(sys.stdin.buffer.read())).pages, MAX_PAGES):
        with suppress(Exception):  # one broken page must not cost the others
            text = page.extract_text()[:MAX_CHARACTERS_A_PAGE]
            sys.stdout.buffer.write(f"{text}\n".encode(errors="ignore"))
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
