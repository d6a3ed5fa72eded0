ENTRY(_start)

MEMORY {
    rom : ORIGIN = 0x08000000, LENGTH = 128K
    iwram : ORIGIN = 0x03000000, LENGTH = 0x7000
}

SECTIONS {
    .header : { *(.header) } > rom
    .text : { EXCLUDE_FILE(*mixer.o) *(.text*) . = ALIGN(4); } > rom

    .mixer : {
        mixer_start = .;
        *mixer.o(.text*)
        . = ALIGN(4);
        mixer_end = .;
    } > iwram AT > rom
    mixer_image = LOADADDR(.mixer);

    .rodata : { *(.rodata*) . = ALIGN(4); } > rom

    .bss (NOLOAD) : { *(.bss) } > iwram

    /* Where FireRed has it, so that even the DMA source addresses in a trace are the same. */
    .sound_info 0x03005F50 (NOLOAD) : { *(.bss.sound_info) } > iwram

    .data : { *(.data*) } > iwram
    ASSERT(SIZEOF(.data) == 0, "m4aSoundInit must work on zeroed RAM: nothing copies .data")
}
