@ Test songs for voice types, envelopes, channel allocation and reverb.

        test    "pcm-voices"
        track   ONE_SHOT
        phrase  C4 10, G5 6, C3 5
        each_voice Fs4, 8, LOOPED, TINY_LOOP
        phrase  C7 5                    @ several loops to an output sample
        each_voice C2, 8, FIXED_ONE_SHOT, FIXED_LOOPED, FIXED_TINY_LOOP
        fine
        end_test

        test    "squares"
        track   SQ1
        each_voice C4, 14, SQ1, SQ1_SWEEP_UP, SQ1_SWEEP_DOWN, SQ1_NO_SWEEP_TIME, SQ1_PAN_BYTE
        fine
        track   SQ2
        each_voice G4, 30, SQ2, SQ2_LENGTH
        fine
        end_test

        test    "wave-and-noise"
        track   TRIANGLE
        each_voice C4, 12, TRIANGLE, TRIANGLE, SAW_LENGTH, TRIANGLE
        tie     E4
        steps   vol, 8, 127, 90, 60, 30, 8
        fine
        track   HISS, 60
        each_voice 60, 10, HISS, BUZZ, HISS_LENGTH, BUZZ
        tie     50
        steps   keysh, 4, 1, 2, 3, 4, 20
        fine
        end_test

        test    "fixed-psg"
        .irp    number, SQ1_FIXED, SQ2_FIXED, SAW_FIXED
        track   \number, 60
        phrase  C4 8, Cs4 8, D4 8, Eb4 8, B6 8
        keysh   60                      @ rounding up the highest period wraps it to 0
        phrase  127 8
        keysh   0
        tie     A5
        steps   bend, 2, 4, 8, 12, 16, 20
        fine
        .endr
        end_test

@ F4, Fs4, SUB_SPLIT and SUB_KIT lead to a split within a split, and are dropped.
        test    "key-split-and-rhythm"
        track   SPLIT
        phrase  C4 6, Cs4 6, D4 6, Eb4 6, E4 6, F4 4, Fs4 4
        voice   KIT
        phrase  SUB_LEFT 6, SUB_RIGHT 6, SUB_UNPANNED 6, SUB_SQUARE 6, SUB_NOISE 6
        phrase  SUB_SPLIT 4, SUB_KIT 4
        setup   KIT, 127, 63
        tie     SUB_RIGHT
        wait    2
        keysh   7
        wait    2
        eot     SUB_RIGHT               @ by the written key, not the drum's own
        wait    2
        setup   KIT, 127, -64
        phrase  SUB_LEFT 6              @ the drum's pan on top of the track's passes 255
        fine
        end_test

@ Fills up to twelve channels, so that notes are stolen and dropped whatever the game's mode.
        test    "pcm-allocation", priority=200
        track   RAMP, 16
        prio    10
        wait    4
        note    8, C5                   @ steals from an equal at a higher address
        wait    56
        fine
        track   SLOW_RELEASE, 16
        prio    10
        .irp    key, C3, D3, E3, F3, G3, A3, B3, C4, D4, E4, F4, G4, A4
        note    14, \key                @ the last ones steal from their own track
        .endr
        wait    12
        prio    0
        note    2, B4                   @ a released note goes first, though it is stronger
        wait    12
        fine
        track   RAMP, 16
        prio    10
        wait    2
        note    8, D5                   @ dropped: an equal at a lower address wins
        wait    4
        prio    9
        note    8, E5                   @ dropped
        prio    255                     @ saturates
        note    2, F5
        prio    11
        note    4, G5
        wait    10
        prio    0
        note    4, A5                   @ among released notes, the weakest goes
        note    4, B5
        wait    8
        fine
        end_test

        test    "psg-allocation"
        track   SQ1_STAGES
        wait    16
        note    20, E4                  @ steals from an equal at a higher address
        wait    16
        note    20, F4                  @ dropped: the third track is stronger by now
        wait    30
        fine
        track   SQ1_STAGES
        note    40, C4
        wait    4
        note    40, D4                  @ steals from itself
        wait    42
        note    12, G4                  @ takes a stronger note that has been released
        wait    16
        fine
        track   SQ1_STAGES
        wait    10
        note    20, C5                  @ dropped
        wait    14
        prio    1
        note    20, D5
        wait    30
        fine
        end_test

        test    "pcm-envelopes"
        track   ALL_STAGES
        phrase  C4 16, R 8, C4 4, R 6
        each_voice C4, 8, NO_SUSTAIN, NO_ATTACK
        echo    60, 4
        each_voice E4, 12, ALL_STAGES, NO_SUSTAIN
        echo    200, 0                  @ louder than the note, and held for one frame
        each_voice G4, 6, NO_SUSTAIN, ALL_STAGES
        wait    4
        fine
        end_test

        test    "psg-envelopes"
        .irp    number, SQ1_STAGES, SQ2_STAGES, SAW_STAGES, HISS_STAGES
        track   \number, 80
        phrase  C4 40, R 16, D4 6, R 8
        echo    100, 6
        phrase  E4 28, R 22
        echo    255, 200                @ as a signed count, this is over at once
        phrase  G4 6, R 14
        fine
        .endr
        end_test

        test    "extreme-keys"
        .irp    number, RAMP, SQ1, TRIANGLE, HISS
        track   \number, 60
        phrase  0 3, 20 3, 21 3, 22 3, 35 3, 36 3, 76 3, 77 3, 80 3, 81 3, 127 3
        tune    20
        keysh   -100
        phrase  40 3
        keysh   60
        phrase  106 3, 107 3, 118 3, 119 3
        keysh   127
        phrase  127 3
        keysh   0
        tie     40
        wait    2
        keysh   -100                    @ the same floor for a note that is already playing
        wait    3
        fine
        .endr
        end_test

        test    "reverb", reverb=100
        track   ONE_SHOT, 127, -50
        phrase  C4 8, R 16
        pan     50
        phrase  G4 6, R 40
        fine
        end_test
