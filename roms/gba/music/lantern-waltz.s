@ Lantern Waltz. A minor, 3/4: a loop of sixteen bars.
@ | Am | Dm | G | C | F | Dm | E | E7 | Am | Dm | G | C | F | E7 | Am | Am |

        song    lantern_waltz, band, REVERB+48, 0, lantern_celesta, lantern_bass, lantern_strings, lantern_drums, lantern_upper, lantern_lower

lantern_celesta:
        tempo   132
        setup   CELESTA, 104, -6
        touch   116, 1
1:      phrase  E5 36, D5 12, C5 12, E5 12,   F5 48, A5 24
        phrase  D5 36, C5 12, B4 12, D5 12,   E5 48, G5 24
        phrase  C5 36, B4 12, A4 12, C5 12,   D5 24, F5 24, E5 12, D5 12
        phrase  B4 48, Gs4 24,                E4 24, Gs4 24, B4 12, D5 12
        phrase  E5 36, A5 12, B5 12, C6 12,   A5 48, F5 24
        phrase  D5 36, G5 12, A5 12, B5 12,   G5 48, E5 24
        phrase  A5 24, F5 24, C5 24,          B4 24, E5 24, Gs5 24
        phrase  A5 96,                        R 24, C5 12, D5 12
        goto    1b

lantern_bass:
        setup   BASS, 80
        touch   112, 8
1:      phrase  A2 72, D2 72, G2 72, C3 48, G2 24, F2 72, D2 72, E2 72, E2 48, Gs2 24
        phrase  A2 72, D2 72, G2 72, C3 48, G2 24, F2 72, E2 72, A2 72, A2 48, E2 24
        goto    1b

lantern_strings:
        setup   STRINGS, 66, 18
        lfo     VIBRATO, 2, 24, 24
        touch   104, 3
1:      phrase  C4 72, D4 72, B3 72, C4 72, A3 72, A3 48, B3 24, Gs3 72, B3 48, D4 24
        phrase  C5 72, D5 48, C5 24, B4 72, C5 48, G4 24, A4 72, Gs4 48, B4 24, C5 72, A4 48, E4 24
        goto    1b

lantern_drums:
        setup   DRUMS, 60
1:      note    12, KICK, 88
        wait    24
        note    4, HAT, 56
        wait    24
        note    8, SNARE, 44
        wait    16
        note    4, HAT, 40
        wait    8
        goto    1b

@ The second and third beats of one bar for each key.
        .macro  offbeats keys:vararg
        .irp    key, \keys
        phrase  R 24, \key 24, \key 24
        .endr
        .endm

lantern_upper:
        setup   PLUCK, 44, -8
        touch   100, 12
1:      offbeats A4, A4, G4, G4, F4, F4, E4, E4, A4, A4, G4, G4, F4, E4, A4, A4
        goto    1b

lantern_lower:
        setup   HUM, 44
        touch   100, 14
1:      offbeats E4, F4, D4, E4, C4, D4, B3, D4, E4, F4, D4, E4, C4, D4, E4, C4
        goto    1b
