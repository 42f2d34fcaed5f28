"""An output folder that a run fills step by step.

A file is written under a scratch name, entered in the ledger, and only then renamed into place. A kill
at any moment therefore leaves the old version or the new one, and the ledger knows both.
"""

import hashlib
import os
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from medrl.output.ledger import PREFIX, SUFFIX, Entry, read_entries, write_entries
from medrl.output.ownership import Ownership, StrPath
from medrl.output.workspace import explained_failure, workspace

Content = bytes | Iterable[bytes]


@contextmanager
def open_folder(
    folder: StrPath, *, command: str, inputs: Iterable[StrPath] = (), writer: str | None = None
) -> Iterator["OutputFolder"]:
    """Hold `folder` for one run of `command`, which must not harm `inputs`.

    Two runs of the same `writer`, by default the command, exclude each other and share a ledger.
    """
    path = Path(folder)
    writer = writer or command
    with workspace(path, writer) as scratch:
        with explained_failure(path):
            ledger = path / f"{PREFIX}{writer}{SUFFIX}"
            output = OutputFolder(path, command, Ownership(path, command, inputs), ledger, scratch)
        try:
            yield output
        finally:
            # On a full disk the longer ledger stays, and is as true.
            with suppress(OSError):
                output.compact_ledger()


class OutputFolder:
    """Made by `open_folder`. Names are paths from the folder, with forward slashes."""

    def __init__(self, path: Path, command: str, ownership: Ownership, ledger: Path, scratch: Path) -> None:
        self.path = path
        self._command = command
        self._ownership = ownership
        self._ledger = ledger
        self._scratch = scratch
        self._scratch_files = (scratch / str(number) for number in count())
        self._versions: dict[str, list[Entry]] = {}
        for entry in read_entries(ledger):
            self._versions.setdefault(entry.name, []).append(entry)

    def check(self, names: Iterable[str]) -> None:
        """Refuse now if writing any of `names` would be refused later."""
        with explained_failure(self.path):
            for name in names:
                self._ownership.check(name)

    def recipes(self) -> dict[str, str]:
        """The files that are here as this writer left them, each with the recipe it was written with."""
        with explained_failure(self.path):
            return {name: entry.recipe for name in self._versions if (entry := self._intact(name))}

    def write(self, name: str, content: Content, *, recipe: str = "") -> None:
        """Write one file, whole or not at all."""
        entry, staged = self._stage(name, content, recipe)
        self.check([name])
        with explained_failure(self.path / name):
            self._record([entry])
            self._move(staged, self.path / name)
        self._versions[name] = [entry]

    def replace_all(self, files: Iterable[tuple[str, Content]]) -> list[str]:
        """Replace everything this writer left here by `files`, all or nothing. Returns their names."""
        staged = dict(self._stage(name, content, "") for name, content in files)
        names = [entry.name for entry in staged]
        self.check(names)
        with explained_failure(self.path):
            stale = self._removable(keep=set(names))
            old = stale + [name for name in names if os.path.lexists(self.path / name)]
            self._record(list(staged))
        # The old files all leave before a new one arrives, so that a kill cannot mix two runs.
        moves = [(self.path / name, next(self._scratch_files)) for name in old]
        moves += [(file, self.path / entry.name) for entry, file in staged.items()]
        try:
            self._move_all(moves)
        finally:
            self._drop_empty_folders(stale + names)
        self._versions.update({entry.name: [entry] for entry in staged})
        return names

    def remove_stale(self, *, keep: Container[str]) -> list[str]:
        """Delete this writer's files other than `keep`, and return their names. Edited files stay."""
        with explained_failure(self.path):
            stale = self._removable(keep)
            for name in stale:
                (self.path / name).unlink()
        self._drop_empty_folders(stale)
        return stale

    def compact_ledger(self) -> None:
        """Forget the versions that were replaced and the files that are gone."""
        present = [name for name in self._versions if os.path.lexists(self.path / name)]
        if present:
            staged = next(self._scratch_files)
            write_entries(staged, (entry for name in present for entry in self._versions[name]))
            staged.replace(self._ledger)
        else:
            self._ledger.unlink(missing_ok=True)

    def _stage(self, name: str, content: Content, recipe: str) -> tuple[Entry, Path]:
        self.check([name])
        staged = next(self._scratch_files)
        digest = hashlib.sha256()
        with explained_failure(self.path / name), staged.open("wb") as file:
            for chunk in [content] if isinstance(content, bytes) else content:
                file.write(chunk)
                digest.update(chunk)
        return Entry(name, digest.hexdigest(), self._command, recipe), staged

    def _record(self, entries: list[Entry]) -> None:
        write_entries(self._ledger, entries)
        for entry in entries:
            self._versions.setdefault(entry.name, []).append(entry)
            self._ownership.add(entry)

    def _intact(self, name: str) -> Entry | None:
        return next(
            (entry for entry in reversed(self._versions[name]) if self._ownership.holds(entry, name)), None
        )

    def _removable(self, keep: Container[str]) -> list[str]:
        return [
            name
            for name in self._versions
            if name not in keep and self._intact(name) and not self._ownership.is_input(name)
        ]

    def _move_all(self, moves: list[tuple[Path, Path]]) -> None:
        """Make every move, or undo those made: Windows refuses to move a PDF that a viewer has open."""
        n_done = 0
        try:
            for source, target in moves:
                with explained_failure(target if source.parent == self._scratch else source):
                    self._move(source, target)
                n_done += 1
        except BaseException:
            for source, target in reversed(moves[:n_done]):
                target.replace(source)
            raise

    @staticmethod
    def _move(source: Path, target: Path) -> None:
        if not target.parent.is_dir():
            target.parent.mkdir(parents=True)
        source.replace(target)

    def _drop_empty_folders(self, names: list[str]) -> None:
        folders = {parent for name in names for parent in Path(name).parents if parent.name}
        for folder in sorted(folders, reverse=True):
            with suppress(OSError):
                (self.path / folder).rmdir()
