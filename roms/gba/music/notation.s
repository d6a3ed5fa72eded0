@ MP2K songs and voices as assembler macros. Times are in ticks, 24 to the quarter note.

@ Keys: C4 is middle C (60), Fs4 is F sharp and Bb4 is B flat. R is a rest in a `phrase`.
        .macro  name_keys n
        .set    semitone, 0
        .irp    key, C\n, Cs\n, D\n, Eb\n, E\n, F\n, Fs\n, G\n, Gs\n, A\n, Bb\n, B\n
        .set    \key, 12 * \n + 12 + semitone
        .set    semitone, semitone + 1
        .endr
        .endm
        .irp    octave, 1, 2, 3, 4, 5, 6, 7
        name_keys \octave
        .endr
        .set    R, -1

        .macro  song label, voices, reverb, priority, tracks:vararg
        .set    track_count, 0
        .irp    track, \tracks
        .set    track_count, track_count + 1
        .endr
        .balign 4, 0
\label: .byte   track_count, 0, \priority, \reverb
        .word   \voices, \tracks
        .endm
        .set    REVERB, 0x80            @ without this bit, a song keeps the level that it finds

@ Sets `length_index` and `length_ticks` to the longest encodable length within `ticks`.
        .macro  fit_length ticks
        .set    length_index, 24
        .set    length_ticks, 24
        .if     \ticks < 24
        .set    length_index, \ticks
        .set    length_ticks, \ticks
        .endif
        .irp    length, 28,30,32,36,40,42,44,48,52,54,56,60,64,66,68,72,76,78,80,84,88,90,92,96
        .if     \length <= \ticks
        .set    length_index, length_index + 1
        .set    length_ticks, \length
        .endif
        .endr
        .endm

        .macro  wait ticks
        fit_length (\ticks)
        .byte   0x80 + length_index
        .if     \ticks > length_ticks
        .set    wait_left, \ticks - length_ticks
        wait    wait_left
        .endif
        .endm

@ Starts a note, and does not wait for it.
        .macro  note ticks, key, velocity=127
        fit_length (\ticks)
        .byte   0xCF + length_index, \key, \velocity
        .if     \ticks > length_ticks
        .byte   \ticks - length_ticks
        .endif
        .endm

        .macro  tie key, velocity=127
        .byte   0xCF, \key, \velocity
        .endm

@ Plays "key ticks" pairs in turn, as the latest `touch` says.
        .macro  phrase key, ticks, more:vararg
        .if     \key != R
        note    (\ticks-touch_gap), \key, touch_velocity
        .endif
        wait    \ticks
        .ifnb   \more
        phrase  \more
        .endif
        .endm

@ Sets the velocity for `phrase`, and by how many ticks each note ends early.
        .macro  touch velocity, gap
        .set    touch_velocity, \velocity
        .set    touch_gap, \gap
        .endm

@ Defines a command whose arguments are bytes. `centre` is added to the first.
        .macro  command name, opcode, centre=0
        .macro  \name value, more:vararg
        .byte   \opcode
        .ifnb   \value
        .byte   \centre + (\value)
        .endif
        .ifnb   \more
        .byte   \more
        .endif
        .endm
        .endm

        command fine, 0xB1
        command pend, 0xB4
        command prio, 0xBA
        command keysh, 0xBC
        command voice, 0xBD
        command vol, 0xBE
        command pan, 0xBF, 64
        command bend, 0xC0, 64
        command bendr, 0xC1
        command lfos, 0xC2
        command lfodl, 0xC3
        command mod, 0xC4
        command modt, 0xC5
        command tune, 0xC8, 64
        command port, 0xCC
        command xcmd, 0xCD
        command eot, 0xCE

        .macro  goto target
        .byte   0xB2
        .4byte  \target
        .endm

        .macro  patt target
        .byte   0xB3
        .4byte  \target
        .endm

        .macro  repeat passes, target
        .byte   0xB5, \passes
        .4byte  \target
        .endm

        .macro  memacc operation, cell, operand, target
        .byte   0xB9, \operation, \cell, \operand
        .ifnb   \target
        .4byte  \target
        .endif
        .endm

        .macro  tempo bpm
        .byte   0xBB, (\bpm) / 2
        .endm

        .macro  setup number, volume, position=0
        voice   \number
        vol     \volume
        pan     \position
        .endm

        .macro  lfo target, depth, speed, delay=0
        modt    \target
        lfos    \speed
        lfodl   \delay
        mod     \depth
        .endm
        .set    VIBRATO, 0
        .set    TREMOLO, 1
        .set    AUTO_PAN, 2

@ Voice types.
        .set    PCM, 0
        .set    SQUARE1, 1
        .set    SQUARE2, 2
        .set    WAVE, 3
        .set    NOISE, 4
        .set    FIXED, 0x08
        .set    REVERSE, 0x10
        .set    COMPRESSED, 0x20
        .set    KEY_SPLIT, 0x40
        .set    RHYTHM, 0x80

        .macro  voices label
        .balign 4, 0
\label:
        .set    voice_number, 0
        .endm

@ Adds a voice to the latest `voices`, and makes `name` its number. `source` is a wave, a duty or
@ a noise width.
        .macro  patch name, type, source, a, d, s, r, key=C4, length=0, pan_sweep=0
        .set    \name, voice_number
        .set    voice_number, voice_number + 1
        .byte   \type, \key, \length, \pan_sweep
        .word   \source
        .byte   \a, \d, \s, \r
        .endm

        .macro  split name, type, sub_voices, key_map=0
        .set    \name, voice_number
        .set    voice_number, voice_number + 1
        .word   \type, \sub_voices, \key_map
        .endm
