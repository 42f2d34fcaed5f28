"""The choices that change how a page looks and never what it computes."""

import base64
import difflib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib.resources import files
from os import PathLike
from pathlib import Path

from medrl.errors import InputError

LANGUAGES = ("en", "fr")
BUILT_IN = Path(str(files("medrl.templates")))
_TEMPLATE_SUFFIXES = {".html", ".css", ".js", ".po", ".txt"}
_OWN_FOLDERS = ("extra/", "translations/")
_IMAGE_TYPES = {".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".svg": "image/svg+xml"}
_MAX_LOGO_BYTES = 2_000_000


@dataclass(frozen=True)
class Presentation:
    """How pages are worded and branded.

    Attributes
    ----------
    language : "en" or "fr", for text, numbers and dates.
    templates : a folder whose files replace the built-in templates of the same relative name.
    logo : a PNG, JPEG or SVG file, shown at the head of each document.
    institution : a name, shown beside the logo.
    """

    language: str = "en"
    templates: str | PathLike[str] | None = None
    logo: str | PathLike[str] | None = None
    institution: str | None = None

    def __post_init__(self) -> None:
        if self.language not in LANGUAGES:
            raise InputError(f"There are no pages in {self.language!r}. Choose {' or '.join(LANGUAGES)}.")


def template_files(folder: Path) -> Iterator[tuple[str, Path]]:
    """Each template, stylesheet, script and catalogue under `folder`, with its template name."""
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix()
        if path.suffix in _TEMPLATE_SUFFIXES and path.is_file() and "/." not in f"/{name}":
            yield name, path


def read_overrides(folder: Path) -> Mapping[str, str]:
    """The user's templates by name. One that would have no effect is refused: its name is a slip."""
    built_in = dict(template_files(BUILT_IN))
    overrides = {}
    for name, path in template_files(folder):
        if name not in built_in and not name.startswith(_OWN_FOLDERS):
            namesakes = [other for other in built_in if Path(other).name == path.name]
            nearest = difflib.get_close_matches(name, namesakes or built_in, n=1, cutoff=0)[0]
            raise InputError(
                f"{path} replaces no built-in template; the nearest name is {nearest}. "
                f"Rename it, or move it to {folder / 'extra'} if it is a partial of your own."
            )
        try:
            overrides[name] = path.read_text(encoding="utf-8-sig")
        except (OSError, UnicodeDecodeError) as error:
            raise InputError(f"The template {path} cannot be read as UTF-8 text: {error}.") from error
    if not overrides:
        raise InputError(
            f"There are no templates in {folder}. Give a folder that holds edited copies of files "
            f"from {BUILT_IN}, under the same names, such as shared/masthead.html."
        )
    return overrides


def read_logo(path: Path) -> str:
    """The logo as a data URL."""
    media_type = _IMAGE_TYPES.get(path.suffix.lower())
    if media_type is None:
        raise InputError(f"The logo {path} must be a PNG, JPEG or SVG file.")
    try:
        with path.open("rb") as file:
            content = file.read(_MAX_LOGO_BYTES + 1)
    except OSError as error:
        raise InputError(f"The logo {path} cannot be read: {error.strerror}.") from error
    if len(content) > _MAX_LOGO_BYTES:
        raise InputError(f"The logo {path} is over 2 MB, and every page would carry it. Use a smaller image.")
    return data_url(content, media_type)


def data_url(content: bytes, media_type: str) -> str:
    """A URL that holds `content` itself, so that a page needs no other file."""
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
