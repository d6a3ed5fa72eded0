; Applesoft's high-resolution graphics. The cursor is plot_base, hires_column (also in Y) and
; dot_mask. A byte has seven dots, the leftmost in bit 0, and bit 7 picks their palette.

second_hires_page:
        bit show_page_2
        bit show_whole
        lda #$40
        bne open_hires_page
first_hires_page:
        bit show_page_1
        bit show_mixed
        lda #$20
open_hires_page:
        sta hires_page
        bit show_graphics
        bit show_high_res
clear_hires:
        lda #0
fill_with_a:
        sta hires_bits
; Leaves A and Y at 0, which small programs count on.
fill:   ldy #0
        sty shape
        lda hires_page
@page:  sta shape + 1
@byte:  lda hires_bits
        sta (shape),y
        jsr shift_colour
        iny
        bne @byte
        clc
        lda shape + 1
        adc #1
        bit page_bits
        bne @page
        sta shape + 1
        tya
        rts

page_bits:
        readable page_bits, 1
        .byte $1F

; A colour, given in A, has its dots in the other bits of the next byte. Black and white do not.
shift_colour:
        and #$60
        beq @plain
        cmp #$60
        beq @plain
        lda #$7F
        eor hires_bits
        sta hires_bits
@plain: rts

set_hires_colour:
        lda colours,x
        sta hires_colour
        rts

; Puts the cursor in line A, at X (low) and Y (high). Line %abcdefgh is at %000fghcd_eabab000.
position:
        stx hires_x
        sty hires_x + 1
        sta hires_y
        and #%11000000
        sta plot_base
        lsr
        lsr
        ora plot_base
        sta plot_base
        lda hires_y
        and #%00000111
        sta plot_base + 1
        lda hires_y
        asl
        asl
        .repeat 2
        asl
        rol plot_base + 1
        .endrepeat
        asl
        ror plot_base
        lda plot_base + 1
        ora hires_page
        sta plot_base + 1
; Divides by 7. For the right-hand 24 dots, 256 is 36 times 7, plus 4.
        txa
        cpy #1
        ldy #$FF
        bcc @divide
        ldy #35
        adc #3
@divide:
        sec
@seven: iny
        sbc #7
        bcs @seven
        tax
        sty hires_column
        lda dot_masks - $F9,x
        sta dot_mask
        lda hires_colour
        sta hires_bits
        tya
        lsr
        lda hires_bits
        bcs shift_colour
        rts

plot_at:
        jsr position
plot_dot:
        lda (plot_base),y
        eor hires_bits
        and dot_mask
        eor (plot_base),y
        sta (plot_base),y
        rts

; Moves the cursor by a dot, in the direction in A's low bits: up, right, down or left. It wraps at
; the edges.
step:   lsr
        bcs @sideways
        lsr
        bcc step_up
        bcs step_down
@sideways:
        lsr
        bcs step_left
step_right:
        lda dot_mask
        cmp #$C0
        beq @next_byte
        asl
        ora #$80
        sta dot_mask
        rts
@next_byte:
        lda #$81
        iny
        cpy #40
        bcc enter_byte
        ldy #0
        beq enter_byte
step_left:
        lda dot_mask
        lsr
        bcs @next_byte
        eor #$C0
        sta dot_mask
        rts
@next_byte:
        lda #$C0
        dey
        bpl enter_byte
        ldy #39
enter_byte:
        sta dot_mask
        sty hires_column
        lda hires_bits
        jmp shift_colour

.macro add_to_base distance
        clc
        lda plot_base
        adc #<(distance)
        sta plot_base
        lda plot_base + 1
        adc #>(distance)
        sta plot_base + 1
.endmacro

; Lines are $400 apart, rows of eight lines $80, and thirds of the screen $28.
step_up:
        lda plot_base + 1
        and #$1C
        beq @row
        add_to_base $10000 - $400
        rts
@row:   add_to_base $1C00 - $80
        lda plot_base + 1
        and #$04
        bne @done
        add_to_base $400 - $28
        bit plot_base
        bmi @done
        add_to_base $78
@done:  rts

step_down:
        add_to_base $400
        and #$1C
        bne @done
        add_to_base $10000 - $2000 + $80
        and #$04
        beq @done
        add_to_base $10000 - $400 + $28
        lda plot_base
        cmp #$78
        bcc @done
        lda #0
        sta plot_base
@done:  rts

; Draws a line from the cursor to A (low) and X (high), in line Y.
line_to:
        @width = work           ; two bytes
        @height = work + 2
        @directions = work + 3  ; sideways in bits 0 and 1, up or down in bits 2 and 3
        @error = work + 4       ; two bytes
        @steps = shape          ; two bytes
        pha
        lda #%1001
        sta @directions
        pla
        pha
        sec
        sbc hires_x
        sta @width
        txa
        sbc hires_x + 1
        sta @width + 1
        stx hires_x + 1
        pla
        sta hires_x
        bcs @rightward
        lda #%1011
        sta @directions
        sec
        .repeat 2, byte
        lda #0
        sbc @width + byte
        sta @width + byte
        .endrepeat
@rightward:
        tya
        sec
        sbc hires_y
        sty hires_y
        bcs @downward
        eor #$FF
        adc #1
        tax
        lda @directions
        and #%0011
        sta @directions
        txa
@downward:
        sta @height
        clc
        adc @width
        sta @steps
        lda #0
        adc @width + 1
        sta @steps + 1
        lda @width + 1
        lsr
        sta @error + 1
        lda @width
        ror
        sta @error
        ldy hires_column
@dot:   jsr plot_dot
        lda @steps
        ora @steps + 1
        beq @done
        decrement @steps
        sec
        lda @error
        sbc @height
        tax
        lda @error + 1
        sbc #0
        bcc @vertical
        stx @error
        sta @error + 1
        lda @directions
        jmp @move
@vertical:
        clc
        .repeat 2, byte
        lda @error + byte
        adc @width + byte
        sta @error + byte
        .endrepeat
        lda @directions
        lsr
        lsr
@move:  jsr step
        jmp @dot
@done:  rts

; Draws the shape at `shape` from the cursor, turned by A 64ths of a circle. With carry set it
; inverts the dots, and otherwise it gives them the colour. It leaves A and X at 0.
draw_shape:
        @along = work           ; the cosine, in 256ths, less 1
        @vectors = work + 1     ; three bits each: plot, and a direction
        @across = work + 2      ; the sine
        @quadrant = work + 3    ; bit 7 says to invert
        @sum_along = work + 4
        @sum_across = work + 5
        pha
        and #$30
        ror
        cmp #$80
        ror
        cmp #$80
        ror
        cmp #$80
        ror
        sta @quadrant
        pla
        and #$0F
        tax
        lda cosines,x
        sta @along
        txa
        eor #$0F
        tax
        lda cosines + 1,x
        sta @across
        ldy hires_column
        ldx #0
        stx collisions
@byte:  lda (shape,x)
        beq @done
@vector:
        sta @vectors
        lda #$80
        sta @sum_along
        sta @sum_across
        ldx scale
@unit:  sec
        lda @sum_along
        adc @along
        sta @sum_along
        bcc @then_across
        jsr @mark
        clc
        jsr @turn_and_step
@then_across:
        clc
        lda @sum_across
        adc @across
        sta @sum_across
        bcc @counted
        jsr @mark
        sec
        jsr @turn_and_step
@counted:
        dex
        bne @unit
        lda @vectors
        lsr
        lsr
        lsr
        bne @vector
        inc shape
        bne @byte
        inc shape + 1
        bne @byte
@done:  rts

@turn_and_step:
        lda @vectors
        adc @quadrant
        jmp step

@mark:  lda @vectors
        and #%100
        beq @done
        lda (plot_base),y
        and dot_mask
        asl
        bit @quadrant
        bmi @invert
        cmp #0
        beq @paint
        inc collisions
@paint: jmp plot_dot
@invert:
        cmp #0
        bne @flip
        inc collisions
@flip:  lda dot_mask
        and #$7F
        eor (plot_base),y
        sta (plot_base),y
        rts

; 255 times the cosine of each 64th of a circle, from 0 to a right angle.
cosines:
        readable cosines, 17
        .byte 255, 254, 250, 244, 236, 225, 212, 197, 180, 162, 142, 120, 98, 74, 50, 25, 0
