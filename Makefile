# Each target first installs the system packages that it lacks.

CARGO_FLAGS = --locked --features sdl

.PHONY: demo test test-corpus install fuzz bench bench-commands bench-doom bench-cd bench-peer roms packages

# Compares the bundled demos.
demo: packages
	cargo run --release $(CARGO_FLAGS) -- compare

test: packages
	@bash .ci/install test
	cargo test $(CARGO_FLAGS)

# The tests that need outside files, which they read from the folder in EARWITNESS_CORPUS.
test-corpus: packages
	cargo test --release $(CARGO_FLAGS) --tests -- --ignored

# Five minutes for each target. It needs `cargo install --locked cargo-fuzz` and a C++ compiler.
fuzz: packages
	bash fuzz/run 300

install: packages
	cargo install $(CARGO_FLAGS) --path .

bench: packages
	cargo bench $(CARGO_FLAGS) --bench demos

bench-commands: packages
	cargo bench $(CARGO_FLAGS) --bench commands

bench-doom: packages
	cargo bench $(CARGO_FLAGS) --bench doom

bench-cd: packages
	@bash .ci/install bench
	cargo bench $(CARGO_FLAGS) --bench cd

# Times us beside libmgba, on SONGS="game.gba:12 other.gba:3". Each must loop.
SONGS = roms/gba/demo.gba:0
bench-peer: packages
	@bash .ci/install bench
	cargo build --release $(CARGO_FLAGS)
	python3 benches/peer.py target/release/earwitness $(SONGS)

# Builds the images in roms/ again from their sources.
roms:
	@bash .ci/install roms
	$(MAKE) -B -C roms/gba
	$(MAKE) -B -C roms/apple2
	$(MAKE) -B -C roms/doom

packages:
	@bash .ci/install build
