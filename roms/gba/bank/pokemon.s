@ Test songs for what only the Pokémon revision has.

        test    "pokemon-reverse"
        track   BACKWARD
        phrase  C4 10, G5 8, C3 8
        each_voice E4, 12, BACKWARD_LOOPED, BACKWARD_FIXED
        wait    10
        fine
        end_test

@ No reversed note lands on sample 0, where the look-ahead would decode block 2^26 - 1 from open bus.
        test    "pokemon-dpcm"
        track   DPCM
        phrase  C4 10, C6 5
        each_voice G4, 8, DPCM_LOOPED, DPCM_ROUGH, DPCM_FIXED
        each_voice C3, 8, DPCM_BACKWARD
        each_voice C6, 5, DPCM_BY_REVERSE_BIT
        voice   DPCM_LOOPED
        keysh   48
        phrase  101 4                   @ skips whole blocks
        keysh   0
        vol     50
        note    4, C3                   @ two channels, one decoding buffer
        each_voice E3, 6, DPCM_ROUGH
        fine
        end_test

@ Silent, though its envelope runs and it holds a channel.
        test    "pokemon-compressed-type-plain-wave"
        track   DPCM_TYPE_PLAIN_WAVE
        phrase  C4 50
        each_voice C4, 10, ONE_SHOT
        fine
        end_test

        test    "pokemon-wait-and-offset"
        track   ONE_SHOT
        xcmd    X_SAMPLE_OFFSET
        .4byte  250
        each_voice C4, 7, ONE_SHOT, LOOPED, FIXED_ONE_SHOT, BACKWARD, DPCM
        each_voice C3, 7, DPCM_BACKWARD
        fine
        track   SQ1
        tempo   450
        .irp    ticks, 0, 1, 7, 260
        note    4, C5
        xcmd    X_WAIT
        .2byte  \ticks
        .endr
        fine
        end_test
