"""Numbers in base 128, the lowest digit first, with the top bit set where more follow."""

from ngramcount.kernels.compile import Bytes, helper, wide

LONGEST_NUMBER = 9


@helper
def put_number(packed: Bytes, at: int, number: int) -> int:
    while number >= 128:
        packed[at] = (number & 127) | 128
        number >>= 7
        at += 1
    packed[at] = number
    return at + 1


@helper
def get_number(packed: Bytes, at: int) -> tuple[int, int]:
    number = shift = wide(0)
    while packed[at] >= 128:
        number |= (wide(packed[at]) - 128) << shift
        shift += 7
        at += 1
    return number | (wide(packed[at]) << shift), at + 1
