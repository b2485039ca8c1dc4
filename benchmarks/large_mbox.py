"""Peak memory of `import_mail` and `export_mail` on an mbox of 200 MB, and on one of 2 GB."""

import base64
import random
from datetime import UTC, datetime
from pathlib import Path

from mailfilter.mail.mailboxes import mbox_entry

from .harness.measuring import peak_megabytes
from .harness.sites import new_user, scratch_folder
from .harness.tables import print_table

SIZES_MB = (200, 2000)
ATTACHMENT_BYTES = 200_000
MESSAGE = (
    b"From: sender@example.com\nSubject: Report %d\nContent-Type: multipart/mixed; boundary=part\n\n"
    b"--part\n\nThe report is attached.\n--part\nContent-Type: application/octet-stream; name=report.bin\n"
    b"Content-Transfer-Encoding: base64\n\n%b--part--\n"
)


def write_mbox(path: Path, megabytes: int) -> int:
    attachment = base64.encodebytes(random.Random(0).randbytes(ATTACHMENT_BYTES))
    count = 0
    with path.open("wb") as mbox:
        while mbox.tell() < megabytes * 1e6:
            mbox.write(mbox_entry(MESSAGE % (count, attachment), datetime.now(UTC)))
            count += 1
    return count


def measure(megabytes: int) -> list[str]:
    with scratch_folder() as scratch:
        user, mbox = new_user(scratch), scratch / "large.mbox"
        count = write_mbox(mbox, megabytes)
        size = mbox.stat().st_size
        importing = peak_megabytes(user.site.spawn("import_mail", user.name, mbox))
        mbox.unlink()
        exporting = peak_megabytes(user.site.spawn("export_mail", user.name, mbox))
        if mbox.stat().st_size != size:
            raise RuntimeError("The export does not hold all that was imported.")
    return [f"{megabytes:,} MB", f"{count:,}", f"{importing:.0f} MB", f"{exporting:.0f} MB"]


if __name__ == "__main__":
    print_table("Peak memory", ["mbox", "Messages", "`import_mail`", "`export_mail`"], map(measure, SIZES_MB))
