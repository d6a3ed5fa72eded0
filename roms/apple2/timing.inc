; Macros for code whose every cycle counts.

; Spends exactly `cycles`, which is 0 or at least 2. An odd count changes N, V and Z.
.macro pad cycles
        .assert cycles = 0 || cycles >= 2, error, "no instruction takes one cycle"
        .if cycles .mod 2
                bit resource
                pad (cycles - 3)
        .else
                .repeat cycles / 2
                nop
                .endrepeat
        .endif
.endmacro

; A branch that costs 3 cycles when taken: one that crossed a page would cost 4.
.macro branch opcode, target
        opcode target
        .assert >* = >(target), lderror, "a branch crosses a page"
.endmacro

; Counts X up or down to zero: 5 cycles a count, less 1.
.macro delay opcode
        .local count
count:  opcode
        branch bne, count
.endmacro

; The same for a table that is indexed up to its last byte.
.macro within_page table, bytes
        .assert >(table) = >(table + bytes - 1), lderror, "a table crosses a page"
.endmacro
