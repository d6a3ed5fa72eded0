"""Synthesises every PCM wave and prints it as assembly: `waves.py instruments|probes`.

Instruments are for the demo songs, probes for the test songs. The only floating-point operations
are the four that IEEE 754 rounds exactly, so every machine prints the same bytes.
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from math import fsum, pi

MIDDLE_C_HZ = 261.6255653
MIXER_HZ = 13379
DPCM_BLOCK_SAMPLES = 64
DPCM_DELTAS = [n * n if n < 8 else -(16 - n) * (16 - n) for n in range(16)]


@dataclass(frozen=True)
class Wave:
    """Signed 8-bit samples, played at `rate_hz` for key 60."""

    samples: list[int]
    rate_hz: float
    loop_start: int | None = None
    compressed: bool = False
    # The mixer interpolates toward the byte after the wave. By default that byte is whatever plays
    # next, so that loops do not click.
    byte_after: int | None = None


def sine(turns: float) -> float:
    """A Taylor series, since the last bit of `math.sin` depends on the C library."""
    angle = (turns - round(turns)) * 2 * pi
    total = term = angle
    for n in range(3, 23, 2):
        term *= -angle * angle / (n * (n - 1))
        total += term
    return total


def fade(progress: float, steepness: int) -> float:
    """Falls from 1 to exactly 0 as `progress` goes from 0 to 1."""
    level = 1.0
    for _ in range(steepness):
        level *= max(0.0, 1 - progress)
    return level


def noise(length: int) -> list[float]:
    """White noise from a linear congruential generator."""
    state, values = 1, []
    for _ in range(length):
        state = (state * 1664525 + 1013904223) % 2**32
        values.append(state / 2**31 - 1)
    return values


def normalise(signal: list[float]) -> list[int]:
    peak = max(map(abs, signal))
    return [round(127 * value / peak) for value in signal]


def tone(period: int, cycles: int, struck: list[float], held: list[float]) -> Wave:
    """Harmonics that move from the `struck` to the `held` levels, then loop on one cycle."""
    attack = period * cycles
    signal = [
        fsum(
            (end + (start - end) * fade(i / attack, 1 + harmonic)) * sine(harmonic * i / period)
            for harmonic, (start, end) in enumerate(zip(struck, held, strict=True), 1)
        )
        for i in range(attack + period)
    ]
    return Wave(normalise(signal), period * MIDDLE_C_HZ, loop_start=attack)


def strings() -> Wave:
    """Three voices 9 cents apart, each with a whole number of cycles in the loop."""
    period, cycles = 32, 192
    length = period * cycles
    signal = [
        fsum(
            level / harmonic * sine(harmonic * ((cycles + detune) * i / length + detune / 7))
            for detune, level in ((-1, 0.35), (0, 1.0), (1, 0.35))
            for harmonic in range(1, 7)
        )
        for i in range(length)
    ]
    return Wave(normalise(signal), period * MIDDLE_C_HZ, loop_start=0)


def drum(length: int, start_hz: float, end_hz: float, rattle: float) -> Wave:
    """A falling sine, blended with noise by `rattle` from 0 to 1."""
    signal, turns = [], 0.0
    for i, hiss in enumerate(noise(length)):
        progress = i / length
        skin = (1 - rattle) * sine(turns) * fade(progress, 2)
        signal.append(skin + rattle * hiss * fade(progress, 3))
        turns += (end_hz + (start_hz - end_hz) * fade(progress, 6)) / MIXER_HZ
    return Wave(normalise(signal), MIXER_HZ)


def instruments() -> dict[str, Wave]:
    return {
        "flute": tone(40, 24, [0.8, 0.5, 0.25, 0.1], [1, 0.3, 0.12, 0.03]),
        "harp": tone(48, 60, [1, 0.6, 0.4, 0.25, 0.15, 0.1], [0.9, 0.2, 0.05, 0, 0, 0]),
        "celesta": tone(48, 120, [1, 0.25, 0.1, 0.5, 0, 0.1], [0.9, 0.15, 0, 0.05, 0, 0]),
        "bass": tone(48, 24, [1, 0.8, 0.5, 0.35, 0.2, 0.1], [1, 0.5, 0.2, 0.08, 0, 0]),
        "strings": strings(),
        "kick": drum(1800, 170, 52, 0.02),
        "snare": drum(2000, 260, 185, 0.65),
    }


def probes() -> dict[str, Wave]:
    """Odd lengths keep ends and loop points off the mixer's four-sample groups."""
    chirp = normalise([sine(i / 40 + i * i / 30000) * (1 - i / 1500) for i in range(1001)])
    ramp = list(range(-120, 121, 8))
    return {
        "ramp": Wave(ramp, len(ramp) * MIDDLE_C_HZ, loop_start=0),
        "chirp": Wave(chirp, 11025),
        "looped_chirp": Wave(chirp[:301], 11025, loop_start=178),
        "tiny_loop": Wave([0, 60, 127, -128, -40], 4000, loop_start=2),
        "full_scale": Wave([127] * 16 + [-128] * 16, 32 * MIDDLE_C_HZ, loop_start=0),
        "cliff": Wave([10, 20, 30, 40, 50], 1000, byte_after=-128),
        "looped_cliff": Wave([10, 20, 30, 40, 50], 1000, loop_start=1, byte_after=-128),
        "dpcm": Wave(chirp, 11025, compressed=True),
        "looped_dpcm": Wave(chirp[:301], 11025, loop_start=100, compressed=True),
        "rough_dpcm": Wave(normalise(noise(256)), 8000, compressed=True),
    }


def compress(samples: list[int]) -> Iterator[int]:
    """Blocks of 33 bytes. Differences are chosen modulo 256, as the decoder adds them."""
    padded = samples + [0] * (-len(samples) % DPCM_BLOCK_SAMPLES)
    for start in range(0, len(padded), DPCM_BLOCK_SAMPLES):
        level, *rest = padded[start : start + DPCM_BLOCK_SAMPLES]
        yield level
        nibbles = [7]  # unused, and not 0 so that a decoder which does use it goes wrong
        for sample in rest:
            errors = [abs((sample - level - delta + 128) % 256 - 128) for delta in DPCM_DELTAS]
            nibbles.append(errors.index(min(errors)))
            level += DPCM_DELTAS[nibbles[-1]]
        yield from (high << 4 | low for high, low in zip(nibbles[::2], nibbles[1::2], strict=True))


def assembly(name: str, wave: Wave) -> Iterator[str]:
    byte_after = wave.byte_after
    if byte_after is None:
        byte_after = 0 if wave.loop_start is None else wave.samples[wave.loop_start]
    data = [*wave.samples, byte_after]
    if wave.compressed:
        data = list(compress(data))
    yield ".balign 4, 0"
    yield f"{name}_wave:"
    yield f".hword {int(wave.compressed)}, {0 if wave.loop_start is None else 0x4000}"
    yield f".word {round(wave.rate_hz * 1024)}, {wave.loop_start or 0}, {len(wave.samples)}"
    for start in range(0, len(data), 16):
        yield ".byte " + ", ".join(map(str, data[start : start + 16]))


def main() -> None:
    match sys.argv[1:]:
        case ["instruments"]:
            waves = instruments()
        case ["probes"]:
            waves = probes()
        case _:
            sys.exit("usage: waves.py instruments|probes")
    for name, wave in waves.items():
        print("\n".join(assembly(name, wave)))


if __name__ == "__main__":
    main()
