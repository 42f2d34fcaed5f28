"""From the bytes of a text file, in any encoding, to UTF-8 that can be read from any place."""

import codecs
import io
from collections.abc import Callable, Iterator
from functools import partial
from typing import BinaryIO

from medrl.cohort.text import quoted
from medrl.errors import InputError

Opener = Callable[[], BinaryIO]
"""Opens the same bytes anew at each call, so that a large file is never held whole."""

# A few accents cannot tell one legacy code page from another, so only the Western one is considered.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_CHUNK_BYTES = 1 << 18


def chunks(opener: Opener, start: int = 0) -> Iterator[bytes]:
    """The bytes from `start` on, in pieces that end with a line where they can."""
    with opener() as file:
        file.seek(start)
        while chunk := file.read(_CHUNK_BYTES):
            yield chunk + file.readline(_CHUNK_BYTES)


def as_utf8(opener: Opener, name: str, encoding: str | None) -> tuple[Opener, str]:
    """The file's text in UTF-8, and the encoding that it was in."""
    if encoding is None:
        telling = next((chunk for chunk in chunks(opener) if not chunk.isascii() or b"\0" in chunk), None)
        if telling is None:
            return opener, "utf-8"
        encoding = _detect(telling, name)
    encoding = _known(encoding)
    is_utf8, converted = encoding in ("utf-8", "utf-8-sig"), io.BytesIO()
    try:
        for text in codecs.iterdecode(chunks(opener), encoding):
            if "\0" in text:
                raise InputError(
                    f"{name} is not text in {encoding}. Give its --encoding, or export it as CSV."
                )
            if not is_utf8:
                converted.write(text.encode())
    except UnicodeError as error:
        raise InputError(
            f"{name} is not in {encoding}. Give its encoding, as in --encoding cp1252."
        ) from error
    return opener if is_utf8 else partial(io.BytesIO, converted.getvalue()), encoding


def _detect(sample: bytes, name: str) -> str:
    import chardet

    encoding = chardet.detect(sample, max_bytes=len(sample) + 1, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise InputError(
            f"{name} is not a text file, a workbook or a statistics file. Export the data as CSV."
        )
    return encoding


def _known(encoding: str) -> str:
    try:
        "a".encode(encoding)
    except (LookupError, ValueError) as error:
        raise InputError(f"There is no encoding {quoted(encoding)}. Try utf-8, cp1252 or utf-16.") from error
    return codecs.lookup(encoding).name
