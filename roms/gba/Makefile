# Builds demo.gba, hack.gba and songs.bin. The committed images come from Debian 12's gcc-arm-none-eabi.

CROSS ?= arm-none-eabi-
PYTHON ?= python3

BANK_ADDRESS := 0x09F00000
ASFLAGS := -mcpu=arm7tdmi --fatal-warnings
CFLAGS := -std=gnu11 -mcpu=arm7tdmi -O2 -ffreestanding -fno-tree-loop-distribute-patterns \
	-Wall -Wextra -Werror
STATE := -mthumb

DRIVER := system player controls commands notes pitch psg mixer
CARTRIDGE := $(addprefix build/cartridge/,header.o main.o tables.o) $(DRIVER:%=build/driver/%.o)
HACK := build/cartridge/header.o build/hack/cartridge/hack.o build/hack/cartridge/tables.o \
	$(DRIVER:%=build/hack/driver/%.o)
MUSIC := $(wildcard music/*.s) build/instruments.s

.PHONY: all clean
.DELETE_ON_ERROR:

all: demo.gba hack.gba songs.bin

clean:
	rm -rf build

demo.gba: build/demo.elf
hack.gba: build/hack.elf
songs.bin: build/songs.elf
demo.gba hack.gba songs.bin:
	$(CROSS)objcopy -O binary $< $@
	chmod -x $@

build/demo.elf: cartridge/cartridge.ld $(CARTRIDGE)
build/hack.elf: cartridge/cartridge.ld $(HACK)
build/demo.elf build/hack.elf:
	$(CROSS)ld -nostdlib --no-warn-rwx-segments -T $^ -o $@

build/songs.elf: build/bank/bank.o
	$(CROSS)ld -nostdlib -Ttext=$(BANK_ADDRESS) -e $(BANK_ADDRESS) $^ -o $@

%/driver/mixer.o %/driver/pitch.o: STATE := -marm
build/cartridge/tables.o build/hack/cartridge/tables.o: $(MUSIC)
build/bank/bank.o: $(MUSIC) $(wildcard bank/*.s) build/probes.s

build/%.o: %.c $(wildcard driver/*.h) Makefile
	@mkdir -p $(@D)
	$(CROSS)gcc $(CFLAGS) $(STATE) -c $< -o $@

build/hack/%.o: %.c $(wildcard driver/*.h) Makefile
	@mkdir -p $(@D)
	$(CROSS)gcc $(CFLAGS) $(STATE) -DHACK -DSOUND_MODE=0x0096CF00 -c $< -o $@

build/hack/%.o: %.s Makefile
	@mkdir -p $(@D)
	$(CROSS)as $(ASFLAGS) --defsym HACK=1 $< -o $@

build/%.o: %.s Makefile
	@mkdir -p $(@D)
	$(CROSS)as $(ASFLAGS) $< -o $@

build/instruments.s build/probes.s: build/%.s: waves.py
	@mkdir -p $(@D)
	$(PYTHON) waves.py $* > $@
