"""Hoare's selection: the smallest keys first, without a full sort."""

from nx_embed.arrays import Floats, Ints
from nx_embed.runtime.compilation import disable_refcounts, kernel


@kernel
@disable_refcounts
def partition_at_rank(keys: Floats, items: Ints, low: int, high: int, rank: int) -> None:
    """Partition keys[low..high], and the items with them, about the key that belongs at `rank`.

    Ties between keys are broken by the smaller item.
    """
    while low < high:
        # A pseudorandom pivot, because the middle element is quadratic on some sorted data.
        pivot = low + (low * 40503 + high * 9973 + 12345) % 1000003 % (high - low + 1)
        key = keys[pivot]
        item = items[pivot]
        left = low
        right = high
        while left <= right:
            while keys[left] < key or (keys[left] == key and items[left] < item):
                left += 1
            while keys[right] > key or (keys[right] == key and items[right] > item):
                right -= 1
            if left <= right:
                keys[left], keys[right] = keys[right], keys[left]
                items[left], items[right] = items[right], items[left]
                left = left + 1
                right = right - 1
        if right < rank:
            low = left
        if rank < left:
            high = right
