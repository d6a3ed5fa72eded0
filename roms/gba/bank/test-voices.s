@ The voices of the test songs. At the default tempo a tick is a frame, so times can be read off.

        voices  test_voices
        patch   RAMP, PCM, ramp_wave, 255, 0, 255, 0
        patch   SLOW_RELEASE, PCM, ramp_wave, 255, 0, 255, 200
        patch   ALL_STAGES, PCM, ramp_wave, 70, 220, 120, 170
        patch   NO_SUSTAIN, PCM, ramp_wave, 255, 128, 0, 100
        patch   NO_ATTACK, PCM, ramp_wave, 0, 0, 255, 0
        patch   ONE_SHOT, PCM, chirp_wave, 255, 0, 255, 0
        patch   LOOPED, PCM, looped_chirp_wave, 255, 0, 255, 0
        patch   TINY_LOOP, PCM, tiny_loop_wave, 255, 0, 255, 0
        patch   FULL_SCALE, PCM, full_scale_wave, 255, 0, 255, 0
        patch   CLIFF, PCM, cliff_wave, 255, 0, 255, 0
        patch   LOOPED_CLIFF, PCM, looped_cliff_wave, 255, 0, 255, 0
        patch   FIXED_ONE_SHOT, FIXED, chirp_wave, 255, 0, 255, 0
        patch   FIXED_LOOPED, FIXED, looped_chirp_wave, 255, 0, 255, 0
        patch   FIXED_TINY_LOOP, FIXED, tiny_loop_wave, 255, 0, 255, 0

        patch   SQ1, SQUARE1, 2, 0, 0, 15, 0
        patch   SQ1_SWEEP_UP, SQUARE1, 0, 0, 0, 15, 1, pan_sweep=0x26
        patch   SQ1_SWEEP_DOWN, SQUARE1, 1, 0, 0, 15, 1, pan_sweep=0x3B
        patch   SQ1_NO_SWEEP_TIME, SQUARE1, 3, 0, 0, 15, 0, pan_sweep=0x03
        patch   SQ1_PAN_BYTE, SQUARE1, 2, 0, 0, 15, 0, length=52, pan_sweep=0xA5
        patch   SQ1_STAGES, SQUARE1, 2, 1, 2, 8, 3
        patch   SQ1_FIXED, SQUARE1|FIXED, 2, 0, 0, 15, 0
        patch   SQ2, SQUARE2, 1, 0, 0, 15, 0
        patch   SQ2_LENGTH, SQUARE2, 3, 0, 0, 15, 0, length=48
        patch   SQ2_STAGES, SQUARE2, 0, 2, 1, 0, 1
        patch   SQ2_LOW_SUSTAIN, SQUARE2, 2, 0, 1, 4, 4
        patch   SQ2_FIXED, SQUARE2|FIXED, 2, 0, 0, 15, 0
        patch   TRIANGLE, WAVE, hum_table, 0, 0, 15, 0
        patch   SAW_LENGTH, WAVE, saw_table, 0, 0, 15, 0, length=230
        patch   SAW_STAGES, WAVE, saw_table, 1, 1, 7, 2
        patch   SAW_FIXED, WAVE|FIXED, saw_table, 0, 0, 15, 0
        patch   HISS, NOISE, 0, 0, 0, 15, 0
        patch   BUZZ, NOISE, 1, 0, 0, 15, 0
        patch   HISS_LENGTH, NOISE|FIXED, 0, 0, 0, 15, 0, length=50
        patch   HISS_STAGES, NOISE, 0, 1, 3, 10, 1
        patch   HISS_DECAY, NOISE, 0, 0, 5, 0, 0

        split   SPLIT, KEY_SPLIT, sub_voices, key_map-C4
        split   KIT, RHYTHM, sub_voices

        patch   BACKWARD, REVERSE, chirp_wave, 255, 0, 255, 0
        patch   BACKWARD_LOOPED, REVERSE, looped_chirp_wave, 255, 0, 255, 0
        patch   BACKWARD_FIXED, REVERSE|FIXED, chirp_wave, 255, 0, 255, 0
        patch   DPCM, COMPRESSED, dpcm_wave, 255, 0, 255, 0
        patch   DPCM_LOOPED, COMPRESSED, looped_dpcm_wave, 255, 0, 255, 0
        patch   DPCM_ROUGH, COMPRESSED, rough_dpcm_wave, 255, 0, 255, 0
        patch   DPCM_FIXED, COMPRESSED|FIXED, dpcm_wave, 255, 0, 255, 0
        patch   DPCM_BACKWARD, COMPRESSED|REVERSE, dpcm_wave, 255, 0, 255, 0
        patch   DPCM_BY_REVERSE_BIT, REVERSE, dpcm_wave, 255, 0, 255, 0
        patch   DPCM_TYPE_PLAIN_WAVE, COMPRESSED, chirp_wave, 255, 0, 255, 0

        voices  sub_voices
        patch   SUB_LEFT, PCM, chirp_wave, 255, 0, 255, 0, key=G4, pan_sweep=0x80
        patch   SUB_RIGHT, PCM, ramp_wave, 255, 0, 255, 0, key=C3, pan_sweep=0xFF
        patch   SUB_UNPANNED, FIXED, chirp_wave, 255, 0, 255, 0, pan_sweep=0x20
        patch   SUB_SQUARE, SQUARE1, 2, 0, 1, 8, 0, key=E5, pan_sweep=0x90
        patch   SUB_NOISE, NOISE, 1, 0, 1, 0, 0, key=70, pan_sweep=0xE0
        split   SUB_SPLIT, KEY_SPLIT, sub_voices, key_map-C4
        split   SUB_KIT, RHYTHM, sub_voices

saw_table:
        .byte   0x00, 0x11, 0x22, 0x33, 0x44, 0x55, 0x66, 0x77
        .byte   0x88, 0x99, 0xAA, 0xBB, 0xCC, 0xDD, 0xEE, 0xFF

@ For the keys from C4 to Fs4.
key_map:
        .byte   SUB_RIGHT, SUB_LEFT, SUB_SQUARE, SUB_NOISE, SUB_UNPANNED, SUB_SPLIT, SUB_KIT

@ XCMD numbers.
        .set    X_WAVE, 1
        .set    X_TYPE, 2
        .set    X_ATTACK, 4
        .set    X_DECAY, 5
        .set    X_SUSTAIN, 6
        .set    X_RELEASE, 7
        .set    X_ECHO_VOLUME, 8
        .set    X_ECHO_LENGTH, 9
        .set    X_LENGTH, 10
        .set    X_PAN_SWEEP, 11
        .set    X_WAIT, 12
        .set    X_SAMPLE_OFFSET, 13

@ Plays one note on each of the voices in turn.
        .macro  each_voice key, ticks, numbers:vararg
        .irp    number, \numbers
        voice   \number
        phrase  \key, \ticks
        .endr
        .endm

@ Gives a command each of the values in turn, `ticks` apart.
        .macro  steps name, ticks, values:vararg
        .irp    value, \values
        \name   \value
        wait    \ticks
        .endr
        .endm

        .macro  echo volume, frames
        xcmd    X_ECHO_VOLUME, \volume
        xcmd    X_ECHO_LENGTH, \frames
        .endm

        touch   127, 2
