"""The filters that mailfilter is measured against, each driven as its own users drive it."""

import shutil


def installed(program: str, package: str = "") -> bool:
    """Says so when the program is missing, since its rows are then left out."""
    if shutil.which(program) is None:
        print(f"{program} is not installed (Debian: apt install {package or program}), so it is left out.")
        return False
    return True
