"""Writes the bundled timber-frame kit. Each piece is 3 m long and high, with its front toward +Z."""

import math
from pathlib import Path

FOLDER = Path(__file__).resolve().parent.parent / "src" / "glowtown" / "data" / "kits" / "timber"
COLOURS = {
    "plaster": (0.93, 0.84, 0.66),
    "oak": (0.16, 0.075, 0.03),
    "stone": (0.36, 0.34, 0.31),
    "glass": (0.07, 0.16, 0.26),
}
DEPTHS = {"plaster": 0.1, "glass": 0.03, "stone": 0.17, "oak": 0.15}

Point = tuple[float, float]
Slab = tuple[str, list[Point], float]
"""A material, a convex outline seen anticlockwise from the front, and half a thickness."""


def box(material: str, left: float, foot: float, right: float, top: float, thinner: float = 0) -> Slab:
    return material, [(left, foot), (right, foot), (right, top), (left, top)], DEPTHS[material] - thinner


def brace(start: Point, stop: Point) -> Slab:
    (ax, ay), (bx, by), half = start, stop, 0.08 / math.dist(start, stop)
    dx, dy = (by - ay) * half, (ax - bx) * half
    return "oak", [(ax + dx, ay + dy), (bx + dx, by + dy), (bx - dx, by - dy), (ax - dx, ay - dy)], 0.13


FRAME = [box("oak", 0, 0, 0.11, 2.76), box("oak", 2.89, 0, 3, 2.76), box("oak", 0, 2.76, 3, 3)]
SILL = box("stone", 0, 0, 3, 0.3)
WALL = [*FRAME, SILL, box("plaster", 0.1, 0.3, 2.9, 2.8), box("oak", 1.42, 0.3, 1.58, 2.76, 0.01)]
SIDES = [box("plaster", 0.1, 0.3, 0.75, 2.8), box("plaster", 2.25, 0.3, 2.9, 2.8), box("plaster", 0.75, 2.3, 2.25, 2.8)]
JAMBS = [
    box("oak", 0.61, 0, 0.76, 2.76, 0.01),
    box("oak", 2.24, 0, 2.39, 2.76, 0.01),
    box("oak", 0.76, 2.29, 2.24, 2.44),
]
PIECES = {
    "horizontal": [*WALL, brace((0.1, 0.3), (1.45, 2.7)), brace((2.9, 0.3), (1.55, 2.7))],
    "window": [
        *(*FRAME, SILL, *SIDES, *JAMBS, box("plaster", 0.75, 0.3, 2.25, 1), box("oak", 0.76, 0.95, 2.24, 1.1)),
        *(
            box("glass", 0.75, 1, 2.25, 2.3),
            box("oak", 1.46, 1.1, 1.54, 2.3, 0.07),
            box("oak", 0.76, 1.78, 2.24, 1.84, 0.08),
        ),
    ],
    "door": [*FRAME, *SIDES, *JAMBS, box("stone", 0, 0, 0.75, 0.3), box("stone", 2.25, 0, 3, 0.3)],
    "damaged": [
        *(
            *FRAME,
            SILL,
            box("oak", 1.42, 0.3, 1.58, 1.5, 0.01),
            brace((0.1, 0.3), (1.45, 2.7)),
            brace((2.9, 0.3), (2.1, 1.3)),
        ),
        ("plaster", [(0.1, 0.3), (2.9, 0.3), (2.9, 0.8), (0.1, 1.5)], 0.1),
        ("plaster", [(0.1, 1.5), (0.9, 1.3), (1.2, 2.8), (0.1, 2.8)], 0.1),
        ("plaster", [(2.2, 2.8), (2.9, 1.6), (2.9, 2.8)], 0.1),
    ],
}


def write(name: str, slabs: list[Slab], corner: bool = False) -> None:
    """A corner is the south wall and the west one."""
    lines, count = ["mtllib timber.mtl"], 0
    for turned in (False, True)[: 1 + corner]:
        for material, outline, half in slabs:
            for z in (half, -half):
                # The west wall stops a little lower, so that the two tops don't flicker where they cross.
                points = [(0.15 - z, y * 0.999, x - 2.85) if turned else (x, y, z) for x, y in outline]
                lines += ["v {:.4g} {:.4g} {:.4g}".format(*point) for point in points]
            front = [count + 1 + index for index in range(len(outline))]
            back = [index + len(outline) for index in front]
            rims = [[front[i], front[i - 1], back[i - 1], back[i]] for i in range(len(outline))]
            lines += [f"usemtl {material}", *(f"f {' '.join(map(str, face))}" for face in (front, back[::-1], *rims))]
            count += 2 * len(outline)
    (FOLDER / f"{name}.obj").write_text("\n".join(lines) + "\n")


for piece, parts in PIECES.items():
    write(piece, parts)
write("south_west", PIECES["horizontal"], corner=True)
(FOLDER / "timber.mtl").write_text("".join(f"newmtl {name}\nKd {r} {g} {b}\n" for name, (r, g, b) in COLOURS.items()))
