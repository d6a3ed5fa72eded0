@ Found It. A jingle in C major, which ends.
@ | C Am | F G | C |

        song    found_it, band, REVERB+40, 0, found_celesta, found_bass, found_drums, found_strings, found_reed, found_pluck

found_celesta:
        tempo   152
        setup   CELESTA, 100, -8
        touch   116, 1
        phrase  E5 12, G5 12, C5 12, G5 12, E5 12, A5 24, G5 12
        phrase  F5 8, A5 8, C6 8, A5 24, G5 12, D5 12, A5 12, B5 12
        phrase  C6 96, R 24
        fine

found_bass:
        setup   BASS, 80
        touch   112, 4
        phrase  C3 24, G2 24, A2 24, E2 24, F2 24, A2 24, G2 24, B2 24, C3 84
        fine

found_drums:
        setup   DRUMS, 70
        touch   96, 2
        phrase  KICK 24, SNARE 24, KICK 24, SNARE 24, KICK 24, SNARE 24, KICK 24, SNARE 12, SNARE 12
        note    12, KICK, 104
        note    48, CYMBAL, 88
        wait    48
        fine

found_strings:
        setup   STRINGS, 60, 18
        touch   104, 2
        phrase  G4 48, E4 48, A4 48, B4 48, G4 84
        fine

found_reed:
        setup   REED, 52, 8
        lfo     VIBRATO, 3, 26, 20
        touch   100, 3
        phrase  C5 24, E4 24, C5 36, B4 12, C5 48, D5 24, F5 24, E5 84
        fine

found_pluck:
        setup   PLUCK, 44, -8
        touch   100, 2
        phrase  R 12, E4 24, G4 24, C4 24, E4 24, F4 24, C4 24, D4 24, G4 12
        phrase  C4 6, E4 6, G4 6, C5 6, E5 6, G5 24
        fine
