@ The demo songs and their band. Each song fits in five PCM channels, the fewest in common use.

        .include "music/notation.s"

        voices  band
        patch   FLUTE, PCM, flute_wave, 90, 250, 205, 170
        patch   HARP, PCM, harp_wave, 255, 243, 0, 190
        patch   CELESTA, PCM, celesta_wave, 255, 250, 0, 215
        patch   STRINGS, PCM, strings_wave, 28, 253, 210, 200
        patch   BASS, PCM, bass_wave, 255, 249, 110, 130
        patch   REED, SQUARE1, 2, 1, 3, 11, 2
        patch   PLUCK, SQUARE2, 1, 0, 2, 3, 2
        patch   HUM, WAVE, hum_table, 1, 0, 15, 2
        split   DRUMS, RHYTHM, kit

        voices  kit
        patch   KICK, PCM|FIXED, kick_wave, 255, 0, 255, 200
        patch   SNARE, PCM|FIXED, snare_wave, 255, 0, 255, 200, pan_sweep=0xC8
        patch   HAT, NOISE, 0, 0, 1, 0, 0, key=78
        patch   CYMBAL, NOISE, 0, 0, 5, 0, 4, key=76

@ Two cycles of a triangle: with one, the wave channel sounds an octave below the squares.
hum_table:
        .rept   2
        .byte   0x8A, 0xCE, 0xFD, 0xB9, 0x75, 0x31, 0x02, 0x46
        .endr

        .include "music/harbour-morning.s"
        .include "music/lantern-waltz.s"
        .include "music/found-it.s"
        .include "build/instruments.s"
