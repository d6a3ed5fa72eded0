@ songs.bin: the demo songs and the test songs, with no code, to be played on any game's driver.

        .text
bank:   .ascii  "EWSONGS1"
        .word   bank, song_count, song_table, song_names

@ The tables grow in subsections of their own, which the assembler places ahead of the songs.
        .text   1
song_table:
        .text   2
song_names:
        .text   4

        .set    songs_listed, 0
        .macro  list name, header
        .set    songs_listed, songs_listed + 1
        .text   1
        .word   \header, 0
        .text   2
        .word   .Lname\@
        .text   3
.Lname\@:
        .asciz  "\name"
        .text   4
        .endm

@ Begins a test song. Its header grows in a subsection too, by a pointer for each `track` up to
@ `end_test`. Every test sets the reverb, so that it inherits nothing from an earlier song.
        .macro  test name, reverb=0, priority=0
        list    "\name", .Lheader\@
        .text   5
        .balign 4, 0
.Lheader\@:
        .byte   (9f - . - 8) / 4, 0, \priority, REVERB + \reverb
        .word   test_voices
        .text   4
        .endm

        .macro  track number, volume=100, position=0
        .text   5
        .word   .Ltrack\@
        .text   4
.Ltrack\@:
        .ifnb   \number
        setup   \number, \volume, \position
        .endif
        .endm

        .macro  end_test
        .text   5
9:
        .text   4
        .endm

        list    "harbour-morning", harbour_morning
        list    "lantern-waltz", lantern_waltz
        list    "found-it", found_it
        .include "music/demos.s"

        .include "bank/test-voices.s"
        .include "bank/commands.s"
        .include "bank/sounds.s"
        .include "bank/quirks.s"
        .include "bank/pokemon.s"
        .include "build/probes.s"

@ Keeps the mixer's look-ahead from the last wave inside the bank.
        .text   6
        .space  64
        .set    song_count, songs_listed
