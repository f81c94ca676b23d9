"""The compression of a Jstris replay code: lz-string's form for URLs, which is LZW with six bits a letter.

The packages that read it have no limit on their output, which can grow with the square of the input.
"""

import string
from itertools import islice

from tetris_core.errors import InputError
from tetris_core.system.files import MEGABYTE
from tetris_core.translation import tr

_LETTERS = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+-"
_NEW_BYTE, _NEW_WIDE_CHARACTER, _END = range(3)


def decompress(code: str) -> str:
    bits = (_LETTERS.index(letter) >> place & 1 for letter in code for place in reversed(range(6)))

    def read(width: int) -> int:
        taken = list(islice(bits, width))
        if len(taken) < width:
            raise InputError(tr("it is cut off; copy the whole code"))
        return sum(bit << place for place, bit in enumerate(taken))

    phrases = ["", "", ""]  # the first three numbers are commands
    text: list[str] = []
    length = 0
    while (number := read(len(phrases).bit_length())) != _END:
        if number in (_NEW_BYTE, _NEW_WIDE_CHARACTER):
            phrases.append(chr(read(8 if number == _NEW_BYTE else 16)))
            phrase = phrases[-1]
        elif number < len(phrases):
            phrase = phrases[number]
        elif number == len(phrases) and text:  # the very phrase that is about to be added
            phrase = text[-1] + text[-1][0]
        else:
            raise InputError(tr("it is damaged; copy the code again"))
        if text:
            phrases.append(text[-1] + phrase[0])
        text.append(phrase)
        length += len(phrase)
        if length > MEGABYTE:
            raise InputError(tr("it unpacks to more than the limit of 1 MB"))
    return "".join(text)
