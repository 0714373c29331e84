"""A partial order that grows one pair at a time and refuses pairs that would break it."""

from collections.abc import Iterator, Sequence


class Precedence:
    """A partial order of the numbers below `size`. For speed, a set is the bits of an integer."""

    def __init__(self, size: int) -> None:
        self._later = [0] * size
        self._earlier = [0] * size
        self._unordered = [0] * size

    def holds(self, first: int, second: int) -> bool:
        return bool(self._later[first] >> second & 1)

    def add(self, first: int, second: int) -> bool:
        """Puts `first` before `second`, unless that makes a cycle or orders a pair kept free."""
        if self.holds(first, second):
            return True
        heads = self._earlier[first] | 1 << first
        tails = self._later[second] | 1 << second
        if heads & tails or any(self._unordered[head] & tails for head in _members(heads)):
            return False
        for head in _members(heads):
            self._later[head] |= tails
        for tail in _members(tails):
            self._earlier[tail] |= heads
        return True

    def keep_unordered(self, one: int, other: int) -> bool:
        """Bars any path between the two, unless there is one already."""
        if self.holds(one, other) or self.holds(other, one):
            return False
        self._unordered[one] |= 1 << other
        self._unordered[other] |= 1 << one
        return True

    def direct_pairs(self) -> Iterator[tuple[int, int]]:
        """Yields the pairs of the transitive reduction."""
        for first, later in enumerate(self._later):
            for second in _members(later):
                if not later & self._earlier[second]:
                    yield first, second

    def without_free_pairs(self) -> "Precedence":
        """A copy in which any pair may still be put in order."""
        copy = Precedence(len(self._later))
        copy._later, copy._earlier = self._later.copy(), self._earlier.copy()
        return copy

    def sorted_by(self, keys: Sequence[float]) -> list[int]:
        """The items from the least key up, as far as the order allows."""
        waiting, listed, done = sorted(range(len(keys)), key=keys.__getitem__), [], 0
        while waiting:
            listed.append(next(item for item in waiting if not self._earlier[item] & ~done))
            waiting.remove(listed[-1])
            done |= 1 << listed[-1]
        return listed

    def earlier_than(self, item: int) -> Iterator[int]:
        return _members(self._earlier[item])


def _members(bits: int) -> Iterator[int]:
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest
