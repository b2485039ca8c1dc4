"""What `pdf_text` runs: a PDF on standard input, the text of its first pages on standard output."""

import sys
from contextlib import suppress
from io import BytesIO
from itertools import islice

MAX_PAGES = 5
MAX_CHARACTERS_A_PAGE = 10_000
MAX_PROCESSOR_SECONDS = 3
MAX_MEMORY_BYTES = 512 * 1024 * 1024


def main() -> None:
    with suppress(ImportError, ValueError, OSError):  # not every system has these limits
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (MAX_PROCESSOR_SECONDS, MAX_PROCESSOR_SECONDS))
        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    import pypdf

    for page in islice(pypdf.PdfReader(BytesIO(sys.stdin.buffer.read())).pages, MAX_PAGES):
        with suppress(Exception):  # one broken page must not cost the others
            text = page.extract_text()[:MAX_CHARACTERS_A_PAGE]
            sys.stdout.buffer.write(f"{text}\n".encode(errors="ignore"))
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
