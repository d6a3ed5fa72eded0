@ The cartridge's players and songs. As in a game, the song table follows the player table.

        .macro  player tracks
        .pushsection .bss
        .balign 4
1:      .space  0x40
2:      .space  0x50 * \tracks
        .popsection
        .word   1b, 2b
        .hword  \tracks, 0
        .endm

        .section .rodata
        .balign 4
        .global gMPlayTable, gSongTable
gMPlayTable:
        player  16
        player  4

gSongTable:
        .word   harbour_morning, 0
        .word   lantern_waltz, 0
        .word   found_it, 0
        .word   0, 0

        .ifdef  HACK
        .global gEffectTable
gEffectTable:
        .word   found_it, 0x00010001
        .word   0, 0
        .endif

        .include "music/demos.s"
