"""SimGrid's topologies, shaped to hold a number of hosts."""

import math
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Shape:
    hosts: int  # at least as many as were asked for
    attributes: dict[str, str]
    nearest_links: int = 2  # between the first two hosts, which are taken to be the pair that was measured


def root_up(number: float, degree: int) -> int:
    return max(math.ceil(math.pow(number, 1 / degree) - 1e-9), 2)


def star(hosts: int) -> Shape:
    return Shape(hosts, {})


def fat_tree(hosts: int) -> Shape:
    """Two levels, with full bisection bandwidth."""
    ports = root_up(hosts, 2)
    leaves = math.ceil(hosts / ports)
    return Shape(ports * leaves, {"topology": "FAT_TREE", "topo_parameters": f"2;{ports},{leaves};1,{ports};1,1"})


def torus(hosts: int) -> Shape:
    x = root_up(hosts, 3)
    y = root_up(hosts / x, 2)
    z = root_up(hosts / x / y, 1)
    return Shape(x * y * z, {"topology": "TORUS", "topo_parameters": f"{x},{y},{z}"}, nearest_links=1)


def dragonfly(hosts: int) -> Shape:
    """Routers of 16 nodes in groups of one chassis, with links between routers as wide as a router's nodes together."""
    nodes = min(hosts, 16)
    routers = root_up(hosts / nodes, 2)
    groups = math.ceil(hosts / nodes / routers)
    return Shape(groups * routers * nodes, {
        "topology": "DRAGONFLY", "topo_parameters": f"{groups},{nodes};1,{nodes};{routers},{nodes};{nodes}"})


TOPOLOGIES: dict[str, Callable[[int], Shape]] = {
    "star": star, "fat-tree": fat_tree, "torus": torus, "dragonfly": dragonfly}
