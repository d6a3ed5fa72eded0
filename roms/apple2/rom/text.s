; The text screen, in 40 columns, and the keyboard.

SPACE   = $A0
RETURN  = $8D

init_screen:
        lda #0
        sta saved_registers + 3
        bit show_low_res
first_text_page:
        bit show_page_1
set_text:
        bit show_text
        lda #0
; Opens a window from row A to the bottom, and puts the cursor in its last row.
set_window:
        sta window_top
        lda #24
        sta window_bottom
        lda #40
        sta window_width
        lda #0
        sta window_left
        lda #23
go_to_row:
        sta row
find_cursor_row:
        lda row
find_row:
        jsr find_text_base
        clc
        adc window_left
        sta text_base
        rts

; Points `base` at row A of the first page, and leaves its low byte in A. Row %000abcde is at
; %000001cd_eabab000.
.macro row_address base
        pha
        and #%00011000
        sta base
        asl
        asl
        ora base
        asl
        sta base
        pla
        and #%00000111
        ora #%00001000
        lsr
        sta base + 1
        ror base
        lda base
.endmacro

find_text_base:
        row_address text_base
        rts

set_inverse:
        ldy #$3F
        bne set_mask
set_normal:
        ldy #$FF
set_mask:
        sty inverse_mask
        rts

; These take a slot in A. Slot 0, and slot 3 with its 80 columns, mean the screen and the keyboard.
.macro hook_slot hook, built_in
        and #$07
        beq built_in
        cmp #3
        beq built_in
        ora #$C0
        sta hook + 1
        lda #0
        sta hook
        rts
.endmacro

output_to_slot:
        hook_slot output_hook, set_video

input_from_slot:
        hook_slot input_hook, set_keyboard

set_video:
        lda #<screen_out
        sta output_hook
        lda #>screen_out
        sta output_hook + 1
        rts

set_keyboard:
        lda #<key_in
        sta input_hook
        lda #>key_in
        sta input_hook + 1
        rts

home:   lda window_top
        sta row
        lda #0
        sta column
clear_to_bottom:
        ldy column
        lda row
@row:   pha
        jsr find_row
        jsr clear_from_y
        ldy #0
        pla
        clc
        adc #1
        cmp window_bottom
        bcc @row
        jmp find_cursor_row

clear_to_right:
        ldy column
clear_from_y:
        lda #SPACE
@cell:  sta (text_base),y
        iny
        cpy window_width
        bcc @cell
        rts

; Shows the character in A, and keeps the registers.
show_masked:
        cmp #SPACE
        bcc show_unmasked
        and inverse_mask
show_unmasked:
        pha
        sty saved_y
        jsr show
        ldy saved_y
        pla
        rts

show:   cmp #$80
        bcc store_and_advance
        cmp #SPACE
        bcs store_and_advance
        cmp #RETURN
        beq new_line
        cmp #$8A
        beq line_feed
        cmp #$88
        beq back_space
; DOS takes what follows Control-D as a command. One that gets here has found no DOS.
        cmp #$84
        beq @command
        jmp bell_if_asked
@command:
        record @command, MISSING, "a DOS to give a command to"
        brk

store_and_advance:
        ldy column
        sta (text_base),y
advance:
        inc column
        ldy column
        cpy window_width
        bcs new_line
        rts

back_space:
        dec column
        bpl stay
        ldy window_width
        dey
        sty column
cursor_up:
        lda row
        cmp window_top
        beq stay
        dec row
        jmp find_cursor_row
stay:   rts

new_line:
        lda #0
        sta column
line_feed:
        ldy row
        iny
        cpy window_bottom
        bcs scroll
        sty row
        jmp find_cursor_row

scroll: lda window_top
@row:   pha
        jsr find_row
        sta scroll_base
        lda text_base + 1
        sta scroll_base + 1
        pla
        clc
        adc #1
        cmp window_bottom
        bcs @last
        pha
        jsr find_row
        ldy #0
@cell:  lda (text_base),y
        sta (scroll_base),y
        iny
        cpy window_width
        bcc @cell
        pla
        bcs @row
@last:  ldy #0
        jsr clear_from_y
        jmp find_cursor_row

print_return_after_clearing:
        jsr clear_to_right
print_return:
        lda #RETURN
        jmp character_out

print_a_and_x:
        jsr print_byte
print_x:
        txa
print_byte:
        pha
        .repeat 4
        lsr
        .endrepeat
        jsr print_digit
        pla
print_digit:
        and #$0F
        cmp #10
        bcc @decimal
        adc #'A' - '9' - 2
@decimal:
        adc #'0' | $80
        jmp character_out

print_spaces:
        lda #SPACE
        jsr character_out
        dex
        bne print_spaces
        rts

print_error:
        .repeat 3, letter
        lda #.strat("ERR", letter) | $80
        jsr character_out
        .endrepeat
print_bell:
        lda #$87
        jmp character_out

; Prints the string at A (low) and Y (high), up to a 0.
print_string:
        sta string
        sty string + 1
        ldy #0
@next:  lda (string),y
        beq @done
        jsr print_ascii
        iny
        bne @next
@done:  rts

print_ascii:
        ora #$80
        jsr character_out
        and #$7F
        rts

read_key:
        ldy column
        lda (text_base),y
        jmp (input_hook)

; Programs seed their random numbers from the count of the wait.
wait_for_key:
        inc random
        bne @look
        inc random + 1
@look:  lda keyboard
        bpl wait_for_key
        bit key_strobe
        rts

; Reads a line into line_buffer, and gives its length in X. The left arrow takes a key back.
read_line_below:
        jsr print_return
read_line_after_prompt:
        lda prompt
        jsr character_out
read_line:
        ldx #0
@key:   jsr read_key
        sta line_buffer,x
        cmp #RETURN
        beq @done
        jsr character_out
        inx
        cmp #$88
        bne @key
        dex
        beq @key
        dex
        jmp @key
@done:  jmp print_return_after_clearing
