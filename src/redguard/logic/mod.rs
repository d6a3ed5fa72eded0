//! Works out which CD track the engine plays when. `docs/redguard-logic.md` has the rules and our
//! assumptions.
//!
//! Time is in samples at 44,100 Hz, which is also a scenario's tick.

mod music;
mod step;

use std::collections::VecDeque;

use self::music::CdMusic;
use self::step::GameStep;
use super::config::{Config, KEEP_TRACK};
use crate::cd::CLOCK;
use crate::engine::Scenario;
use crate::error::{Result, bail};
use crate::trace::{Cue, MAX_RUN};

/// The track of the book menu and the credits.
const THEME: usize = 2;

/// The assumptions to make where the documentation of the game is unclear.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Assumptions {
    /// Whether `redbook_volume` is clamped to 0..=255 and halved, rather than passed unscaled.
    pub halve_volume: bool,
    /// The time between the engine's checks for a finished track, in samples. It must be above 0;
    /// the default is one second.
    pub check_samples: u64,
}

impl Default for Assumptions {
    fn default() -> Self {
        Self { halve_volume: false, check_samples: CLOCK.0 }
    }
}

/// Everything that the engine tells the CD drive during a scenario. Times are in samples.
#[derive(Clone, Debug)]
pub struct CueTimeline {
    /// Each cue with its time, in order. Tracks keep repeating up to [`MAX_RUN`], even past `end`.
    pub cues: Vec<(u64, Cue)>,
    /// The time of the scenario's `end`, if it has one.
    pub end: Option<u64>,
    /// When the last scripted action is over. Every `play` after this is a repetition.
    pub settled: u64,
    /// When the last sound ends, and at least `settled`. `None` if a track repeats.
    pub silent: Option<u64>,
    /// Warnings that the result depends on a doubtful assumption, or that say why it is silent.
    pub warnings: Vec<String>,
}

/// Follows `scenario` through the game's music logic. `tracks[n - 1]` is the length of track n in
/// samples, or `None` for a data track. `docs/redguard-logic.md` lists the scenario's verbs.
pub fn follow_scenario(
    config: &Config,
    tracks: &[Option<u64>],
    scenario: &Scenario,
    assumptions: &Assumptions,
) -> Result<CueTimeline> {
    let opened = if config.why_off().is_none() { tracks } else { &[] };
    let mut engine = GameLoop {
        config,
        tracks,
        check_samples: assumptions.check_samples,
        music: CdMusic::new(opened, config.volume(assumptions.halve_volume)),
        now: 0,
        steps: VecDeque::new(),
        world: None,
        in_book: false,
        warnings: config.why_off().map(|it| format!("music is off: {it}")).into_iter().collect(),
    };
    let act = |time, verb: &str, arguments: &[&str]| engine.act(time, verb, arguments);
    let end = scenario.walk(|time| CLOCK.cycles(time), act)?;
    engine.finish_steps(u64::MAX)?;
    let settled = engine.now;
    engine.idle(CLOCK.cycles(MAX_RUN))?;
    let repeats = !engine.in_book && engine.music.repeats();
    let silent = (!repeats).then(|| engine.music.ends().unwrap_or(0).max(settled));
    Ok(CueTimeline { cues: engine.music.cues, end, settled, silent, warnings: engine.warnings })
}

struct GameLoop<'a> {
    config: &'a Config,
    tracks: &'a [Option<u64>],
    check_samples: u64,
    music: CdMusic<'a>,
    /// When the first of `steps` began. If there are no steps, when the main loop last resumed.
    now: u64,
    /// The steps that block the main loop, each with its length. The first step has begun.
    steps: VecDeque<(GameStep, u64)>,
    world: Option<u32>,
    in_book: bool,
    warnings: Vec<String>,
}

impl GameLoop<'_> {
    fn act(&mut self, time: u64, verb: &str, arguments: &[&str]) -> Result<()> {
        let steps = step::parse(verb, arguments, self.config)?;
        self.finish_steps(time)?;
        match (self.steps.front_mut(), &steps[..]) {
            (Some((GameStep::Movie | GameStep::Credits, length)), [(GameStep::Escape, _)]) => {
                *length = time - self.now;
                self.finish_steps(time)
            }
            (Some(&mut (step, length)), _) => {
                let until = CLOCK.seconds(self.now + length);
                bail!("`{verb}` falls within {step}, which goes on until {until:.3} s")
            }
            (None, _) => {
                self.idle(time)?;
                self.steps = steps.into();
                self.begin_step()
            }
        }
    }

    /// Runs the main loop until `time`. The book menu has a loop of its own, which we assume does
    /// not check for a finished track.
    fn idle(&mut self, time: u64) -> Result<()> {
        if !self.in_book {
            self.music.repeat(self.now, time, self.check_samples)?;
        }
        self.now = time;
        Ok(())
    }

    fn begin_step(&mut self) -> Result<()> {
        let Some(&(step, _)) = self.steps.front() else { return Ok(()) };
        match step {
            GameStep::Book => {
                self.in_book = true;
                self.play(THEME, "the book");
            }
            GameStep::Escape if self.in_book && self.world.is_some() => self.in_book = false,
            GameStep::Escape => {
                bail!("`escape` needs a movie, the credits, or the book over a world")
            }
            GameStep::Movie => {
                self.music.stop_effects(self.now);
                self.music.pause(self.now);
            }
            GameStep::Credits => {
                self.music.stop_effects(self.now);
                self.play(THEME, "the credits");
            }
            GameStep::Load { world, .. } => {
                if let Some(redbook) = self.change_of_track(step)? {
                    self.music.stop(self.now);
                    // Forget the requested track. Otherwise the next check would restart it in a
                    // world that should be silent.
                    if self.music.forget() && redbook <= 0 {
                        self.warn(format!(
                            "world {world}: world_redbook {redbook} is taken to stop the music \
                             for good; the real engine may bring the last track back"
                        ));
                    }
                }
            }
        }
        Ok(())
    }

    /// Ends the steps that are over by `time`, and begins those that follow them.
    fn finish_steps(&mut self, time: u64) -> Result<()> {
        while let Some((step, length)) =
            self.steps.pop_front_if(|&mut (_, length)| self.now + length <= time)
        {
            self.now += length;
            match step {
                GameStep::Book | GameStep::Escape => {}
                GameStep::Movie => {
                    self.music.stop_effects(self.now);
                    self.music.resume(self.now);
                }
                // Quirk: the request stays, so the next check plays the theme, not the world's
                // track.
                GameStep::Credits => self.music.stop(self.now),
                GameStep::Load { world, .. } => {
                    if let Some(track @ 1..) = self.change_of_track(step)? {
                        self.play(track as usize, &format!("world {world}"));
                    }
                    (self.world, self.in_book) = (Some(world), false);
                }
            }
            self.begin_step()?;
        }
        Ok(())
    }

    /// The `world_redbook` that a load acts on, if any. The engine compares it with the playing
    /// track both when the load begins and when it ends.
    fn change_of_track(&self, step: GameStep) -> Result<Option<i32>> {
        let GameStep::Load { world, from_save } = step else { return Ok(None) };
        let redbook = self.config.redbook(world)?;
        let skips_setup = from_save && self.world == Some(world);
        let is_playing = self.music.current(self.now).is_some_and(|it| it as i32 == redbook);
        Ok((!skips_setup && !is_playing && redbook != KEEP_TRACK).then_some(redbook))
    }

    fn play(&mut self, track: usize, asker: &str) {
        self.music.play(self.now, track);
        let doubt = match self.tracks.get(track - 1) {
            None => {
                "is not on the disc; the request is ignored, and is taken to start no repetition"
            }
            Some(None) => "holds data; it is taken to play as silence that never ends",
            Some(Some(_)) => return,
        };
        self.warn(format!("{asker}: track {track} {doubt}"));
    }

    fn warn(&mut self, warning: String) {
        if self.config.why_off().is_none() && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }
}
