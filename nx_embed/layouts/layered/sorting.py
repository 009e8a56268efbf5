"""An in-place sort for kernels. It compiles in a fraction of the time of numba's ``argsort``."""

from nx_embed.arrays import Floats, Ints
from nx_embed.runtime.compilation import kernel


@kernel
def sort_by_key(items: Ints, begin: int, end: int, keys: Floats) -> None:
    """Shell-sort ``items[begin:end]`` by ``keys[item]``. Nearly sorted input is fastest."""
    stride = 1
    while 9 * stride < end - begin:
        stride = 3 * stride + 1
    while stride:
        for index in range(begin + stride, end):
            item = items[index]
            target = index
            while target - stride >= begin and keys[items[target - stride]] > keys[item]:
                items[target] = items[target - stride]
                target -= stride
            items[target] = item
        stride //= 3
