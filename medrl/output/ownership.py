"""Which files of a folder medrl may replace or delete: those it wrote, unedited, that are not inputs."""

import hashlib
import os
import stat
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path, PurePosixPath

from medrl.errors import OutputError
from medrl.output.ledger import PREFIX, SUFFIX, Entry, read_entries
from medrl.output.names import folded

StrPath = str | os.PathLike[str]


class Ownership:
    """Compares the files in `folder` with its ledgers, for a run of `command` that reads `inputs`."""

    def __init__(self, folder: Path, command: str, inputs: Iterable[StrPath]) -> None:
        self._folder = folder
        self._command = command
        self._inputs = [Path(path).stat() for path in inputs if Path(path).exists()]
        self._digests: dict[str, tuple[tuple[int, ...], str]] = {}

    def path(self, name: str) -> Path:
        """Where the output called `name` goes."""
        relative = PurePosixPath(name)
        if relative.is_absolute() or ".." in relative.parts or not relative.parts:
            raise OutputError(f"{name!r} does not name a file inside {self._folder}.")
        try:
            os.fsencode(name)
        except UnicodeEncodeError as error:
            raise OutputError(
                f"File names in this locale's encoding, {error.encoding}, cannot spell {name!r}. "
                "Set the environment variable PYTHONUTF8=1, and run again."
            ) from error
        return self._folder / name

    def check(self, name: str) -> None:
        """Refuse unless `name` is free or can be replaced with nothing lost."""
        path = self.path(name)
        try:
            path.lstat()
        except FileNotFoundError:
            return
        if self.is_input(name):
            raise OutputError(f"{path} is an input of this run. Choose another place for the output.")
        if path.is_dir():
            raise OutputError(f"{path} is a folder, where a file must go. Choose another name.")
        recorded = self._recorded.get(folded(name), [])
        commands = {entry.command for entry in recorded if self.holds(entry, name)}
        if not commands:
            reason = (
                "has been edited since medrl wrote it" if recorded else "exists and medrl did not write it"
            )
            raise OutputError(f"{path} {reason}. Move or delete it, or choose another place for the output.")
        if self._command and not commands & {"", self._command}:
            raise OutputError(
                f"{path} belongs to the output of `medrl {min(commands)}`. "
                f"Choose another folder for `medrl {self._command}`."
            )

    def holds(self, entry: Entry, name: str) -> bool:
        """Whether `name` is an ordinary file with exactly the content that `entry` records."""
        path = self.path(name)
        try:
            status = path.lstat()
        except FileNotFoundError:
            return False
        if not stat.S_ISREG(status.st_mode):
            return False
        # A file is checked before long work and again after it, and may be gigabytes long.
        version = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        if name not in self._digests or self._digests[name][0] != version:
            with path.open("rb") as file:
                self._digests[name] = version, hashlib.file_digest(file, "sha256").hexdigest()
        return self._digests[name][1] == entry.sha256

    def is_input(self, name: str) -> bool:
        """Whether the run reads this file, under whatever name or link."""
        path = self.path(name)
        return path.exists() and any(os.path.samestat(path.stat(), source) for source in self._inputs)

    def add(self, entry: Entry) -> None:
        """Take note of a file that this run is writing."""
        self._recorded[folded(entry.name)].append(entry)

    @cached_property
    def _recorded(self) -> dict[str, list[Entry]]:
        recorded = defaultdict(list)
        for ledger in self._folder.glob(f"{PREFIX}*{SUFFIX}"):
            # In a shared folder another user's ledger may be private; their files then count as foreign.
            if os.access(ledger, os.R_OK):
                for entry in read_entries(ledger):
                    recorded[folded(entry.name)].append(entry)
        return recorded
