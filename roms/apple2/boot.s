; The boot ROM of a Disk II controller in slot 6.
;
; It loads sector 0 of track 0 at $0800, and as many more sectors as that one's first byte asks for,
; and jumps to $0801. Boot sectors rely on the entry at $C65C, on the variables and tables below,
; and on the registers at the jump: A is the next sector, X is $60, Y is 0 and carry is set.

buffer          = $26
slot_times_16   = $2B
scratch         = $3C
sector          = $3D
track           = $41
low_bits        = $0300         ; 86 bytes, each with two bits of three bytes of the sector
decoded         = $0356 - $80   ; for each disk byte, its six bits

phases          = $C0E0
motor_on        = $C0E9
drive_1         = $C0EA
latch           = $C0EC
read_mode       = $C0EE

; A ROM knows a Disk II by the first four operands: $20, $00, $03 and $3C.
start:  ldx #$20
        ldy #$00
        ldx #$03

; A disk byte has, below its top bit, two adjacent ones and at most one pair of adjacent zeros.
candidate:
        stx scratch
        txa
        asl
        and scratch
        beq @next
        txa
        asl
        ora scratch
        and #$7E
        eor #$7E
        sta scratch
        dec scratch
        and scratch
        bne @next
        tya
        sta decoded + $80,x
        iny
@next:  inx
        bpl candidate

; Steps the head outward by 40 tracks. Counting down through the switches turns each phase on and
; then off, and ends with phase 0 on.
        bit read_mode
        bit drive_1
        bit motor_on
        ldy #159
@step:  tya
        and #7
        tax
        lda phases,x
@wait:  inc scratch
        bne @wait
        dey
        bne @step

        sty buffer
        sty sector
        sty track
        lda #$08
        sta buffer + 1
        lda #$60
        sta slot_times_16
        bne read_sector

        .res $5C - (* - start)
read_sector:
        .assert read_sector = $C65C, lderror, "boot sectors jump here"
        jsr next_mark
        cmp #$96
        bne read_sector
        jsr odd_even            ; the volume
        jsr odd_even
        eor track
        bne read_sector
        jsr odd_even
        eor sector
        bne read_sector
        jsr next_mark
        eor #$AD
        bne read_sector

; Each disk byte gives the difference from the value before it.
        ldy #85
@low:   ldx latch
        bpl @low
        eor decoded,x
        sta low_bits,y
        dey
        bpl @low
        iny
@high:  ldx latch
        bpl @high
        eor decoded,x
        sta (buffer),y
        iny
        bne @high
@check: ldx latch
        bpl @check
        eor decoded,x
@again: bne read_sector

@third: ldx #85
@join:  lda (buffer),y
        lsr low_bits,x
        rol
        lsr low_bits,x
        rol
        sta (buffer),y
        iny
        beq @done
        dex
        bpl @join
        bmi @third

@done:  inc buffer + 1
        inc sector
        lda sector
        cmp $0800
        ldx slot_times_16
        bcc @again
        jmp $0801

; Returns the byte after the next D5 AA.
next_mark:
        jsr next_byte
@first: cmp #$D5
        bne next_mark
        jsr next_byte
        cmp #$AA
        bne @first
next_byte:
        lda latch
        bpl next_byte
        rts

; Reads two disk bytes that hold the odd and the even bits of one. A byte comes every 32 cycles,
; which leaves no time for a second level of calls.
odd_even:
        lda latch
        bpl odd_even
        sec
        rol
        sta scratch
@even:  lda latch
        bpl @even
        and scratch
        rts

; The last byte, 0, tells ProDOS that the controller reads 16 sectors.
        .assert * < $C700, lderror, "the last byte must stay 0"
