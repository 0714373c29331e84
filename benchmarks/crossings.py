"""Counting the pairs of edges that cross in a picture that Graphviz drew."""

import re
from itertools import combinations

import numpy as np
from lxml import etree
from numpy.typing import NDArray

PARTS_OF_A_CURVE = 7
NUMBER = re.compile(r"-?[0-9.]+")

Points = NDArray[np.float64]


def count_crossings(svg: bytes) -> int:
    edges = etree.fromstring(svg).findall(".//{*}g[@class]")
    paths = [edge.find("{*}path") for edge in edges if "edge" in edge.get("class", "").split()]
    lines = [_line(path.get("d", "")) for path in paths if path is not None]
    return sum(
        bool((_straddles(one, other) & _straddles(other, one).T).any())
        for one, other in combinations(lines, 2)
    )


def _line(path: str) -> Points:
    """Points along a path of cubic curves."""
    controls = np.array(NUMBER.findall(path), float).reshape(-1, 2)
    t = np.linspace(0, 1, PARTS_OF_A_CURVE + 1)
    weights = np.transpose([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
    curves = [weights @ controls[start : start + 4] for start in range(0, len(controls) - 1, 3)]
    return np.concatenate(curves).round(6)


def _straddles(line: Points, other: Points) -> NDArray[np.bool_]:
    """For each part of the line, which parts of the other have an end on either side of it."""
    along, across = np.diff(line, axis=0)[:, None], other - line[:-1, None]
    sides = (along[..., 0] * across[..., 1] - along[..., 1] * across[..., 0]).round(6)
    return sides[:, :-1] * sides[:, 1:] < 0
