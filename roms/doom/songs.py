"""The demo songs. They bear the stock lump names only so that the game's table finds them."""

from score import BEND_CENTRE, Kind, Song

KEYS, BELL, ORGAN, GUITAR, BASS, STRINGS, BRASS, FLUTE, LEAD = 4, 11, 16, 29, 33, 48, 61, 73, 80
DRUMS = None
LEFT, RIGHT = 20, 108


def title() -> Song:
    """A fanfare. Its last chord asks for 13 voices, so on OPL2 some are stolen."""
    song = Song(steps=40, step_ticks=16)
    song.part(BRASS).play("d4:3 d4:1 a4:4 bb4:2 a4 g4 c5 d5+a4+f#4:18", 124)
    song.part(BASS).play("d2:8 bb1:4 c2 d2:18", 124)
    song.part(STRINGS, LEFT).play("f3+a3:8 f3+bb3:4 g3+c4 d3+a3+d4:18", 96).slide(Kind.VOLUME, 24, 10, 64, 16)
    song.part(BELL, RIGHT).play("-:16 d6:2 a5 f#5 a5 d6:8", 100)
    song.part(DRUMS).play("K:4 K S:2 S T:1 T t t K+C:16", 120)
    return song


def chase() -> Song:
    """Four quick bars in A minor, with bends in the lead."""
    song = Song(steps=64, step_ticks=15)
    lead = song.part(LEAD, RIGHT)
    lead.play("a4:3 c5 e5:2 d5:6 c5:2  a4:3 c5 f5:2 e5:4 c5  b4:3 d5 g5:2 f5 e5 d5 c5  b4:4 g#4 e5:8", 116)
    lead.slide(Kind.BEND, 8, 2, 0, BEND_CENTRE).slide(Kind.BEND, 56, 3, 0, BEND_CENTRE)
    bars = [("a1", "a2"), ("f1", "f2"), ("g1", "g2"), ("e1", "e2")]
    song.part(BASS).play(" ".join(f"{low}:2 {low} {high} {low} " * 2 for low, high in bars), 124)
    chords = ["a2+e3", "f2+c3", "g2+d3", "e2+b2"]
    song.part(GUITAR, LEFT).play(" ".join(f"{it}:3 {it} {it}:2 -:2 {it} {it}:4" for it in chords), 92)
    beat = "K+h:2 h S h K K+h S h "
    song.part(DRUMS).play(beat * 3 + "K+h:2 h S h S:1 S T T t t S S", 112)
    return song


def prowl() -> Song:
    """Two slow bars in C minor and two faster ones, with an organ that crosses from side to side."""
    song = Song(steps=64, step_ticks=24, tempos={0: 92, 32: 126})
    flute = song.part(FLUTE)
    flute.play("g4:6 c5:2 eb5:4 d5:2 c5  ab4:6 c5:2 g4:8  f4:2 ab4 c5 f5 eb5:4 c5  d5:4 b4 g4:8", 120)
    flute.slide(Kind.BEND, 24, 2, 192, BEND_CENTRE)
    song.part(BASS).play("c2:6 g1:2 c2:4 bb1  ab1:6 eb2:2 c2:4 g1  f1:4 ab1 c2 ab1  g1 b1 d2 g1", 120)
    organ = song.part(ORGAN, LEFT).play("eb3+g3:16 eb3+ab3:8 eb3+g3 f3+ab3:16 f3+b3", 78)
    organ.slide(Kind.PAN, 16, 32, LEFT, RIGHT).slide(Kind.VOLUME, 54, 8, 64, 28)
    song.part(DRUMS).play("K:4 h t h " * 2 + "K:2 h S h " * 3 + "K T t t", 100)
    return song


def tally() -> Song:
    """Three bright bars in F."""
    song = Song(steps=48, step_ticks=17)
    song.part(BELL, RIGHT).play(
        "c5:2 f5 a5:3 g5:1 f5:4 c5  d5:2 f5 bb5:3 a5:1 g5:4 e5  f5:2 a5 g5 e5 f5:8", 118
    )
    chords = ["a3+c4", "a3+c4", "bb3+d4", "bb3+e4", "g3+c4", "a3+c4"]
    song.part(KEYS, LEFT).play(" ".join(f"-:2 {it} - {it}" for it in chords), 100)
    song.part(BASS).play("f2:4 c2 f2 a1 bb1 d2 c2 g1 c2 e2 f2 c2", 120)
    song.part(DRUMS).play("K:2 h S h " * 6, 96)
    return song


def epilogue() -> Song:
    """A slow close in E minor, over two-voice strings that swell and fade."""
    song = Song(steps=48, step_ticks=26)
    song.part(FLUTE, RIGHT).play("b4:6 a4:2 g4:4 e4  c5:6 b4:2 a4:4 f#4  g4:2 a4 f#4:4 e4:8", 118)
    strings = song.part(STRINGS, LEFT, volume=32).play("g3+b3:16 e3+a3:8 d#3+a3 e3+b3 e3+g3", 100)
    strings.slide(Kind.VOLUME, 1, 8, 32, 64).slide(Kind.VOLUME, 39, 8, 64, 24)
    song.part(KEYS).play("e2:4 b2 e3 b2 a2 c3 b2 f#2 g2 b2 e2:8", 110)
    return song
