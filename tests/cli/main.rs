//! The command line, as users call it.

mod apple2;
mod apple2_boot;
mod apple2_files;
mod apple2_programs;
mod bad_input;
mod boot;
#[cfg(unix)]
mod c_header;
mod damage;
mod detection;
mod disks;
mod doom_captures;
mod doom_changers;
mod doom_driver;
mod doom_files;
mod doom_game;
mod doom_logic;
mod doom_maps;
mod doom_text;
mod exports;
mod gsf;
mod gsf_calls;
#[cfg(unix)]
mod inputs_survive;
mod interruptions;
mod lengths;
mod levels;
mod limits;
mod manual;
mod mp2k_exports;
mod mp2k_hacks;
mod mp2k_inputs;
mod mp2k_reports;
mod mp2k_roms;
mod mp2k_scenarios;
mod notes;
mod outputs;
mod patterns;
#[cfg(all(feature = "sdl", unix))]
mod player;
mod ports;
mod programs;
mod recording_files;
mod recordings;
mod redguard_disc;
mod redguard_logic;
mod report;
mod sound;
mod stems;
mod support;
mod verdicts;
mod verify;
mod wad;
