SONGS = $(patsubst %.s,%.ed,$(wildcard duet/*.s))

all: driver.bin rom.bin boot.bin $(SONGS)

rom.bin: $(wildcard rom/*.s)
driver.bin: timing.inc

%.bin: %.s %.cfg
	mkdir -p build
	ca65 $< -o build/$*.o
	ld65 -C $*.cfg build/$*.o -o $@

duet/%.ed: duet/%.s duet/notation.inc duet/song.cfg
	mkdir -p build
	ca65 $< -o build/$*.o
	ld65 -C duet/song.cfg build/$*.o -o $@
