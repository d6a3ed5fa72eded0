"""The GENMIDI lump: a few OPL patches, each standing for whole General MIDI families."""

import struct
from dataclasses import dataclass

FIXED_PITCH, TWO_VOICES = 1, 4
IN_TUNE = 128
DRUM_KEYS = range(35, 82)
# DMX's pitch table is an octave above MIDI's for an operator whose multiple is 1.
CONCERT_PITCH = -12
SINE, HALF_SINE, RECTIFIED, PULSE = range(4)


@dataclass(frozen=True)
class Operator:
    """`envelope` has a hex digit each for attack, decay, sustain level and release."""

    multiple: int
    envelope: int
    attenuation: int = 0  # in steps of 0.75 dB
    wave: int = SINE
    held: bool = False
    vibrato: bool = False
    key_scale: int = 0

    def pack(self) -> bytes:
        character = self.vibrato << 6 | self.held << 5 | self.multiple
        return struct.pack(
            ">BHBBB", character, self.envelope, self.wave, self.key_scale << 6, self.attenuation
        )


@dataclass(frozen=True)
class Voice:
    modulator: Operator
    carrier: Operator
    feedback: int = 0
    additive: bool = False
    offset: int = CONCERT_PITCH

    def pack(self) -> bytes:
        connection = bytes([self.feedback << 1 | self.additive])
        return self.modulator.pack() + connection + self.carrier.pack() + struct.pack("<xh", self.offset)


@dataclass(frozen=True)
class Patch:
    name: str
    first: Voice
    second: Voice | None = None
    fine_tune: int = IN_TUNE
    fixed_note: int | None = None

    def pack(self) -> bytes:
        flags = FIXED_PITCH * (self.fixed_note is not None) | TWO_VOICES * (self.second is not None)
        head = struct.pack("<HBB", flags, self.fine_tune, self.fixed_note or 0)
        return head + self.first.pack() + (self.second or self.first).pack()


def drum(name: str, note: int, modulator: Operator, carrier: Operator, feedback: int) -> Patch:
    return Patch(name, Voice(modulator, carrier, feedback, offset=0), fixed_note=note)


KEYS = Patch("Keys", Voice(Operator(1, 0xF356, 22, key_scale=2), Operator(1, 0xF266), feedback=3))
BELL = Patch("Bell", Voice(Operator(7, 0xF464, 30), Operator(1, 0xF3A4)))
ORGAN = Patch(
    "Organ",
    Voice(Operator(3, 0xD008, 12, held=True), Operator(1, 0xD008, held=True), feedback=2, additive=True),
)
GUITAR = Patch(
    "Guitar",
    Voice(Operator(1, 0xF228, 13, HALF_SINE, held=True), Operator(1, 0xF228, held=True), feedback=5),
)
BASS = Patch("Bass", Voice(Operator(1, 0xF648, 15), Operator(1, 0xF348, held=True), feedback=4))
BOWED = Voice(Operator(1, 0x8114, 25, held=True), Operator(1, 0x6115, held=True, vibrato=True), feedback=6)
STRINGS = Patch("Strings", BOWED, BOWED, fine_tune=IN_TUNE + 6)
BRASS = Patch("Brass", Voice(Operator(1, 0x7317, 21, held=True), Operator(1, 0x9217, held=True), feedback=6))
FLUTE = Patch(
    "Flute", Voice(Operator(2, 0x8537, 37, held=True), Operator(1, 0x7117, held=True, vibrato=True))
)
LEAD = Patch(
    "Lead",
    Voice(Operator(2, 0xF218, 26, held=True), Operator(1, 0xE218, held=True, vibrato=True), feedback=5),
)

KICK = drum("Kick", 23, Operator(1, 0xFAF8, 9), Operator(1, 0xF6F6), feedback=2)
# Full feedback at full level turns the modulator into noise.
SNARE = drum("Snare", 43, Operator(9, 0xF000), Operator(1, 0xF7F7), feedback=7)
HAT = drum("Hat", 79, Operator(15, 0xF000), Operator(10, 0xF9F9, wave=RECTIFIED), feedback=7)
CYMBAL = drum("Cymbal", 74, Operator(13, 0xF000), Operator(8, 0xF4F4, wave=PULSE), feedback=7)
TOM_KEYS = (41, 43, 45, 47, 48, 50)

# One for each run of eight programs.
FAMILIES = [
    *(KEYS, BELL, ORGAN, GUITAR, BASS, STRINGS, STRINGS, BRASS),
    *(LEAD, FLUTE, LEAD, STRINGS, BELL, KEYS, BELL, FLUTE),
]


def percussion(key: int) -> Patch:
    if key in (35, 36):
        return KICK
    if key in (37, 38, 39, 40):
        return SNARE
    if key in (42, 44, 54, 69, 70):
        return HAT
    if key in (46, 49, 51, 52, 53, 55, 57, 59):
        return CYMBAL
    if key in TOM_KEYS:
        return drum("Tom", key - 10, Operator(1, 0xF9F7, 16), Operator(1, 0xF6F5), feedback=3)
    return drum("Block", key - 8, Operator(3, 0xFAF9, 20), Operator(1, 0xF8F8), feedback=0)


def genmidi() -> bytes:
    patches = [FAMILIES[program // 8] for program in range(128)] + [percussion(key) for key in DRUM_KEYS]
    names = (struct.pack("32s", patch.name.encode()) for patch in patches)
    return b"#OPL_II#" + b"".join(patch.pack() for patch in patches) + b"".join(names)
