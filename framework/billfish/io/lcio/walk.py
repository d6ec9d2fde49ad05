"""The kernels that find their way through LCIO data, held as native 32-bit words.

They copy no values: they note where each field is, and check that it lies inside its block.
"""

import numpy as np

from billfish.kernels import kernel

BLOCK_MARKER = 0xDEADBEEF - 2**32

#: Kinds of step. A LIST or TEXT starts with its length; a SIZED list has it at the anchor.
FIXED, FLAGS, ANCHOR, LIST, TEXT, SIZED, LOOP, END = range(8)
#: A step of a program. `slot` to `slot_end` is its share of the places that `walk` fills.
STEP = np.dtype(
    [
        (name, np.int64)
        for name in (
            *("kind", "width", "argument", "since", "before", "flag_mask", "flag_value"),
            *("needs_anchor_bit", "slot", "slot_end", "turns_left"),
        )
    ]
)
PLACE = np.dtype([("position", np.int32), ("count", np.int32)])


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
    words: np.ndarray, blocks: np.ndarray, program: np.ndarray, whole: bool, places: np.ndarray
) -> int:
    """Run `program` over each block. Return the first block that does not fit it, or -1.

    Each time a step runs, its next place gets the position and count of its items, or position 0
    if this block lacks the field. A step that is out of places only counts on.
    With `whole`, the program must end exactly where the block does.
    """
    for block in range(len(blocks)):
        start = blocks[block]
        end, version = start + words[start] // 4, words[start + 2]
        at = start + 4 + (words[start + 3] + 3) // 4
        index = flags = anchor = 0
        while index < len(program):
            # An unsigned index spares numba its test for counting from the end.
            step = program[np.uint64(index)]
            index += 1
            kind = step["kind"]
            if kind == END:
                step["turns_left"] -= 1
                if step["turns_left"] > 0:
                    index = step["argument"] + 1
                continue
            # An absent loop runs `width` times: an old track has one state and no count.
            position, count = 0, step["width"] if kind == LOOP else 0
            if (
                step["since"] <= version < step["before"]
                and flags & step["flag_mask"] == step["flag_value"]
                and (step["needs_anchor_bit"] == 0 or words[anchor] < 0)
            ):
                if kind <= ANCHOR:
                    position, count = at, 1
                    at += step["width"]
                elif kind == SIZED:
                    position, count = at, words[anchor + step["argument"]]
                    at += count * step["width"]
                elif at < end:
                    position, count = at + 1, words[np.uint64(at)]
                    at += 1 + ((count + 3) // 4 if kind == TEXT else 0)
                    at += count * step["width"] if kind == LIST else 0
                else:
                    return block
                if count < 0 or at > end or (kind == LOOP and count > end - at):
                    return block
                if kind == FLAGS:
                    flags = words[position]
                elif kind == ANCHOR:
                    anchor = position
            if step["slot"] < step["slot_end"]:
                place = places[np.uint64(step["slot"])]
                place["position"], place["count"] = position, count
            step["slot"] += 1
            if kind == LOOP:
                program[step["argument"]]["turns_left"] = count
                if count == 0:
                    index = step["argument"] + 1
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
