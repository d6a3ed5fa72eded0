; A substitute for the Apple II's ROM, which has only what programs usually call.
;
; It is written from the published descriptions of the entry points: their addresses, registers and
; zero-page variables. Only those marked EXACT also take the real routine's cycles.
;
; The emulator reads the directory at $C400 to learn what a program may call or read. A record is
; an address, a kind and a name that ends in 0. An address of 0 ends the list.

        .feature org_per_seg

EXACT   = 0     ; a routine that takes the real one's cycles
ROUGH   = 1     ; a routine that takes other cycles
DATA    = 2     ; a byte that may be read
MISSING = 3     ; a part that is left out, listed for its name

.macro record address, kind, name
        .pushseg
        .segment "DIRECTORY"
        .word address
        .byte kind
        .asciiz name
        .popseg
.endmacro

; Continues at `address`, which a program may call.
.macro entry address, name, kind
        .res address - *
        .ifblank kind
                record address, ROUGH, name
        .else
                record address, kind, name
        .endif
.endmacro

; An entry whose code lies elsewhere.
.macro stub address, name, target
        entry address, name
        jmp target
.endmacro

; Lets the `count` bytes from `address` on be read.
.macro readable address, count
        .repeat count, offset
                record address + offset, DATA, ""
        .endrepeat
.endmacro

.macro byte_at address, value
        .res address - *
        readable address, 1
        .byte value
.endmacro

        .include "rom/names.s"

        .segment "CODE"
        .include "rom/system.s"
        .include "rom/text.s"
        .include "rom/low-res.s"
        .include "rom/high-res.s"
        .include "rom/auxiliary.s"
        .include "rom/entries.s"
