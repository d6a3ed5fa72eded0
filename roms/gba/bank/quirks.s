@ One song for each bug or oddity of the original that a faithful driver must keep.

@ The sum of the channels wraps; it never clips.
        test    "mixer-wrap-around"
        track   FULL_SCALE, 127
        .irp    key, C4, G4, C5, E5
        tie     \key
        wait    4
        .endr
        eot     C4
        eot     G4
        eot     C5
        eot     E5
        wait    44
        fine
        end_test

@ The last sample leans toward the next byte in memory, not toward the loop start.
        test    "interpolation-past-end"
        track   CLIFF, 127
        phrase  C4 10, C1 20
        each_voice C3, 10, LOOPED_CLIFF
        wait    20
        fine
        end_test

@ At 13379 Hz these keys step by about 53, 125, 140, 281 and 750 samples. From 128 on, bits are left
@ behind in the fraction; from 512 on, the step itself overflows.
        test    "step-of-128-samples"
        track   LOOPED
        keysh   48
        phrase  84 6, 99 6, 101 6, 113 6
        keysh   60
        phrase  118 6, R 30
        fine
        end_test

@ The held note misses the first changes, which come with a note, and catches up at the next.
        test    "note-on-clears-dirty-flags"
        track   SQ1
        tie     C4
        wait    10
        vol     40
        bend    40
        voice   RAMP
        note    6, G4
        wait    25
        pan     1
        wait    10
        tune    1
        wait    15
        fine
        end_test

@ In sustain, a volume change sends the old level again. The wave channel catches up by itself.
        test    "stale-psg-level"
        .irp    number, SQ2_LOW_SUSTAIN, SAW_STAGES
        track   \number, 127
        tie     C4
        wait    32
        steps   vol, 18, 30, 127, 126
        fine
        .endr
        end_test

@ A peak of 1 or 0, which rounding easily turns into silence or noise.
        test    "quiet-noise-note"
        track   HISS_DECAY
        .irp    volume, 16, 9, 8, 20
        vol     \volume
        phrase  60 16
        .endr
        fine
        end_test

@ Such a note never sounds, though the PSG channel is still switched off.
        test    "released-in-first-frame"
        .irp    number, SLOW_RELEASE, SQ1_STAGES, SAW_STAGES
        track   \number
        tie     C4
        eot
        wait    20
        tempo   450
        note    1, E4
        wait    60
        note    4, G4                   @ long enough to sound
        wait    60
        fine
        .endr
        end_test

@ Above speed 64, phase + speed can pass 255 and land on the falling half of the triangle.
        test    "unwrapped-lfo-sum"
        track   SQ1
        mod     21
        tie     A4
        steps   lfos, 16, 65, 100, 127, 200, 255
        fine
        end_test

@ Tremolo takes a centred note's peak past 15. NRx2 drops the top bit, and the wave channel reads
@ beyond its table of volumes.
        test    "psg-peak-overflow"
        .irp    number, SQ1, TRIANGLE
        track   \number, 127
        lfo     TREMOLO, 100, 4
        phrase  C4 5, C4 5, C4 5, C4 5, C4 5, C4 5, R 34
        pan     -30                     @ hard left, where the peak is clamped
        phrase  E4 8, E4 8
        fine
        .endr
        end_test

@ Adding 1 to every negative echo is not rounding toward zero: it also moves exact results.
        test    "reverb-rounding", reverb=64
        track   RAMP, 20
        phrase  C2 10, R 54
        fine
        end_test
