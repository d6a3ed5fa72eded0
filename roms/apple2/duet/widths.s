; The extremes of period and pulse width: widths that come to 0, and 0 halvings, which means 256.
        .include "notation.inc"

        play 2, 1, 255
        .repeat 10, halvings
        instruments halvings, 9 - halvings
        play 2, 255, 2 + halvings
        .endrepeat
        instruments 255, 1
        play 3, 3, 1
; The byte after the end mark is read too, and takes a cycle less if it is not 0.
        .byte 0, 1, 0
