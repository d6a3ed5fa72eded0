driver.bin: driver.s timing.inc driver.cfg
	mkdir -p build
	ca65 driver.s -o build/driver.o
	ld65 -C driver.cfg build/driver.o -o $@
