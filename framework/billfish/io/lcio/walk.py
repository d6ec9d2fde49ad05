"""The kernels that find their way through LCIO data, held as native 32-bit words.

They copy no values: they note where each field is, and check that it lies inside its block.
"""

import numpy as np

from billfish.kernels import kernel

BLOCK_MARKER = 0xDEADBEEF - 2**32

#: Kinds of step. A LIST or TEXT starts with its length; a SIZED list has it at the anchor.
FIXED, FLAGS, ANCHOR, LIST, TEXT, SIZED, LOOP, END = range(8)
#: The columns of a program, which has a row for each step.
KIND, WIDTH, ARGUMENT, SINCE, BEFORE, FLAG_MASK, FLAG_VALUE, IF_ANCHOR_BIT = range(8)
MAX_DEPTH = 8


@kernel
def find_blocks(words: np.ndarray, bounds: np.ndarray, found: np.ndarray) -> int:
    """Put in `found` where each block starts, and return how many there are.

    Record i spans bounds[i]:bounds[i + 1]. If it is damaged, the result is -1 - i.
    """
    total = 0
    for record in range(len(bounds) - 1):
        at, end = bounds[record], bounds[record + 1]
        while at < end:
            if end - at < 4 or words[at + 1] != BLOCK_MARKER:
                return -1 - record
            length, name_length = words[at], words[at + 3]
            if length % 4 or length // 4 > end - at or not 0 <= name_length <= length - 16:
                return -1 - record
            found[total] = at
            total += 1
            at += length // 4
    return total


@kernel
def walk(
    words: np.ndarray,
    blocks: np.ndarray,
    program: np.ndarray,
    whole: bool,
    slots: np.ndarray,
    places: np.ndarray,
    loops_left: np.ndarray,
) -> int:
    """Run `program` over each block. Return the first block that does not fit it, or -1.

    Each time step s runs, places[slots[s]] gets the position and count of its items, or position
    0 if this block lacks the field, and slots[s] moves on. With no `places`, that only counts.
    With `whole`, the program must end exactly where the block does.
    """
    for block in range(len(blocks)):
        start = blocks[block]
        end, version = start + words[start] // 4, words[start + 2]
        at = start + 4 + (words[start + 3] + 3) // 4
        step = depth = flags = anchor = 0
        while step < len(program):
            kind = program[step, KIND]
            if kind == END:
                loops_left[depth] -= 1
                if loops_left[depth] > 0:
                    step = program[step, ARGUMENT]
                else:
                    depth -= 1
                step += 1
                continue
            # An absent loop runs WIDTH times: an old track has one state and no count.
            position, count = 0, program[step, WIDTH] if kind == LOOP else 0
            if (
                program[step, SINCE] <= version < program[step, BEFORE]
                and flags & program[step, FLAG_MASK] == program[step, FLAG_VALUE]
                and (program[step, IF_ANCHOR_BIT] == 0 or words[anchor] < 0)
            ):
                if kind <= ANCHOR:
                    count = 1
                elif kind == SIZED:
                    count = words[anchor + program[step, ARGUMENT]]
                elif at < end:
                    count = words[at]
                    at += 1
                else:
                    return block
                position = at
                if kind == TEXT:
                    at += (count + 3) // 4
                elif kind != LOOP:
                    at += count * program[step, WIDTH]
                if count < 0 or at > end or (kind == LOOP and count > end - at):
                    return block
                if kind == FLAGS:
                    flags = words[position]
                elif kind == ANCHOR:
                    anchor = position
            if len(places):
                places[slots[step], 0], places[slots[step], 1] = position, count
            slots[step] += 1
            if kind == LOOP and count == 0:
                step = program[step, ARGUMENT]
            elif kind == LOOP:
                depth += 1
                loops_left[depth] = count
            step += 1
        if whole and at != end:
            return block
    return -1


@kernel
def find_equal_texts(
    words: np.ndarray, positions: np.ndarray, table: np.ndarray, first: np.ndarray
) -> None:
    """For each text, put in `first` the index of the first that equals it.

    A text's length in bytes is the word before its position. `table` is a hash table full of
    -1, whose size is a power of two above the number of texts.
    """
    for text in range(len(positions)):
        start = positions[text] - 1
        size = 1 + (words[start] + 3) // 4
        digest = 0
        for word in range(size):
            digest = (digest ^ words[start + word]) * 0x5851F42D4C957F2D
            digest ^= digest >> 32
        while True:
            slot = digest & (len(table) - 1)
            if table[slot] < 0:
                table[slot] = text
            other, same = positions[table[slot]] - 1, 0
            while same < size and words[start + same] == words[other + same]:
                same += 1
            if same == size:
                first[text] = table[slot]
                break
            digest += 1
