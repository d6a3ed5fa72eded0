; A stand-in for the sound routine of Maniac Mansion on the Apple II, written from the resource
; format. It is called as the game's routine is, and plays all five types.
;
; It equals the default timing table in src/scumm/timing.rs to the cycle. Numbers in comments are
; cycles since the label above. The time of a toggle is the last cycle of its BIT.

        .include "timing.inc"

SPEAKER      = $C030
SOUND_NUMBER = $1DEA
ADDRESS_HIGH = $7549            ; by sound number
ADDRESS_LOW  = $758F
HEADER_BYTES = 6
REST         = $FE              ; $FF ends a list

; Variables are in the zero page, so the code never changes and its first page can serve as noise.
resource     = $D8              ; 2 bytes
cursor       = $DA              ; 2 bytes
body         = $DC              ; 2 bytes
repeats      = $DE
count        = $DF
pitch        = $E0
step         = $E1
limit        = $E2
done         = $E3              ; notes or masks so far
noise_index  = $E4              ; survives from sound to sound
counter_1    = $E5
counter_2    = $E6
mask_1       = $E7
mask_2       = $E8
period_1     = $E9
period_2     = $EA              ; also the opcode of NOP; see voice_1
ticks_low    = $EB
ticks_high   = $EC

; The dispatcher is padded to take as long as the game's.
entry:  ldx SOUND_NUMBER
        lda ADDRESS_LOW,x
        sta resource
        lda ADDRESS_HIGH,x
        sta resource+1
        ldy #4
        lda (resource),y        ; 25: the type
        branch bne, audible
        pad 17
        rts                     ; 50
audible:
        asl
        tax
        lda bodies,x
        sta body
        lda bodies+1,x
        sta body+1
        iny
        lda (resource),y
        sta repeats             ; 56
        ldx #9
        delay dex
        pad 6                   ; 108
pass:   lda #HEADER_BYTES
        clc
        adc resource
        sta cursor
        lda resource+1
        adc #0
        sta cursor+1
        jmp (body)              ; 23
end_of_pass:
        dec repeats             ; 0 plays 256 times
        branch bne, pass
        rts

bodies: .word empty, sweep, tones, clicks, voices, noise, empty
        within_page bodies, 14

empty:  pad 3
        jmp end_of_pass

; Type 1. Toggles are 18 + 5 x pitch apart. The pads give a step, a repeat and the end their
; lengths in the game's routine.
.macro sweep_loop set_carry, move, branch_at_end, before_step, before_end
        .local next_step, toggle, finish
next_step:
        ldy count
toggle: bit SPEAKER
        ldx pitch
        delay dex
        pad 7
        dey
        branch bpl, toggle      ; so a count above 128 toggles once
        lda pitch
        set_carry
        move step
        sta pitch
        cmp limit
        branch branch_at_end, finish
        pad before_step
        jmp next_step
finish: pad before_end
        jmp end_of_pass
.endmacro

sweep:  ldy #0
        lda (cursor),y
        sta step
        iny
        lda (cursor),y
        sta count
        iny
        lda (cursor),y
        sta pitch
        iny
        lda (cursor),y
        sta limit
        iny
        lda (cursor),y
        cmp #$40
        branch bcs, sweep_down  ; 51, or 52 if taken
        pad 15
        sweep_loop clc, adc, bcs, 13, 7
sweep_down:
        pad 13
        sweep_loop sec, sbc, bcc, 15, 12

; Returns the next byte of the resource in A, in 31 cycles with the JSR, whatever its address.
fetch:  ldy #0
        lda (cursor),y
        inc cursor
        branch bne, same_page
        inc cursor+1
        rts
same_page:
        pad 4
        rts

; Types 2 and 3 up to a note's first cycle, where A holds its pitch, 44 cycles after `next_note`.
.macro note_list next_note, rest_passes, after_rest
        .local full, finish, rest, rest_pass, sounding
        jsr fetch
        sta count
        lda #0
        sta done
        jmp next_note           ; 42
full:   pad 6                   ; a list has at most 255 notes
finish: jmp end_of_pass
rest:   ldy #rest_passes
rest_pass:
        ldx #254
        delay dex
        nop
        dey
        branch bne, rest_pass
        pad after_rest          ; as long between notes as a sounding one
next_note:
        jsr fetch
        inc done
        branch beq, full
        cmp #REST
        branch beq, rest
        branch bcs, finish
.endmacro

; Type 2. With k = 256 - pitch, toggles are 5k + 12 and 5k + 7 apart.
tones:  note_list next_tone, 10, 29
        sta pitch
        lsr
        lsr
        lsr
        clc
        adc count
        tay
wave:   ldx a:pitch
        delay inx
        bit SPEAKER
        ldx a:pitch
        delay inx
        bit SPEAKER
        dey
        branch bne, wave
        jmp next_tone

; Type 3. Toggles are 5k + 9 apart: less than the loop allows, so it counts one fewer and pads.
clicks: note_list next_click, 70, 24
        sta pitch
        inc pitch
        ldy count
click:  ldx pitch
        delay inx
        pad 3
        bit SPEAKER
        dey
        branch bne, click
        jmp next_click

; Type 5. Toggles are 5n + 48 and 5n + 5 apart, where n is a masked byte of noise.
noise:  jsr fetch
        sta count
        lda #0
        sta done
next_mask:
        ldy count
burst:  ldx noise_index
        lda entry,x
        pha
        txa
        clc
        adc #10
        tax
        pla
        eor entry,x
        inc noise_index
        ldx done
        and masks,x
        tax
        delay dex
        bit SPEAKER
        tax
        delay dex
        bit SPEAKER
        dey
        branch bne, burst
        inc done
        lda done
        cmp #10
        branch bne, next_mask
        jmp end_of_pass

masks:  .byte $3F, $3F, $7F, $7F, $7F, $7F, $FF, $FF, $FF, $0F
        within_page masks, 10
        within_page entry, 256

; Leaves $FF in A if it was zero, and otherwise zero, with no branch.
.macro is_zero
        cmp #1
        lda #0
        sbc #0
.endmacro

        .align 256

; Type 4. Every path through a tick takes 42 cycles. X and Y count the voices down, and A is the
; shift register.
no_more_chords:
        jmp end_of_pass
voices: lda #80
        sta counter_1
        lda #10
        sta counter_2
chord:  jsr fetch
        cmp #1
        branch beq, no_more_chords
        sta period_2
        jsr fetch
        sta period_1
        jsr fetch
        sta ticks_high
        lda period_1            ; with no period of its own, voice 1 takes over voice 2
        is_zero
        sta mask_2
        and period_2
        ora period_1
        sta period_1
        is_zero
        eor #$FF
        and #3
        sta mask_1
        lda period_2
        is_zero
        ora mask_2
        eor #$FF
        and #3
        sta mask_2
        lda #253                ; a chord is 3 ticks short of a multiple of 256
        sta ticks_low
        ldx counter_1
        ldy counter_2
        lda #0
no_borrow:
        pad 8
tick:   dex
        branch beq, voice_1
        dey
        branch beq, voice_2
        pad 7
        jmp output
voice_2:
        ldy period_2
        eor mask_2
        jmp output
quiet:  jmp count_tick
voice_1:
        dey
        branch bne, reload_2+1  ; lands on the operand, a NOP, so both ways take 5 cycles
reload_2:
        ldy period_2
        ldx period_1
        eor mask_1
output: lsr                     ; 20 since `tick`
        branch bcc, quiet
        bit SPEAKER
count_tick:
        dec ticks_low
        branch bne, no_borrow
        dec a:ticks_high
        branch bne, tick
        stx counter_1
        sty counter_2
        jmp chord
