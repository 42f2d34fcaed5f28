"""The plain rows of a large CSV file, split and encoded without a Python object for each cell.

A row is plain if it has the same number of cells as the first, none of them long, and no quotation mark but
those around a whole cell. From the first block that has another kind, the csv module takes over.

A cell of up to 8 bytes is one 64-bit word, and a longer one is several, so finding the distinct cells is
finding distinct integers. NumPy releases the interpreter for that, so blocks run in threads. The parsers of
pandas and Arrow, asked for categories, are slower, and pandas pads short rows silently.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.dtypes import StringDType

from medrl.arrays import Booleans, Integers
from medrl.cohort.formats.decoding import Opener
from medrl.cohort.formats.grid import check_size, distinct_column
from medrl.cohort.table import Column, narrowed
from medrl.cohort.threads import N_THREADS, map_columns

_BLOCK_BYTES = 1 << 21
_LONGEST_LINE = 1 << 16
_LONGEST_CELL = 64
_NEWLINE, _RETURN, _QUOTE, _SPACE = b'\n\r" '
_FIRST_BYTES = np.array([(1 << 8 * n_bytes) - 1 for n_bytes in range(9)], dtype="<u8")
_MIXER = 0x9E3779B97F4A7C15
# If so many cells in a row all differ, the column may be of ids, which need no codes.
_N_PEEKED = 200


@dataclass(frozen=True, eq=False)
class _Piece:
    """Some rows of one column. Row i holds the cell `words[codes[i]]`."""

    words: Integers
    """(cells, words per cell), padded with zero bytes."""
    codes: Integers


@dataclass(frozen=True, eq=False)
class PlainRows:
    """The rows up to the byte `end`, as the pieces of each column."""

    pieces: list[list[_Piece]]
    n_rows: int
    end: int

    def followed_by(self, rest: Sequence[Column]) -> list[Column]:
        """Whole columns, from these rows and then those of `rest`."""
        if not self.n_rows:
            return list(rest)
        return map_columns(self.n_rows, _joined, self.pieces, rest)


def split_plain_rows(text: Opener, body: range, separator: str, width: int, name: str) -> PlainRows:
    """Encode the first rows among the bytes `body` of the UTF-8 `text`, for as long as they are plain."""
    pieces: list[list[_Piece]] = [[] for _ in range(width)]
    n_rows, end = 0, body.start
    blocks = list(_blocks(text, body))
    # Once it has freed an array this large, glibc keeps a block's temporaries for the next block, instead of
    # returning them to the system and faulting them in again, which takes as long as the splitting.
    np.empty(15 * _BLOCK_BYTES, dtype=np.uint8)
    pool = ThreadPoolExecutor(N_THREADS)
    try:
        for block, split in zip(
            blocks, pool.map(partial(_split, text, ord(separator), width), blocks), strict=True
        ):
            if split is None:
                break
            n_rows, end = n_rows + len(split[0].codes), block.stop
            check_size(n_rows, width, name)
            for column, piece in zip(pieces, split, strict=True):
                column.append(piece)
    finally:
        pool.shutdown(cancel_futures=True)
    return PlainRows(pieces, n_rows, end)


def _blocks(text: Opener, body: range) -> Iterator[range]:
    """Runs of whole lines, up to one that has no end or is very long."""
    start = body.start
    with text() as file:
        while start < body.stop:
            near_end = max(min(start + _BLOCK_BYTES, body.stop) - _LONGEST_LINE, start)
            file.seek(near_end)
            if not (n_bytes := file.read(min(_LONGEST_LINE, _BLOCK_BYTES)).rfind(b"\n") + 1):
                return
            yield range(start, near_end + n_bytes)
            start = near_end + n_bytes


def _split(opener: Opener, separator: int, width: int, block: range) -> list[_Piece] | None:
    """Each column of a block, or None if some row is not plain."""
    with opener() as file:
        file.seek(block.start)
        # Padded, so that no word reaches beyond it.
        text = file.read(len(block)) + bytes(_LONGEST_CELL + 8)
    content = np.frombuffer(text, np.uint8, len(block))
    is_newline, is_end = content == _NEWLINE, content == separator
    n_rows = np.count_nonzero(is_newline)
    has_quotes = b'"' in text
    if has_quotes:
        is_quote = content == _QUOTE
        is_end &= ~_inside_quotes(is_quote)
    is_end |= is_newline
    ends = np.flatnonzero(is_end)
    if len(ends) != n_rows * width or not is_newline[ends[width - 1 :: width]].all():
        return None
    starts = np.empty_like(ends)
    starts[0] = 0
    np.add(ends[:-1], 1, out=starts[1:])
    if b"\r" in text:
        has_return = content[ends[width - 1 :: width] - 1] == _RETURN
        if np.count_nonzero(has_return) != np.count_nonzero(content == _RETURN):
            return None
        ends[width - 1 :: width] -= has_return
    if has_quotes:
        enclosed = is_quote[starts] & is_quote[ends - 1] & (ends - starts > 1)
        if 2 * np.count_nonzero(enclosed) != np.count_nonzero(is_quote):
            return None
        starts += enclosed
        ends -= enclosed
    lengths = np.subtract(ends, starts, out=ends)
    # The word that starts at each byte: the words overlap.
    words = np.ndarray(len(block) + _LONGEST_CELL, "<u8", text, strides=(1,))
    first_words = _word(words, starts, lengths).reshape(n_rows, width).T.copy()
    longest = np.zeros(width, dtype=np.intp)
    long_cells = np.flatnonzero(lengths > 8)
    np.maximum.at(longest, long_cells % width, lengths[long_cells])
    if longest.max() > _LONGEST_CELL:
        return None
    pieces = []
    for j, first in enumerate(first_words):
        more = [_word(words, starts[j::width] + k, lengths[j::width] - k) for k in range(8, longest[j], 8)]
        pieces.append(_distinct(np.column_stack([first, *more]) if more else first[:, None]))
    return pieces


def _inside_quotes(is_quote: Booleans) -> Booleans:
    """Whether an odd number of quotation marks stand at or before each byte, worked out 64 bytes at once."""
    packed = np.packbits(is_quote, bitorder="little")
    parities = np.append(packed, np.zeros(-len(packed) % 8, np.uint8)).view("<u8")
    for shift in (1, 2, 4, 8, 16, 32):
        parities ^= parities << shift
    parities[1:] ^= -np.bitwise_xor.accumulate(parities[:-1] >> 63)
    return np.unpackbits(parities.view(np.uint8), count=len(is_quote), bitorder="little").view(bool)


def _word(words: Integers, starts: Integers, lengths: Integers) -> Integers:
    """Up to 8 bytes of each cell."""
    found: Integers = words[starts]
    found &= _FIRST_BYTES.take(lengths, mode="clip")
    return found


def _distinct(cells: Integers) -> _Piece:
    """The distinct rows of `cells`."""
    digests = cells[:, 0]
    for words in cells.T[1:]:
        digests = (digests ^ digests >> 32) * np.uint64(_MIXER) + words
    if len(set(digests[:_N_PEEKED].tolist())) == _N_PEEKED and np.diff(np.sort(digests)).all():
        return _Piece(cells, narrowed(np.arange(len(cells)), len(cells)))
    keys, codes = _factorise(digests)
    if cells.shape[1] == 1:
        return _Piece(keys[:, None], narrowed(codes, len(keys)))
    rows = np.empty(len(keys), dtype=np.intp)
    rows[codes] = np.arange(len(codes))
    distinct = cells.take(rows, axis=0)
    if not np.array_equal(distinct.take(codes, axis=0), cells):
        # Two cells share a digest.
        distinct, codes = np.unique(cells, axis=0, return_inverse=True)
    return _Piece(distinct, narrowed(codes, len(distinct)))


def _factorise(keys: Integers, mixer: int = _MIXER) -> tuple[Integers, Integers]:
    """The distinct keys and each key's place among them, several times faster than by sorting.

    Every key is written to its slot of a hash table. Those that another overwrote go round again.
    """
    n_bits = max(len(keys).bit_length() - 1, 8)
    slots = keys * np.uint64(mixer)
    slots >>= np.uint64(64 - n_bits)
    slots = slots.view(np.int64)
    table = np.full(1 << n_bits, keys[0])
    table[slots] = keys
    is_used = table != keys[0]
    is_used[slots[0]] = True
    used = np.flatnonzero(is_used)
    places = np.empty(len(table), dtype=np.min_scalar_type(-len(keys)))
    places[used] = np.arange(len(used))
    distinct, codes = table[used], places.take(slots)
    if len(lost := np.flatnonzero(table.take(slots) != keys)):
        more, more_codes = _factorise(keys[lost], mixer * _MIXER % 2**64)
        codes[lost] = more_codes.astype(codes.dtype) + len(distinct)
        distinct = np.concatenate([distinct, more])
    return distinct, codes


def _joined(pieces: list[_Piece], rest: Column) -> Column:
    """One column from its pieces, which are released, and the rows that follow them."""
    rest_cells = [text.encode() for text in rest.texts.tolist()]
    longest = max(map(len, rest_cells), default=0)
    if longest > _LONGEST_CELL:
        first = _merged(pieces, rest.name)
        codes = np.concatenate([first.codes, rest.codes.astype(np.int32) + len(first.texts)])
        return distinct_column(rest.name, np.concatenate([first.texts, rest.texts]), codes)
    n_words = max(-(-longest // 8), 1)
    pieces.append(
        _Piece(np.array(rest_cells, f"S{8 * n_words}").view("<u8").reshape(-1, n_words), rest.codes)
    )
    return _merged(pieces, rest.name)


def _merged(pieces: list[_Piece], name: str) -> Column:
    n_words = max(piece.words.shape[1] for piece in pieces)
    bounds = np.cumsum([0, *(len(piece.words) for piece in pieces)])
    cells = np.zeros((bounds[-1], n_words), dtype="<u8")
    for piece, start in zip(pieces, bounds, strict=False):
        cells[start : start + len(piece.words), : piece.words.shape[1]] = piece.words
    whole = _distinct(cells)
    codes = np.concatenate(
        [whole.codes[start:].take(p.codes) for p, start in zip(pieces, bounds, strict=False)]
    )
    pieces.clear()
    encoded = np.ascontiguousarray(whole.words).view(f"S{8 * n_words}")[:, 0]
    texts = encoded.astype(StringDType())
    # Only a cell with some byte that is not a visible ASCII character can be padded.
    content = encoded.view(np.uint8)
    if ((content - np.uint8(1) < _SPACE) | (content > 127)).any() and (
        np.strings.strip(texts) != texts
    ).any():
        return distinct_column(name, texts, codes)
    return Column(name, texts, codes)
