"""A notation for songs, and its encodings as MUS and as format 1 MIDI. A step is a sixteenth note."""

import struct
from dataclasses import dataclass, field
from enum import IntEnum

SEMITONES = {"c": 0, "d": 2, "e": 4, "f": 5, "g": 7, "a": 9, "b": 11}
DRUM_KEYS = {"K": 36, "S": 38, "h": 42, "t": 45, "T": 50, "C": 49}
MUS_DRUMS, MIDI_DRUMS = 15, 9
BEND_CENTRE = 128


class Kind(IntEnum):
    """In the order that events of one tick are written."""

    RELEASE = 0
    PROGRAM = 1
    VOLUME = 2
    PAN = 3
    BEND = 4
    PRESS = 5


@dataclass(frozen=True, order=True)
class Event:
    tick: int
    kind: Kind
    value: int
    velocity: int = 0

    def mus(self, channel: int) -> bytes:
        kind, *data = {
            Kind.RELEASE: (0, self.value),
            Kind.PRESS: (1, 0x80 | self.value, self.velocity),
            Kind.BEND: (2, self.value),
            Kind.PROGRAM: (4, 0, self.value),
            Kind.VOLUME: (4, 3, self.value),
            Kind.PAN: (4, 4, self.value),
        }[self.kind]
        return bytes([kind << 4 | channel, *data])

    def midi(self, channel: int) -> bytes:
        status, *data = {
            Kind.RELEASE: (0x80, self.value, 0),
            Kind.PRESS: (0x90, self.value, self.velocity),
            Kind.BEND: (0xE0, (self.value & 1) << 6, self.value >> 1),
            Kind.PROGRAM: (0xC0, self.value),
            Kind.VOLUME: (0xB0, 7, self.value),
            Kind.PAN: (0xB0, 10, self.value),
        }[self.kind]
        return bytes([status | channel, *data])


def key(name: str) -> int:
    """`c4` is 60; `f#3` and `bb2` have accidentals. A capital or `h` or `t` is a drum."""
    if name in DRUM_KEYS:
        return DRUM_KEYS[name]
    return 12 * (int(name[-1]) + 1) + SEMITONES[name[0]] + {"": 0, "#": 1, "b": -1}[name[1:-1]]


def delay(ticks: int) -> bytes:
    """Seven bits a byte, the high part first, in both formats."""
    digits = [ticks & 0x7F]
    while ticks := ticks >> 7:
        digits.append(0x80 | ticks & 0x7F)
    return bytes(reversed(digits))


@dataclass
class Part:
    step_ticks: int
    is_drums: bool
    events: list[Event]

    def play(self, notes: str, velocity: int = 110) -> "Part":
        """Words are `KEY+KEY:STEPS`, or `-:STEPS` for a rest. The last length carries on."""
        tick, length = 0, self.step_ticks
        for word in notes.split():
            chord, _, steps = word.partition(":")
            length = int(steps) * self.step_ticks if steps else length
            for name in chord.split("+") if chord != "-" else []:
                self.events.append(Event(tick, Kind.PRESS, key(name), velocity))
                self.events.append(Event(tick + length - 2, Kind.RELEASE, key(name)))
            tick += length
        return self

    def slide(self, kind: Kind, step: int, steps: int, start: int, end: int) -> "Part":
        """Moves a control from `start` to `end` in eight moves."""
        for move in range(9):
            tick = self.step_ticks * (8 * step + move * steps) // 8
            self.events.append(Event(tick, kind, start + (end - start) * move // 8))
        return self


@dataclass
class Song:
    steps: int
    step_ticks: int  # MUS has 140 ticks a second
    tempos: dict[int, int] = field(default_factory=dict)  # for MIDI: beats a minute, by step
    parts: list[Part] = field(default_factory=list)

    def part(self, program: int | None, pan: int = 64, volume: int = 100) -> Part:
        """A channel of its own; the drums if there is no program."""
        events = [Event(0, Kind.VOLUME, volume), Event(0, Kind.PAN, pan)]
        if program is not None:
            events.append(Event(0, Kind.PROGRAM, program))
        self.parts.append(Part(self.step_ticks, program is None, events))
        return self.parts[-1]

    def mus(self) -> bytes:
        events = sorted(
            (event, MUS_DRUMS if part.is_drums else channel)
            for channel, part in enumerate(self.parts)
            for event in part.events
        )
        ticks = [event.tick for event, _ in events[1:]] + [self.steps * self.step_ticks]
        score = b""
        for (event, channel), next_tick in zip(events, ticks):
            assert next_tick >= event.tick, "a part outlasts its song"
            data, wait = event.mus(channel), next_tick - event.tick
            score += bytes([data[0] | 0x80]) + data[1:] + delay(wait) if wait else data
        score += b"\x60"
        # The instrument list numbers a drum as its key plus 100.
        used = {event.value for event, _ in events if event.kind == Kind.PROGRAM}
        used |= {it.value + 100 for it, channel in events if (it.kind, channel) == (Kind.PRESS, MUS_DRUMS)}
        melodic = sum(not part.is_drums for part in self.parts)
        words = [len(score), 16 + 2 * len(used), melodic, 0, len(used), 0, *sorted(used)]
        return b"MUS\x1a" + struct.pack(f"<{len(words)}H", *words) + score

    def midi(self) -> bytes:
        tempos = [
            (step * self.step_ticks, b"\xff\x51\x03" + (60_000_000 // beats).to_bytes(3, "big"))
            for step, beats in self.tempos.items()
        ]
        tracks = [self.track(tempos)]
        for index, part in enumerate(self.parts):
            channel = MIDI_DRUMS if part.is_drums else index
            tracks.append(self.track([(event.tick, event.midi(channel)) for event in sorted(part.events)]))
        return struct.pack(">4sIHHH", b"MThd", 6, 1, len(tracks), 4 * self.step_ticks) + b"".join(tracks)

    def track(self, messages: list[tuple[int, bytes]]) -> bytes:
        body, now = b"", 0
        for tick, message in [*messages, (self.steps * self.step_ticks, b"\xff\x2f\x00")]:
            assert tick >= now, "a part outlasts its song"
            body, now = body + delay(tick - now) + message, tick
        return struct.pack(">4sI", b"MTrk", len(body)) + body
