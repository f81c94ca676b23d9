"""Takes a picture from the clipboard or from a drop, as the bytes of a file."""

from PyQt5.QtCore import QBuffer, QMimeData
from PyQt5.QtGui import QImage

from tetris_lab.formats.detect import is_picture
from tetris_lab.formats.fumen_text import is_fumen
from tetris_ui.context.inputs import Source

_FILE_TYPES = ("image/png", "image/jpeg")
_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp")


def picture_in(data: QMimeData | None, origin: str) -> Source | None:
    """Return the picture, or the copied file of one, unless there is text that says more."""
    if data is None:
        return None
    for url in data.urls():
        if url.isLocalFile() and url.path().lower().endswith(_SUFFIXES):
            return Source(url.toLocalFile())
    # A spreadsheet adds a picture to its text, and a browser adds an address to its picture.
    text = data.text().strip()
    if text and (is_fumen(text) or not text.startswith(("http", "data:", "blob:"))):
        return None
    for kind in filter(data.hasFormat, _FILE_TYPES):
        if is_picture(file := data.data(kind).data()):
            return Source(origin, file)  # not decoded here, which could take long
    image = data.imageData()
    return (
        Source(origin, _bitmap_of(image, origin))
        if isinstance(image, QImage) and not image.isNull()
        else None
    )


def _bitmap_of(image: QImage, origin: str) -> bytes:
    """The image as a BMP file, which takes no time to compress."""
    from tetris_lab.screenshot.picture import check_picture_size  # Pillow would slow the window's start

    check_picture_size(image.width(), image.height(), origin)
    buffer = QBuffer()
    image.save(buffer, "BMP")
    return buffer.data().data()
