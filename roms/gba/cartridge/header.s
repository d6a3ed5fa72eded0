@ The cartridge header and the first instructions. The logo is left blank: emulators do not need it.

        .section .header, "ax"
        .arm
        .global _start
_start: b       boot
        .space  156

        .set    header_sum, 0
        .macro  summed bytes:vararg
        .irp    value, \bytes
        .byte   \value
        .set    header_sum, header_sum + \value
        .endr
        .endm

        summed  'E', 'A', 'R', 'W', 'I', 'T', 'N', 'E', 'S', 'S', 0, 0  @ title
        summed  'E', 'W', 'D', 'E', '0', '0'                            @ game and maker codes
        summed  0x96
        .space  10
        .byte   -(header_sum + 0x19) & 0xFF                             @ complement check
        .space  2

boot:   ldr     sp, =0x03007F00
        ldr     r0, =main
        bx      r0
