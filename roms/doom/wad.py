"""Builds the demo IWAD: `wad.py demo.wad`. All arithmetic is on integers."""

import struct
import sys
from pathlib import Path

import bank
import maps
import songs

HEADER_BYTES = 12
PLAYER_START = 1
CHANGER = 14100


def lumps() -> list[tuple[str, bytes]]:
    folder = Path(__file__).parent
    return [
        ("GENMIDI", bank.genmidi()),
        ("D_DM2TTL", songs.title().mus()),
        ("D_RUNNIN", songs.chase().mus()),
        ("D_STALKS", songs.prowl().midi()),
        ("D_DM2INT", songs.tally().mus()),
        ("D_READ_M", songs.epilogue().mus()),
        *maps.corridor("MAP01", 3, [(PLAYER_START, 0), (CHANGER + 1, 1), (CHANGER, 2)]),
        *maps.corridor("MAP02", 2, [(PLAYER_START, 0)]),
        ("MUSINFO", (folder / "musinfo.txt").read_text().encode()),
        ("DMAPINFO", (folder / "dmapinfo.txt").read_text().encode()),
    ]


def iwad(contents: list[tuple[str, bytes]]) -> bytes:
    body = directory = b""
    for name, data in contents:
        directory += struct.pack("<II8s", HEADER_BYTES + len(body), len(data), name.encode())
        body += data
    return struct.pack("<4sII", b"IWAD", len(contents), HEADER_BYTES + len(body)) + body + directory


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(iwad(lumps()))
