; Crosses from one page of memory into the next at each byte of a command, which takes extra cycles.
        .include "notation.inc"

        .repeat 257, index
                .if index .mod 85 <= 1
                play 2, C4, G3
                .else
                instruments 1 + index .mod 3, 2
                .endif
        .endrepeat
        finish
