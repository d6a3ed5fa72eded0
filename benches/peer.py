"""Times earwitness beside Debian's libmgba, and prints the ratios.

    peer.py EARWITNESS CARTRIDGE:SONG...

Each figure is the least CPU time (user and system) of a whole process over a few interleaved runs,
on ten minutes of one song. A run that is silent or fails ends the benchmark.
"""

import array
import json
import os
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

SECONDS = 600
RUNS = 3
HERE = Path(__file__).parent


def run(command: list[str]) -> float:
    """The CPU seconds that `command` takes."""
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"failed: {' '.join(command)}")
    return usage.ru_utime + usage.ru_stime


def with_boot_code(earwitness: str, cartridge: Path, song: int, boot: bytes) -> bytes:
    """The cartridge, made to play `song` as the sound-only boot does."""
    record = [earwitness, "record", str(cartridge), "-i", str(song), "--length", "0.01", "-o", "-"]
    code = json.loads(subprocess.check_output(record).splitlines()[0])["profile"]["code"]
    camelot = code.get("camelot", {"block": [0, 0, 0], "request": code["song_start"]})
    words = [*camelot["block"], code["init"], camelot["request"], code["vsync"], code["main"], song]
    image = cartridge.read_bytes()
    image += bytes(-len(image) % 4)
    branch = struct.pack("<I", 0xEA000000 | (len(image) - 8) // 4)
    return branch + image[4:] + boot[: -4 * len(words)] + struct.pack("<8I", *words)


def check_audible(path: Path) -> None:
    with path.open("rb") as file:
        file.seek(-4 * 48_000 * 5, os.SEEK_END)
        if max(array.array("h", file.read())) < 500:
            sys.exit(f"{path.name} ends in silence; pick a song that loops")


def measure(earwitness: str, cartridge: Path, song: int, work: Path) -> None:
    booting = work / "booting.gba"
    booting.write_bytes(with_boot_code(earwitness, cartridge, song, (work / "boot.bin").read_bytes()))
    item = [str(cartridge), "-i", str(song), "--length", str(SECONDS), "--jobs", "1"]
    render = [earwitness, "render", *item, "--force", "-o"]
    commands = {
        "libmgba": [str(work / "mgba"), str(booting), str(SECONDS), str(work / "mgba.raw")],
        "emulated": [*render, str(work / "emulated.wav")],
        "native": [*render, str(work / "native.wav"), "--engine", "native"],
        "compare": [earwitness, "compare", *item],
        "record": [earwitness, "record", *item, "--force", "-o", str(work / "a.jsonl.zst")],
    }
    rounds = [{name: run(command) for name, command in commands.items()} for _ in range(RUNS)]
    best = {name: min(costs[name] for costs in rounds) for name in commands}
    for name in ["mgba.raw", "emulated.wav", "native.wav"]:
        check_audible(work / name)
    print(f"{cartridge.name}, song {song}")
    for name, cost in best.items():
        if name in ("compare", "record"):
            ratio = f"{cost / best['emulated']:5.2f} x the cost of an emulated render"
        else:
            ratio = f"{best['libmgba'] / cost:5.2f} x the speed of libmgba"
        print(f"  {name:9}{SECONDS / cost:6.0f} x real time  {ratio}", flush=True)


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        subprocess.check_call(["cc", "-O2", HERE / "mgba.c", "-lmgba", "-o", work / "mgba"])
        subprocess.check_call(["arm-none-eabi-as", "-mcpu=arm7tdmi", HERE / "boot.s", "-o", work / "boot.o"])
        subprocess.check_call(["arm-none-eabi-objcopy", "-O", "binary", work / "boot.o", work / "boot.bin"])
        for argument in sys.argv[2:]:
            cartridge, _, song = argument.rpartition(":")
            measure(sys.argv[1], Path(cartridge), int(song), work)


if __name__ == "__main__":
    main()
