; The addresses that programs call and read, in order, under their usual names.

; Applesoft.
        .segment "LOW"
        .org $D39A
        stub $D39A, "BLTU2", move_up
; Small programs call the last instructions of CLEAR, to zero two variables.
        entry $D690, "the end of CLEAR"
        lda #0
        sta $7A
        sta $14
        rts
        stub $DAFB, "CRDO", print_return
        stub $DB3A, "STROUT", print_string
        stub $DB5C, "OUTDO", print_ascii
; DOS tells Applesoft from Integer BASIC by its first byte, a JMP.
        byte_at $E000, $4C
basic = $E000
        record $E000, MISSING, "Applesoft BASIC"
        record $E003, MISSING, "Applesoft BASIC"

        .segment "HIGH"
        .org $F273
        stub $F273, "NORMAL", set_normal
        entry $F390, "GR"
        bit show_low_res
        jmp set_graphics
        stub $F399, "TEXT", first_text_page
        stub $F3D8, "HGR2", second_hires_page
        stub $F3E2, "HGR", first_hires_page
        entry $F3F2, "HCLR"
        lda #0
        entry $F3F4, "BKGND0"
        sta hires_bits
        stub $F3F6, "BKGND", fill
        stub $F411, "HPOSN", position
        stub $F457, "HPLOT0", plot_at
        stub $F45A, "HPLOT1", plot_dot
        stub $F47E, "COLOR_SHIFT", shift_colour
        stub $F48A, "MOVE_RIGHT", step_right
        stub $F504, "MOVE_DOWN", step_down
        stub $F53A, "HGLIN", line_to
        .res $F5B2 - *
dot_masks:
        readable dot_masks, 7
        .repeat 7, dot
        .byte $80 | 1 << dot
        .endrepeat
        entry $F601, "DRAW0"
        stx shape
        sty shape + 1
        entry $F605, "DRAW1"
        clc
        jmp draw_shape
        entry $F65D, "XDRAW0"
        stx shape
        sty shape + 1
        entry $F661, "XDRAW1"
        sec
        jmp draw_shape
        stub $F6EC, "HCOLOR", set_hires_colour
        stub $F6F0, "HCOLOR1", set_hires_colour
        .res $F6F6 - *
colours:
        readable colours, 8
        .repeat 8, number
        .byte (number & 1) * $2A | (number >> 1 & 1) * $55 | (number >> 2) * $80
        .endrepeat

; The Monitor.
        stub $F800, "PLOT", plot
        stub $F80E, "PLOT1", plot_in_same_row
        stub $F819, "HLINE", horizontal_line
        stub $F828, "VLINE", vertical_line
        stub $F832, "CLRSCR", clear_all
        stub $F836, "CLRTOP", clear_top
        stub $F847, "GBASCALC", find_plot_base
        stub $F85F, "NEXTCOL", next_colour
        stub $F864, "SETCOL", set_colour
        stub $F871, "SCRN", read_block
; Gives the high half of A if carry is set, and otherwise the low half. Boot sectors call the shifts.
        entry $F879, "SCRN2"
pick_nibble:
        bcc low_nibble
        entry $F87B, "the shifts of SCRN2"
        .repeat 4
        lsr
        .endrepeat
low_nibble:
        and #$0F
        rts
        entry $F940, "PRNTYX"
        tya
        stub $F941, "PRNTAX", print_a_and_x
        stub $F944, "PRNTX", print_x
        entry $F948, "PRBLNK"
        ldx #3
        stub $F94A, "PRBL2", print_spaces
        stub $FA40, "IRQ", interrupt
monitor_break = $FA59
        record monitor_break, MISSING, "the Monitor's handler of BRK"
        stub $FA62, "RESET", reset
        stub $FAA6, "PWRUP", reset
; ProDOS, up to version 2.0.3, starts only on a machine that has this name.
        .res $FB09 - *
        readable $FB09, 8
        .repeat 8, letter
        .byte .strat("APPLE ][", letter) | $80
        .endrepeat
        stub $FB1E, "PREAD", read_paddle
        stub $FB2F, "INIT", init_screen
        stub $FB36, "TEXT", first_text_page
        stub $FB39, "SETTXT", set_text
        stub $FB40, "SETGR", set_graphics
        stub $FB4B, "SETWND", set_window
        stub $FB5B, "TABV", go_to_row
        stub $FB6F, "SETPWRC", set_reset_check
; These two say that this is a IIe. With a 65C02 the emulator changes the second to an enhanced IIe's.
        byte_at $FBB3, $06
        byte_at $FBC0, $EA
        stub $FBC1, "BASCALC", find_text_base

; A pause of WAIT($40), and then 192 toggles that are 546 cycles apart. The four addresses and the
; cycles between them leave no choice of instructions.
        entry $FBD9, "BELL1", EXACT
bell_if_asked:
        cmp #$87
        bne bell_done
        entry $FBDD, "BELL", EXACT
; Programs read this opcode to tell a IIe from the Macintosh's IIe card.
        readable $FBDD, 1
        lda #$40
        jsr wait
        entry $FBE2, "BELL1.2", EXACT
        ldy #192
        entry $FBE4, "BELL2", EXACT
bell_toggle:
        lda #12
        jsr wait
        lda speaker
        dey
        bne bell_toggle
bell_done:
        rts

        stub $FBF0, "STORADV", store_and_advance
        stub $FBF4, "ADVANCE", advance
        stub $FBFD, "VIDOUT", show
        stub $FC10, "BS", back_space
        stub $FC1A, "UP", cursor_up
        entry $FC22, "VTAB"
        lda row
        stub $FC24, "VTABZ", find_row
        stub $FC42, "CLREOP", clear_to_bottom
        stub $FC58, "HOME", home
        stub $FC62, "CR", new_line
        stub $FC66, "LF", line_feed
        stub $FC70, "SCROLL", scroll
        entry $FC9C, "CLREOL"
        ldy column
        stub $FC9E, "CLREOLZ", clear_from_y

; Takes (5A² + 27A + 26) / 2 cycles with its JSR: a countdown from each number from A to 1.
        entry $FCA8, "WAIT", EXACT
wait:   cmp #0
@outer: pha
@inner: sbc #1
        bne @inner
        pla
        sbc #1
        bne @outer
        rts

        stub $FCBA, "NXTA1", next_source
        stub $FD0C, "RDKEY", read_key
        entry $FD1B, "KEYIN"
key_in: jmp wait_for_key
        stub $FD35, "RDCHAR", read_key
        stub $FD67, "GETLNZ", read_line_below
        stub $FD6A, "GETLN", read_line_after_prompt
        stub $FD6F, "GETLN1", read_line
        stub $FD8B, "CROUT1", print_return_after_clearing
        stub $FD8E, "CROUT", print_return
        stub $FDDA, "PRBYTE", print_byte
        stub $FDE3, "PRHEX", print_digit
        entry $FDED, "COUT"
character_out:
        jmp (output_hook)
        entry $FDF0, "COUT1"
screen_out:
        jmp show_masked
        stub $FDF6, "COUTZ", show_unmasked
; On a IIgs this would clear carry.
        entry $FE1F, "IDROUTINE", EXACT
        rts
        stub $FE2C, "MOVE", move
        stub $FE80, "SETINV", set_inverse
        stub $FE84, "SETNORM", set_normal
        entry $FE89, "SETKBD"
        lda #0
        stub $FE8B, "INPORT", input_from_slot
        entry $FE93, "SETVID"
        lda #0
        stub $FE95, "OUTPORT", output_to_slot
        stub $FF2D, "PRERR", print_error
        stub $FF3A, "BELL by COUT", print_bell
        stub $FF3F, "RESTORE", restore
        stub $FF4A, "SAVE", save
; Programs call this RTS to learn their own address, and read it to set V.
        entry $FF58, "IORTS", EXACT
        readable $FF58, 1
        rts

        .res $FFFA - *
        readable $FFFA, 6
        .word $03FB, $FA62, $FA40
