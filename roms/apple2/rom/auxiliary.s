; The IIe's page at $C300. Its code lies within it, since the language card may hide the rest.

        .segment "SLOT3"
        .org $C300
        entry $C300, "80-column firmware"
        rts
; Programs know the 80-column firmware by these bytes.
        .res $C305 - *
        .byte $38, 0, $18, 0, 0, 0, $01, $88
        stub $C311, "AUXMOVE", move_between_banks
        stub $C314, "XFER", transfer

; Copies a block to auxiliary memory if carry is set, and otherwise from it. It keeps the registers.
move_between_banks:
        pha
        tya
        pha
        lda is_reading_aux
        pha
        lda is_writing_aux
        pha
        sta read_aux
        sta write_main
        bcc @copy
        sta read_main
        sta write_aux
@copy:  ldy #0
@byte:  lda (move_from),y
        sta (move_to),y
        inc move_to
        bne @to
        inc move_to + 1
@to:    lda move_from
        cmp move_last
        lda move_from + 1
        sbc move_last + 1
        inc move_from
        bne @from
        inc move_from + 1
@from:  bcc @byte
        sta write_main
        pla
        bpl @written
        sta write_aux
@written:
        sta read_main
        pla
        bpl @read
        sta read_aux
@read:  pla
        tay
        pla
        rts

; Jumps to transfer_vector: in auxiliary memory if carry is set, and with its zero page if V is.
transfer:
        pha
        lda transfer_vector
        pha
        lda transfer_vector + 1
        sta read_main
        sta write_main
        bcc @bank
        sta read_aux
        sta write_aux
@bank:  sta transfer_vector + 1
        pla
        sta transfer_vector
        pla
        sta main_zero_page
        bvc @go
        sta aux_zero_page
@go:    jmp (transfer_vector)
