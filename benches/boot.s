@ The sound-only boot as a program, so that another emulator can play the song that we play.
@ It halts between frames. peer.py appends it to a cartridge and fills in the words at its end.
        .syntax unified
        .arm
        ldr     r0, =0x04000200
        ldr     r1, =0x4014
        strh    r1, [r0, #4]            @ WAITCNT
        adr     r3, block
        ldm     r3, {r1, r2, r3}
1:      subs    r3, #4
        ldrpl   r4, [r1, r3]
        strpl   r4, [r2, r3]
        bpl     1b
        ldr     r0, init
        bl      call
        ldr     r0, start
        ldr     r1, song
        bl      call
        adr     r1, acknowledge
        mov     r0, #0x04000000
        str     r1, [r0, #-4]           @ the IRQ vector
        mov     r1, #8
        strh    r1, [r0, #4]            @ DISPSTAT: interrupt at VBlank
        mov     r1, #1
        str     r1, [r0, #0x200]        @ IE
        str     r1, [r0, #0x208]        @ IME
2:      swi     0x50000                 @ VBlankIntrWait
        ldr     r0, vsync
        bl      call
        ldr     r0, main
        bl      call
        b       2b

@ Calls r0 with the argument r1.
call:   mov     r2, r0
        mov     r0, r1
        bx      r2

acknowledge:
        mov     r0, #0x04000000
        mov     r1, #1
        strh    r1, [r0, #-8]           @ the BIOS's flags
        add     r0, #0x200
        strh    r1, [r0, #2]            @ IF
        bx      lr
        .pool

block:  .word   0, 0, 0                 @ code to copy to IWRAM: from, to, bytes
init:   .word   0
start:  .word   0
vsync:  .word   0
main:   .word   0
song:   .word   0
