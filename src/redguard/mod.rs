//! The music of Redguard, which is the audio of its CD. Any other disc with a cue sheet opens too.
//!
//! [`follow_scenario`] is a native model of the game's music logic. It takes the game's INI files
//! as a [`Config`], the lengths of the tracks and a scenario of what the player does. It returns
//! the commands that the game sends to the CD drive. Time is counted in samples, at 44,100 Hz. No
//! x86 is emulated, so reference traces come from other programs.
//!
//! ```
//! use earwitness::engine::{File, Scenario};
//! use earwitness::redguard::{Assumptions, Config, follow_scenario};
//! use earwitness::trace::Action;
//!
//! let world_ini = File::new("WORLD.INI", std::fs::read("roms/redguard/WORLD.INI")?);
//! let config = Config::new(None, Some(&world_ini))?;
//! let minute = Some(60 * 44_100);
//! let tracks = [None, minute, minute]; // Track 1 holds data.
//!
//! // The book menu plays track 2. World 1 takes 2 s to load, and then plays track 3.
//! let scenario = Scenario::new(&File::new("walk.txt", "0 book\n5 world 1 2"))?;
//! let timeline = follow_scenario(&config, &tracks, &scenario, &Assumptions::default())?;
//! let (sample, cue) = &timeline.cues[2];
//! assert_eq!((*sample, cue.action, cue.item.as_deref()), (7 * 44_100, Action::Play, Some("3")));
//! # Ok::<(), earwitness::Error>(())
//! ```

mod config;
mod demo;
mod game;
mod ini;
mod install;
mod logic;
mod options;
mod overview;
mod recognise;
mod retail;
mod run;

pub use config::{Config, WorldConfig};
pub use logic::{Assumptions, CueTimeline, follow_scenario};
pub use options::RedguardOptions;
pub use recognise::Redguard;
