"""File names for ids of any spelling."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

_MAX_BYTES = 100
# No unchanged id holds this, so an altered name cannot meet an unchanged one.
_MARK = "--"
_INNER_PUNCTUATION = "-. "
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|(com|lpt)[0-9¹²³]) *(\.|$)", re.IGNORECASE)


def file_stems(ids: Iterable[str], *, reserved: Iterable[str] = ()) -> list[str]:
    """One name per id, without extension, legal and distinct on Linux, macOS and Windows.

    An id is its own name where it can be. If it is unsafe or `reserved`, or differs from another only by
    case, its readable part is followed by `--` and a hash of the id. Repeats of an id add `--2`, `--3`, ...
    Apart from those numbers, no name depends on the order of the ids.
    """
    texts = list(ids)
    n_spellings = Counter(folded(text) for text in [*set(texts), *reserved])
    n_uses: Counter[str] = Counter()
    stems = []
    for text in texts:
        stem = text if _is_safe(text) and n_spellings[folded(text)] == 1 else _altered(text)
        key = folded(stem)
        n_uses[key] += 1
        stems.append(stem if n_uses[key] == 1 else f"{stem}{_MARK}{n_uses[key]}")
    return stems


def folded(name: str) -> str:
    """A key shared by the names that some file system takes for the same."""
    # Windows compares upper cases, which joins the dotless i to the dotted one; macOS folds cases.
    return unicodedata.normalize("NFD", unicodedata.normalize("NFD", name).upper().casefold())


def _is_safe(text: str) -> bool:
    return (
        text != ""
        and text == text.strip(_INNER_PUNCTUATION)
        and (text.isalnum() or all(_is_wordlike(each) or each in _INNER_PUNCTUATION for each in text))
        and len(text.encode()) <= _MAX_BYTES
        and _MARK not in text
        and unicodedata.is_normalized("NFC", text)
        and not _WINDOWS_DEVICE.match(text)
    )


def _is_wordlike(character: str) -> bool:
    """A letter, digit or combining mark of any script, or an underscore."""
    return character == "_" or unicodedata.category(character)[0] in "LNM"


def _altered(text: str) -> str:
    composed = unicodedata.normalize("NFC", text)
    words = "".join(character if _is_wordlike(character) else " " for character in composed).split()
    readable = "_".join(words).encode()[: _MAX_BYTES // 2].decode(errors="ignore") or "id"
    digest = hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()
    return f"{readable}{_MARK}{digest[:10]}"
