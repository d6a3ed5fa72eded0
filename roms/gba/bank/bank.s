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

        list    "harbour-morning", harbour_morning
        list    "lantern-waltz", lantern_waltz
        list    "found-it", found_it
        .include "music/demos.s"

        .include "build/probes.s"

@ Keeps the mixer's look-ahead from the last wave inside the bank.
        .space  64
        .balign 4, 0
        .set    song_count, songs_listed
