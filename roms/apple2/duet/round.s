; A short round, with rests in either voice and in both.
        .include "notation.inc"

        instruments 1, 2
        play 8, C4, REST
        play 8, E4, REST
        play 8, G4, C3
        play 8, F4, A3
        play 4, E4, G3
        play 4, D4, G3
        play 2, REST, REST
        play 8, REST, G3
        play 16, C5, C3
        finish
