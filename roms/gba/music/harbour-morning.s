@ Harbour Morning. G major, 4/4: a bar of introduction, then a loop of eight.
@ | G | D/F# | Em | Bm | C | G/B | Am D | G D |

        song    harbour_morning, band, REVERB+36, 0, harbour_flute, harbour_bass, harbour_drums, harbour_harp, harbour_reed, harbour_hum

harbour_flute:
        tempo   108
        setup   FLUTE, 100, 4
        lfo     VIBRATO, 3, 32, 16
        touch   112, 2
        phrase  R 72, G4 12, A4 12
1:      phrase  B4 24, D5 12, G5 36, Fs5 12, G5 12
        phrase  A5 36, Fs5 12, D5 48
        phrase  E5 24, G5 12, B5 36, A5 12, G5 12
        phrase  Fs5 36, D5 12, B4 48
        phrase  C5 12, E5 12, G5 24, A5 24, G5 12, E5 12
        phrase  D5 36, G5 12, B4 24, D5 24
        phrase  C5 12, E5 12, A5 24, Fs5 24, E5 12, Fs5 12
        phrase  G5 60, R 12, D5 12, C5 12
        goto    1b

harbour_bass:
        setup   BASS, 84
        touch   112, 4
        phrase  G2 48, D2 48
1:      phrase  G2 36, G2 12, D3 24, G2 24
        phrase  Fs2 36, Fs2 12, A2 24, Fs2 24
        phrase  E2 36, E2 12, B2 24, E2 24
        phrase  B2 36, B2 12, Fs2 24, B2 24
        phrase  C3 36, C3 12, G2 24, C3 24
        phrase  B2 36, B2 12, G2 24, B2 24
        phrase  A2 36, A2 12, D3 24, D2 24
        phrase  G2 36, G2 12, D2 24, Fs2 24
        goto    1b

        .macro  beat drum, velocity, hat_velocity
        .if     \drum != R
        note    8, \drum, \velocity
        .endif
        note    4, HAT, \hat_velocity
        wait    12
        .endm

harbour_drums:
        setup   DRUMS, 76
        wait    96
1:      patt    2f
        beat    R, 0, 40
        beat    SNARE, 96, 60
        beat    R, 0, 40
        repeat  7, 1b
        patt    2f
        touch   72, 1
        phrase  SNARE 12, SNARE 6, SNARE 6
        touch   96, 4
        phrase  SNARE 12
        goto    1b
2:      beat    KICK, 112, 60
        beat    R, 0, 40
        beat    SNARE, 96, 60
        beat    KICK, 72, 40
        beat    KICK, 104, 60
        pend

        .macro  ripple low, middle, high, top
        phrase  \low 12, \middle 12, \high 12, \top 12, \high 12, \middle 12, \high 12, \middle 12
        .endm

harbour_harp:
        setup   HARP, 66, -22
        touch   100, 0
        phrase  G3 12, D4 12, G4 12, B4 12, A3 12, D4 12, Fs4 24
1:      ripple  G3, D4, G4, B4
        ripple  A3, D4, Fs4, A4
        ripple  G3, B3, E4, G4
        ripple  Fs3, B3, D4, Fs4
        ripple  G3, C4, E4, G4
        ripple  G3, D4, G4, B4
        phrase  A3 12, C4 12, E4 12, A4 12, A3 12, D4 12, Fs4 12, A4 12
        phrase  G3 12, D4 12, G4 12, B4 12, A3 12, D4 12, Fs4 12, A4 12
        goto    1b

@ Answers the flute where it holds a note, then joins it from below.
harbour_reed:
        setup   REED, 44, 10
        lfo     VIBRATO, 2, 30, 18
        touch   100, 3
        wait    96
1:      phrase  R 96
        phrase  R 48, Fs4 12, G4 12, A4 24
        phrase  G4 48, R 48
        phrase  R 48, D4 12, E4 12, Fs4 24
        phrase  E4 48, C5 48
        phrase  B4 48, G4 48
        phrase  A4 24, C5 24, A4 24, C5 24
        phrase  B4 60, R 36
        goto    1b

harbour_hum:
        setup   HUM, 40
        touch   100, 4
        wait    96
1:      phrase  B3 96, A3 96, B3 96, D4 96, E4 96, D4 96, C4 96, B3 48, A3 48
        goto    1b
