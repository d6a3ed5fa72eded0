"""Maps in Doom form with classic nodes. Room i is sector i, from x = 256 i to 256 (i + 1)."""

import struct

ROOM = 256
NO_SIDE = -1
LEAF = 0x8000
ALL_SKILLS = 7
IMPASSABLE, TWO_SIDED = 1, 4
EAST, NORTH, WEST, SOUTH = 0x0000, 0x4000, 0x8000, 0xC000


def shorts(*values: int) -> bytes:
    return b"".join(struct.pack("<H", value & 0xFFFF) for value in values)


def linedef(start: int, end: int, front: int, back: int = NO_SIDE) -> bytes:
    return shorts(start, end, IMPASSABLE if back == NO_SIDE else TWO_SIDED, 0, 0, front, back)


def corridor(name: str, rooms: int, things: list[tuple[int, int]]) -> list[tuple[str, bytes]]:
    """The lumps of a map. Each thing is (editor number, room), and stands in that room's middle."""
    linedefs = sidedefs = segs = subsectors = nodes = b""
    for room in range(rooms):
        # Vertices 2 i and 2 i + 1 are the south and north ends of room i's west side.
        corner, line, x = 2 * room, 3 * room, ROOM * room
        linedefs += linedef(corner, corner + 1, room, room - 1 if room else NO_SIDE)
        linedefs += linedef(corner + 1, corner + 3, room) + linedef(corner + 2, corner, room)
        sidedefs += struct.pack("<hh8s8s8sH", 0, 0, b"-", b"-", b"-", room)
        segs += shorts(corner, corner + 1, NORTH, line, 0, 0)
        segs += shorts(corner + 1, corner + 3, EAST, line + 1, 0, 0)
        segs += shorts(corner + 3, corner + 2, SOUTH, line + 3, int(room + 1 < rooms), 0)
        segs += shorts(corner + 2, corner, WEST, line + 2, 0, 0)
        subsectors += shorts(4, 4 * room)
        if room:
            # Each node parts one room from all those west of it.
            boxes = shorts(ROOM, 0, x, x + ROOM, ROOM, 0, 0, x)
            nodes += shorts(x, 0, 0, ROOM) + boxes + shorts(LEAF | room, room - 2 if room > 1 else LEAF)
    linedefs += linedef(2 * rooms + 1, 2 * rooms, rooms - 1)
    placed = (shorts(ROOM * room + ROOM // 2, ROOM // 2, 0, kind, ALL_SKILLS) for kind, room in things)
    return [
        (name, b""),
        ("THINGS", b"".join(placed)),
        ("LINEDEFS", linedefs),
        ("SIDEDEFS", sidedefs),
        ("VERTEXES", b"".join(shorts(ROOM * n, 0, ROOM * n, ROOM) for n in range(rooms + 1))),
        ("SEGS", segs),
        ("SSECTORS", subsectors),
        ("NODES", nodes),
        ("SECTORS", struct.pack("<hh8s8shhh", 0, 128, b"FLOOR", b"FLOOR", 160, 0, 0) * rooms),
        ("REJECT", b""),
        ("BLOCKMAP", b""),
    ]
