# Builds demo.gba and songs.bin. The committed images come from Debian 12's gcc-arm-none-eabi.

CROSS ?= arm-none-eabi-
PYTHON ?= python3

BANK_ADDRESS := 0x09F00000
ASFLAGS := -mcpu=arm7tdmi --fatal-warnings
CFLAGS := -std=gnu11 -mcpu=arm7tdmi -O2 -ffreestanding -fno-tree-loop-distribute-patterns \
	-Wall -Wextra -Werror
STATE := -mthumb

DRIVER := system player controls commands notes pitch psg mixer
CARTRIDGE := $(addprefix build/cartridge/,header.o main.o tables.o) $(DRIVER:%=build/driver/%.o)
MUSIC := $(wildcard music/*.s) build/instruments.s

.PHONY: all clean
.DELETE_ON_ERROR:

all: demo.gba songs.bin

clean:
	rm -rf build

demo.gba: build/demo.elf
songs.bin: build/songs.elf
demo.gba songs.bin:
	$(CROSS)objcopy -O binary $< $@
	chmod -x $@

build/demo.elf: cartridge/cartridge.ld $(CARTRIDGE)
	$(CROSS)ld -nostdlib --no-warn-rwx-segments -T $^ -o $@

build/songs.elf: build/bank/bank.o
	$(CROSS)ld -nostdlib -Ttext=$(BANK_ADDRESS) -e $(BANK_ADDRESS) $^ -o $@

build/driver/mixer.o build/driver/pitch.o: STATE := -marm
build/cartridge/tables.o: $(MUSIC)
build/bank/bank.o: $(MUSIC) $(wildcard bank/*.s) build/probes.s

build/%.o: %.c $(wildcard driver/*.h) Makefile
	@mkdir -p $(@D)
	$(CROSS)gcc $(CFLAGS) $(STATE) -c $< -o $@

build/%.o: %.s Makefile
	@mkdir -p $(@D)
	$(CROSS)as $(ASFLAGS) $< -o $@

build/instruments.s build/probes.s: build/%.s: waves.py
	@mkdir -p $(@D)
	$(PYTHON) waves.py $* > $@
