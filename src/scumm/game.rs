//! A set of sounds with the engines that can play them, as the harness sees it.

use super::corrections::corrections;
use super::files::{FoundSounds, NamedSound};
use super::native::{PlayerObserver, SpeakerPlayer, SpeakerSource};
use super::noise::NoiseTable;
use super::resource::{SoundData, SoundResource};
use super::routine::{self, Routine};
use super::schedule::SoundSchedule;
use super::timing::TimingTable;
use crate::apple2::{Apple2, Emulation, SpeakerNames, StopCondition, key_code};
use crate::engine::{
    Abilities, About, Corrections, File, Game, Item, Length, Platform, Scenario, Tags, header_of,
};
use crate::error::{Error, ErrorKind, Place, Result, bail};
use crate::trace::{
    Clock, Correction, EngineKind, Header, Kind, MAX_RUN, Reference, Rules, Source, diff, too_long,
};

/// How the sounds are to be played.
pub struct Choices {
    pub clock: Clock,
    pub table: TimingTable,
    pub stand_in: bool,
    pub scenario: Option<Scenario>,
}

pub struct Sounds {
    files: Vec<File>,
    contents: FoundSounds,
    choices: Choices,
    /// Whether `contents.routine` is our stand-in only because bare resources bring none.
    is_fallback: bool,
}

impl Sounds {
    pub fn new(files: &[File], mut contents: FoundSounds, choices: Choices) -> Result<Self> {
        let is_fallback = !choices.stand_in && !contents.is_game;
        if choices.stand_in || is_fallback {
            contents.routine = Some(Routine::stand_in());
        }
        let sounds = Self { files: files.to_vec(), contents, choices, is_fallback };
        if sounds.choices.scenario.is_some() {
            sounds.plan(Scenario::ID)?;
        }
        Ok(sounds)
    }

    fn named(&self, id: &str) -> Result<&NamedSound> {
        let named = id.parse().ok().and_then(|number| self.contents.sounds.get(&number));
        named.ok_or_else(|| {
            Error::of_kind(ErrorKind::NoSuchItem, format!("there is no sound `{id}`"))
        })
    }

    fn resource(&self, id: &str) -> Result<&SoundResource> {
        self.named(id)?.resource.as_ref().map_err(Error::clone)
    }

    fn plan(&self, id: &str) -> Result<SoundSchedule> {
        let Some(scenario) = &self.choices.scenario else {
            return Ok(SoundSchedule {
                starts: vec![(0, self.resource(id)?.clone())],
                ..SoundSchedule::default()
            });
        };
        let mut plan = SoundSchedule::default();
        plan.end = scenario.walk(
            |time| self.choices.clock.cycles(time),
            |cycle, verb, arguments| {
                match (verb, arguments) {
                    ("start", [id]) => {
                        plan.starts.push((cycle, self.resource(id).at("start")?.clone()));
                    }
                    ("key", _) => plan.keys.push((cycle, key_code(arguments)?)),
                    _ => {
                        bail!("on the Apple II, a line is `TIME start N`, `TIME key CHAR` or `TIME end`")
                    }
                }
                Ok(())
            },
        )?;
        Ok(plan)
    }

    /// Refuses to play noise from other bytes than the user expects.
    fn check_noise(&self, plan: &SoundSchedule) -> Result<()> {
        let has_noise = plan
            .starts
            .iter()
            .any(|(_, resource)| matches!(resource.sound, SoundData::Noise { .. }));
        if has_noise && (self.is_fallback || self.contents.routine.is_none()) {
            bail!(
                "noise is made from the bytes of the game's routine, which these files lack; --stand-in uses our driver's"
            );
        }
        Ok(())
    }

    fn player(&self, plan: SoundSchedule) -> SpeakerPlayer {
        self.player_with(plan, self.choices.table)
    }

    fn player_with(&self, plan: SoundSchedule, table: TimingTable) -> SpeakerPlayer {
        SpeakerPlayer::new(
            plan,
            table,
            self.contents.routine.as_ref().map_or(NoiseTable::UNUSED, Routine::noise),
        )
    }

    /// The length of a plan that is not cut, by the native player.
    fn measure(&self, plan: &SoundSchedule) -> Result<u64> {
        struct Deaf;
        impl PlayerObserver for Deaf {
            fn toggle(&mut self, _: u64) {}
        }
        plan.starts.iter().try_for_each(|(_, resource)| resource.check_ends())?;
        let (mut player, limit) = (self.player(plan.clone()), self.clock().cycles(MAX_RUN));
        while player.step(&mut Deaf) {
            if player.now() > limit {
                return Err(too_long("without --length, the sound"));
            }
        }
        Ok(player.now())
    }

    fn header(&self, id: &str, engine: EngineKind, length: Length) -> Result<Header> {
        let reference = match &self.contents.routine {
            _ if engine == EngineKind::Native => Reference::OwnRecording,
            Some(routine) if routine.is_stand_in => Reference::StandIn,
            _ => Reference::Original,
        };
        let mut options = length.to_options_without_loops();
        let Choices { table, stand_in, scenario, .. } = &self.choices;
        options.extend(stand_in.then(|| ("stand_in".to_owned(), true.into())));
        options.extend(
            (*table != TimingTable::DEFAULT)
                .then(|| ("timing".to_owned(), table.to_string().into())),
        );
        options.extend(scenario.as_ref().map(Scenario::to_option));
        Ok(Header {
            reference,
            options,
            ..header_of(self, id, engine, &[Kind::Cue, Kind::Toggle], &self.files)?
        })
    }
}

impl Game for Sounds {
    fn platform(&self) -> &'static dyn Platform {
        &Apple2
    }

    fn driver(&self) -> String {
        match &self.contents.routine {
            Some(routine) if routine.is_stand_in => "stand-in SCUMM v0 speaker routine",
            _ => "SCUMM v0 speaker routine",
        }
        .to_owned()
    }

    fn clock(&self) -> Clock {
        self.choices.clock
    }

    fn about(&self) -> About {
        let routine = match &self.contents.routine {
            Some(routine) if routine.is_stand_in => "ours, a stand-in for the game's",
            Some(_) => "the game's own, found in these files",
            None => "not found in these files",
        };
        About { details: vec![("routine", routine.to_owned())], notes: Vec::new() }
    }

    fn tags(&self, id: &str) -> Tags {
        let name = self.named(id).ok().and_then(|named| named.name.clone());
        Tags {
            name,
            item_type: self.resource(id).ok().map(SoundResource::type_name),
            ..Tags::default()
        }
    }

    fn abilities(&self) -> Abilities<'_> {
        Abilities { corrections: Some(self), ..Abilities::default() }
    }

    fn ids(&self) -> Vec<String> {
        match self.choices.scenario {
            Some(_) => vec![Scenario::ID.to_owned()],
            None => self.contents.sounds.keys().map(u32::to_string).collect(),
        }
    }

    fn item(&self, id: &str, _: u32) -> Result<Item> {
        let plan = self.plan(id)?;
        self.check_noise(&plan)?;
        Ok(Item { cycles: plan.end.map_or_else(|| self.measure(&plan), Ok)?, looping: None })
    }

    fn remarks(&self, id: &str) -> Vec<String> {
        let plan = self.plan(id).unwrap_or_default();
        let mut remarks: Vec<&str> = plan
            .starts
            .iter()
            .map(|(_, resource)| self.choices.table.evidence(resource.type_number()))
            .collect();
        remarks.extend(
            (!plan.keys.is_empty())
                .then_some("the native player and the stand-in do not poll the keyboard"),
        );
        remarks.sort_unstable();
        remarks.dedup();
        remarks.into_iter().map(str::to_owned).collect()
    }

    fn check_engine(&self, engine: EngineKind) -> Result<()> {
        if engine == EngineKind::Emulated && self.contents.routine.is_none() {
            bail!(
                Unsupported,
                "the game's sound routine was not found in these files; \
                 add a memory dump that holds it, or give --against a trace, or --stand-in"
            );
        }
        Ok(())
    }

    fn start(&self, id: &str, engine: EngineKind, length: Length) -> Result<Box<dyn Source>> {
        self.check_engine(engine)?;
        let mut plan = self.plan(id)?;
        self.check_noise(&plan)?;
        plan.end = length.cycles().or(plan.end);
        let expected = if plan.end.is_none() && length != Length::Endless {
            Some(self.measure(&plan)?)
        } else {
            None
        };
        let header = self.header(id, engine, length)?;
        let Some(routine) =
            self.contents.routine.as_ref().filter(|_| engine == EngineKind::Emulated)
        else {
            return Ok(Box::new(SpeakerSource { header, player: self.player(plan) }));
        };
        if let Some((_, resource)) =
            plan.starts.iter().find(|(_, resource)| !routine.plays(resource))
        {
            bail!(
                Unsupported,
                "the game's routine was found only in part, and does not play type {}; \
                 add a memory dump that holds it all, or give --stand-in",
                resource.type_name()
            );
        }
        // The game's routine may well be slower than the table says, but not by this much.
        let limit = expected.map_or(self.clock().cycles(MAX_RUN), |cycles| 4 * cycles + 10_000_000);
        let calls = plan
            .starts
            .iter()
            .map(|(due, resource)| routine::call(*due, &resource.bytes))
            .collect();
        let until = plan.end.map_or(StopCondition::ReturnedBy(limit), StopCondition::AtCycle);
        let mut machine = routine.machine.clone();
        plan.keys.iter().for_each(|&(cycle, code)| machine.press_key(cycle, code));
        Ok(Box::new(Emulation::new(header, machine, calls, until)))
    }
}

impl Corrections for Sounds {
    fn correction(
        &self,
        id: &str,
        reference: &mut dyn FnMut() -> Result<Box<dyn Source>>,
    ) -> Result<Option<Correction>> {
        let plan = self.plan(id)?;
        // The gaps of a scenario also hold its own pauses.
        if self.choices.scenario.is_some() {
            return Ok(None);
        }
        let (mut first_pass, mut second_pass) = (reference()?, reference()?);
        let end = Length::from_options(&first_pass.header().options).cycles();
        let mut compare = |table| {
            let header = self.header(id, EngineKind::Native, Length::Endless)?;
            let player = self.player_with(SoundSchedule { end, ..plan.clone() }, table);
            let rules =
                Rules { candidate_may_run_on: true, has_frames: Some(false), ..Rules::default() };
            diff(&mut *reference()?, &mut SpeakerSource { header, player }, &rules, &SpeakerNames)
        };
        let mut passes = |table| compare(table).is_ok_and(|it| it.divergence.is_none());
        let table = self.choices.table;
        let found = corrections(self.player(plan.clone()), &table, &mut *first_pass, &mut passes)?;
        if found.table.is_some() {
            return Ok(Some(found));
        }
        // Muting changes the number of toggles, so that no change of cycles can make up for it.
        let other = table.with_other_muting();
        let player = self.player_with(plan.clone(), other);
        let second = corrections(player, &other, &mut *second_pass, &mut passes)?;
        Ok(Some(if second.table.is_some() { second } else { found }))
    }
}
