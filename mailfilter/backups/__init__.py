"""A whole site in one archive, which any supported database can take back."""

from .archive import BadArchive
from .restoring import SiteInUse, restore
from .saving import back_up

__all__ = ["BadArchive", "SiteInUse", "back_up", "restore"]
