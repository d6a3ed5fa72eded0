; Low-resolution graphics. A byte holds two blocks, the upper one in its low four bits.

set_graphics:
        bit show_graphics
        bit show_mixed
        jsr clear_top
        lda #20
        jmp set_window

find_plot_base:
        row_address plot_base
        rts

next_colour:
        lda #3
        clc
        adc colour
set_colour:
        and #$0F
        sta colour
        .repeat 4
        asl
        .endrepeat
        ora colour
        sta colour
        rts

; Plots in row A and column Y.
plot:   lsr
        pha
        lda #$0F
        bcc @upper
        lda #$F0
@upper: sta nibble_mask
        pla
        jsr find_plot_base
plot_in_same_row:
        lda colour
        eor (plot_base),y
        and nibble_mask
        eor (plot_base),y
        sta (plot_base),y
        rts

horizontal_line:
        jsr plot
        jmp @check
@next:  iny
        jsr plot_in_same_row
@check: cpy line_right
        bcc @next
        rts

vertical_line:
        pha
        jsr plot
        pla
        cmp line_bottom
        bcs @done
        adc #1
        bcc vertical_line
@done:  rts

clear_all:
        lda #47
        bne clear_down_to
clear_top:
        lda #39
clear_down_to:
        sta line_bottom
        lda #0
        sta colour
        ldy #39
@column:
        lda #0
        jsr vertical_line
        dey
        bpl @column
        rts

; Gives the colour in row A and column Y.
read_block:
        lsr
        php
        jsr find_plot_base
        plp
        lda (plot_base),y
        jmp pick_nibble
