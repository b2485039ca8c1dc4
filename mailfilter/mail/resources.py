"""Decides what the images, style sheets and fonts named in one message's HTML may load."""

import base64
import re
from collections.abc import Iterable
from urllib.parse import unquote

from .limits import MEGABYTE
from .parsed import Attachment

# An image is embedded each time that it is named, so repeating one must not multiply it without end.
MAX_EMBEDDED_BYTES = 50 * MEGABYTE

_RASTER = re.compile(r"image/(?:png|x-png|p?jpe?g|gif|webp|avif|bmp)", re.I)
_REMOTE = re.compile(r"https?:|//", re.I)
_CSS_URL = re.compile(r"""url\(\s*+(?:"([^"]*)"|'([^']*)'|([^()]*+))\s*\)""", re.I)
_CSS_IMPORT = re.compile(r"""@import\s*(?:"[^"]*"|'[^']*'|url\([^()]*\))?[^;{}]*;?""", re.I)


class Resources:
    """`names_remote` tells whether anything seen so far lives on another server."""

    def __init__(self, inline_images: Iterable[Attachment], *, load_remote: bool) -> None:
        self._images = {
            image.content_id: image for image in inline_images if _RASTER.fullmatch(image.content_type)
        }
        self._load_remote = load_remote
        self._room = MAX_EMBEDDED_BYTES
        self.names_remote = False

    def source(self, url: str) -> str | None:
        """What to load in place of `url`, if anything."""
        url = url.strip()
        if url[:4].lower() == "cid:":
            return self._embedded(unquote(url[4:]))
        if url[:5].lower() == "data:":
            return url if _RASTER.match(url, 5) else None
        if not _REMOTE.match(url):
            return None
        self.names_remote = True
        if not self._load_remote:
            return None
        return f"https:{url}" if url.startswith("//") else url

    def css(self, css: str) -> str:
        """Rewrite the plain ways to load. The frame's policy stops those and the disguised ones alike."""
        if not self._load_remote:
            css, imports = _CSS_IMPORT.subn("", css)
            self.names_remote |= imports > 0
        return _CSS_URL.sub(self._css_url, css)

    def _css_url(self, found: re.Match[str]) -> str:
        source = self.source(found[1] or found[2] or found[3] or "")
        return 'url("{}")'.format(source.replace('"', "%22")) if source else "none"

    def _embedded(self, content_id: str) -> str | None:
        image = self._images.get(content_id)
        if image is None or len(image.content) > self._room:
            return None
        self._room -= len(image.content)
        return f"data:{image.content_type};base64,{base64.b64encode(image.content).decode()}"
