; The commands of an Electric Duet song. A period is in ticks of 72 cycles, and a duration is in
; units of 256 ticks, about 18 ms.

REST = 0
C3 = 108
G3 = 72
A3 = 64
C4 = 54
D4 = 48
E4 = 43
F4 = 41
G4 = 36
C5 = 27

; Each voice's pulse width is its period, halved this many times.
.macro instruments first, second
        .byte 1, first, second
.endmacro

.macro play duration, first, second
        .byte duration, first, second
.endmacro

.macro finish
        .byte 0, 0, 0
.endmacro
