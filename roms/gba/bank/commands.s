@ Test songs for the sequencer. Most use the PSG, which keeps their traces small.

@ Every wait and every note length, spread over four tracks and run at 3.4 ticks a frame.
        .macro  every_fourth_length first, count
        .set    index, \first
        .rept   \count
        .byte   0xCF + index, C3 + index, 100, 0x80 + index
        .set    index, index + 4
        .endr
        fine
        .endm

        test    "waits-and-lengths"
        track   SQ1
        tempo   510
        .byte   0x80
        every_fourth_length 1, 12
        track   SQ2
        every_fourth_length 2, 12
        track   TRIANGLE
        every_fourth_length 3, 12
        track   HISS
        every_fourth_length 4, 12
        end_test

        .set    N04, 0xD3
        .set    N96, 0xFF
        .set    TIE, 0xCF

        test    "gates-and-running-status"
        track   SQ1
        .irp    extra, 0, 1, 3, 6
        .byte   N04, C4, 100, \extra
        wait    12
        .endr
        .byte   TIE, D4, 90, 5          @ a gate byte gives a tie an end
        wait    8
        .byte   N04                     @ key and velocity persist
        wait    6
        .byte   E4                      @ the note command runs on, across a wait
        wait    6
        .byte   F4, 60
        wait    6
        .byte   N96, G4, 127, 127       @ the longest gate
        wait    6
        fine
        track   SQ2
        .byte   N04, C5, 100
        wait    6
        patt    1f                      @ arrives with a note command running
        tie     G4
        vol     30
        wait    6
        patt    1f                      @ and with VOL
        prio    1                       @ commands below VOICE leave the running status alone
        keysh   2
        .byte   110
        wait    6
        goto    2f
1:      .byte   72
        wait    6
        pend
2:      .byte   50
        wait    6
        fine
        end_test

@ Loops, with a tie that crosses the jump.
        test    "ties-and-goto"
        track   SQ1
1:      eot     G4
        wait    4
        tie     C4
        wait    6
        eot     D4                      @ no such note, but it sets the track's key
        wait    2
        eot
        wait    2
        eot     C4
        wait    10
        tie     G4
        wait    6
        goto    1b
        track   SLOW_RELEASE, 40
        tie     C4, 127
        wait    1
        tie     C4, 60
        wait    1
        tie     E4, 90
        wait    1
        eot                             @ the latest key
        wait    1
        eot     C4                      @ the newer of the two
        wait    1
        eot                             @ then the older
        wait    1
        voice   SQ2
1:      tie     G4                      @ the same key as the other track, and not its note
        wait    20
        eot
        wait    10
        goto    1b
        end_test

        test    "patterns-and-repeats"
        track   SQ1
        pend                            @ ignored at depth 0
        patt    2f
        patt    1f
        phrase  C6 8                    @ never reached
        fine
1:      phrase  C4 8
        patt    2f
        pend
2:      phrase  D4 8
        patt    3f
        pend
3:      tie     E4
        wait    8
        patt    4f                      @ the third level at first, then the fourth: the track ends
        pend
4:      phrase  F4 8
        pend
        track   SQ2
1:      phrase  C5 6
        repeat  3, 1b
1:      phrase  D5 6
        repeat  1, 1b
1:      phrase  E5 6
        repeat  2, 1b
        fine
        end_test

@ Loops. The two repeats of the second track share one counter, so the outer one never runs out.
        test    "endless-repeats"
        track   SQ1
1:      phrase  C4 12, G4 12
        repeat  0, 1b
        track   SQ2
1:      phrase  E5 8
        repeat  2, 1b
        phrase  C5 8
        repeat  3, 1b
        fine
        end_test

@ Plays a low note if the comparison holds, and a high one if not.
        .macro  branch operation, operand
        keysh   0
        memacc  \operation, 0, \operand, 1f
        keysh   12
1:      note    1, C4 + \operation
        wait    2
        .endm

        test    "memacc"
        track   SQ1
        memacc  0, 0, 200
        memacc  1, 0, 100               @ wraps to 44
        memacc  2, 0, 50                @ and back to 250
        memacc  0, 15, 122
        memacc  5, 0, 15                @ 128, where a signed comparison would go wrong
        memacc  3, 2, 0
        memacc  3, 1, 15
        memacc  3, 3, 15
        memacc  4, 3, 15                @ cells 1, 2 and 3 now hold 122, 128 and 244
        memacc  18, 0, 1                @ unassigned: three arguments and no effect
        .irp    operation, 6, 7, 8, 9, 10, 11
        branch  \operation, 127
        branch  \operation, 128
        branch  \operation, 129
        .endr
        .irp    operation, 12, 13, 14, 15, 16, 17
        branch  \operation, 1
        branch  \operation, 2
        branch  \operation, 3
        .endr
        memacc  0, 4, 1
        fine
        track   SQ2                     @ waits for the first track
        memacc  0, 4, 0
1:      wait    5
        memacc  6, 4, 0, 1b
        phrase  C5 8
        fine
        end_test

        test    "tempo"
        track   SQ1
        .irp    bpm, 60, 148, 152, 300, 510, 150
        tempo   \bpm
        phrase  C4 4, E4 4, G4 4
        .endr
        tempo   20
        phrase  C5 3
        fine
        end_test

        .macro  pcm_and_psg_tracks body
        .irp    number, RAMP, SQ1
        track   \number
        \body
        fine
        .endr
        .endm

        .macro  volume_steps
        tie     C4
        steps   vol, 2, 127, 64, 1, 0, 128, 255, 100
        steps   pan, 2, -64, -23, -21, 0, 21, 23, 63, 127, -65
        pan     0
        .irp    velocity, 0, 1, 64
        eot     C4
        tie     C4, \velocity
        wait    2
        .endr
        .endm

        test    "volume-and-pan"
        pcm_and_psg_tracks volume_steps
        track   SQ2                     @ the PSG takes a new pan only now and then, or at a note
        .irp    position, -64, -23, -22, -21, 0, 20, 21, 22, 63
        pan     \position
        phrase  E4 7
        .endr
        fine
        end_test

        .macro  pitch_steps
        tie     A4
        steps   keysh, 2, 12, -12, 0
        steps   bend, 2, -64, -1, 1, 63
        steps   bendr, 2, 12, 0, 127, 255, 2
        steps   tune, 2, -64, -1, 63
        .endm

        test    "pitch-controls"
        pcm_and_psg_tracks pitch_steps
        track   TRIANGLE
        wait    30
        pitch_steps
        fine
        end_test

        test    "lfo"
        track   SQ1
        mod     40                      @ at the default speed
        tie     A4
        wait    16
        lfos    0
        wait    3
        lfo     VIBRATO, 127, 9, 5
        phrase  A4 16, B4 16            @ each note starts the delay again
        tie     C5
        wait    9
        steps   modt, 5, TREMOLO, TREMOLO, AUTO_PAN, 3, VIBRATO
        mod     0
        wait    3
        fine
        track   RAMP
        tie     C4
        lfo     TREMOLO, 100, 30
        wait    10
        pan     40
        lfo     AUTO_PAN, 127, 30
        wait    10
        lfo     VIBRATO, 255, 30        @ the output overflows its byte
        wait    10
        fine
        end_test

        test    "lfo-during-rests"
        track   SQ1
        lfo     VIBRATO, 60, 13
        phrase  A4 12, R 17, A4 12, R 7, A4 16
        fine
        end_test

        test    "port-writes"
        track
        port    0x21, 0x22              @ NR51, NR21, NR22, NR23, NR24: a note by hand
        port    0x08, 0x80
        port    0x09, 0xA3
        port    0x0C, 0x06
        port    0x0D, 0x87
        wait    20
        port    0x20, 0x35              @ NR50
        port    0x30, 0x5A              @ wave RAM
        setup   SQ1, 100
        tie     C4
        wait    12
        port    0x00, 0x00              @ NR10, NR12 and NR51, which the driver reads back
        port    0x02, 0x95
        port    0x21, 0xCC
        vol     80
        wait    24
        port    0x20, 0x77
        fine
        end_test

        test    "extended-commands"
        track   RAMP
        xcmd    X_WAVE
        .4byte  looped_chirp_wave
        xcmd    X_ATTACK, 100
        .byte   X_DECAY, 180            @ by running status
        xcmd    X_SUSTAIN, 90
        xcmd    X_RELEASE, 120
        echo    30, 3
        phrase  C4 10, R 6
        xcmd    X_TYPE, FIXED
        phrase  C5 5, R 6
        voice   SQ2
        xcmd    X_TYPE, SQUARE1
        xcmd    X_LENGTH, 40
        xcmd    X_PAN_SWEEP, 0x2C
        phrase  C5 16
        voice   SQ2                     @ undoes the changes to the voice, but not the echo
        tie     E5
        wait    12
        xcmd    0
        phrase  C6 8                    @ never reached
        fine
        track   TRIANGLE
        tie     G4
        wait    20
        xcmd    3
        phrase  C6 8
        fine
        end_test

@ Each ends its track. No track picks a voice, so all play on the default square.
        test    "unassigned-opcodes"
        .set    start, 1
        .irp    opcode, 0xB6, 0xB7, 0xB8, 0xC6, 0xC7, 0xC9, 0xCA, 0xCB
        track
        vol     100
        xcmd    X_SUSTAIN, 15
        wait    start
        tie     C4 + start / 4
        wait    6
        .byte   \opcode
        phrase  C6 8
        fine
        .set    start, start + 8
        .endr
        end_test
