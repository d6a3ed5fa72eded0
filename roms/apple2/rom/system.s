; Reset, interrupts, registers, paddles and block moves.

; Boots the disk in slot 6 or, with no controller there, waits at the keyboard. It does not beep,
; so that a trace holds only the program's own sound.
reset:  cld
        ldx #$FF
        txs
        jsr set_normal
        jsr init_screen
        jsr set_video
        jsr set_keyboard
        jsr home
        bit key_strobe
        lda #'*' | $80
        sta prompt
        lda #<monitor_break
        sta break_vector
        lda #>monitor_break
        sta break_vector + 1
        lda #<basic
        sta reset_vector
        lda #>basic
        sta reset_vector + 1
        jsr set_reset_check
        lda $C601
        cmp #$20
        bne @wait
        lda #$C6
        sta $01
        jmp $C600
@wait:  bit keyboard
        jmp @wait

set_reset_check:
        lda #$A5
        eor reset_vector + 1
        sta reset_check
        rts

interrupt:
        sta saved_registers
        pla
        pha
        and #$10
        bne @break
        lda saved_registers
        jmp (irq_vector)
@break: lda saved_registers
        plp
        jsr save
        pla
        sta break_address
        pla
        sta break_address + 1
        jmp (break_vector)

save:   php
        sta saved_registers
        stx saved_registers + 1
        sty saved_registers + 2
        tsx
        inx
        stx saved_registers + 4
        pla
        sta saved_registers + 3
        cld
        rts

restore:
        ldy saved_registers + 2
        ldx saved_registers + 1
        lda saved_registers + 3
        pha
        lda saved_registers
        plp
        rts

; Gives the position of paddle X in Y, at 11 cycles a count.
read_paddle:
        bit start_paddles
        ldy #$FF
@count: iny
        nop
        lda paddles,x
        bmi @count
        rts

; Steps move_from, and sets carry if it was at move_last.
next_source:
        lda move_from + 1
        cmp move_last + 1
        bne @step
        lda move_from
        cmp move_last
@step:  inc move_from
        bne @done
        inc move_from + 1
@done:  rts

move:   lda (move_from),y
        sta (move_to),y
        inc move_to
        bne @same_page
        inc move_to + 1
@same_page:
        jsr next_source
        bcc move
        rts

.macro decrement pointer
        lda pointer
        bne :+
        dec pointer + 1
:       dec pointer
.endmacro

; Copies a block from its end downward. Programs that cc65 compiles call this as they start.
move_up:
        ldy #0
@byte:  lda block_start
        cmp block_end
        lda block_start + 1
        sbc block_end + 1
        bcs @done
        decrement block_end
        decrement block_to_end
        lda (block_end),y
        sta (block_to_end),y
        bcc @byte
@done:  rts
