//! Finds the parts of a stack of WADs that will not play as their author probably meant.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde::Serialize;

use super::World;
use super::changers::Changer;
use super::choice::SongChoice;
use super::exits::ExitTarget;
use super::survey::{MapReport, WadSurvey};
use super::vanilla::MapNumber;
use crate::doom::wad::WadStack;

#[derive(Serialize)]
pub struct MusicProblem {
    pub kind: &'static str,
    /// The maps that the problem concerns.
    pub maps: Vec<String>,
    pub message: String,
}

/// Builds a problem about one map. The map's name begins the message.
fn about(map: &str, kind: &'static str, rest: &str) -> MusicProblem {
    MusicProblem { kind, maps: vec![map.to_owned()], message: format!("{map}: {rest}") }
}

/// The items, with commas between them.
pub fn listed<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

impl World {
    pub(super) fn findings(&self, stack: &WadStack, survey: &WadSurvey) -> Vec<MusicProblem> {
        let mut findings = Vec::new();
        let mut check = |song: &SongChoice, subject: &str, maps: &[String]| {
            for fault in song.faults(stack) {
                let message = format!("{subject} {fault}");
                findings.push(MusicProblem { kind: "missing-lump", maps: maps.to_vec(), message });
            }
        };
        survey.screens.iter().for_each(|it| check(&it.song, &format!("the {}", it.name), &[]));
        survey.maps.iter().for_each(|it| check(&it.song, &it.name, std::slice::from_ref(&it.name)));
        for text in &survey.end_sequences {
            check(&text.song, &format!("the {}", text.description()), &text.after);
        }
        for (map, songs) in &self.info.numbered {
            for (number, lump) in songs.iter().filter(|(_, lump)| stack.find(lump).is_none()) {
                let rest = format!("MUSINFO's number {number} is {lump}, which is missing");
                findings.push(about(map, "missing-lump", &rest));
            }
        }
        for map in &survey.maps {
            findings.extend(of_map(map));
            findings.extend(blocked(map));
        }
        findings.extend(self.missing_maps(survey));
        findings.extend(unreachable(survey));
        findings
    }

    fn missing_maps(&self, survey: &WadSurvey) -> Vec<MusicProblem> {
        let existing: HashSet<&String> = survey.maps.iter().map(|map| &map.name).collect();
        let mut wanted = BTreeSet::new();
        wanted.extend(self.info.numbered.keys().map(|map| (map, "MUSINFO lists it".to_owned())));
        for (map, info) in &self.info.maps {
            wanted.insert((map, format!("{} describes it", info.dialect.name())));
        }
        let firsts = self.info.episodes.iter().map(|episode| &episode.first);
        wanted.extend(firsts.map(|map| (map, "an episode begins with it".to_owned())));
        for map in &survey.maps {
            for exit in &map.exits {
                if let ExitTarget::Map(next) = &exit.next {
                    wanted.insert((next, format!("{} leads to it", map.name)));
                }
            }
        }
        let missing = wanted.into_iter().filter(|&(map, _)| !existing.contains(map));
        missing
            .map(|(map, why)| about(map, "missing-map", &format!("no such map, but {why}")))
            .collect()
    }
}

fn of_map(map: &MapReport) -> Vec<MusicProblem> {
    let mut findings = Vec::new();
    let mut add = |kind, rest: &str| findings.push(about(&map.name, kind, rest));
    if let Some(error) = &map.error {
        add("broken-map", &format!("its changers are unknown: {error}"));
    }
    let is_from_table = matches!(map.song.chosen_by, "vanilla" | "DEHACKED");
    if is_from_table && MapNumber::of(&map.name).is_some_and(MapNumber::wraps) {
        add("past-table", "vanilla has no song for it and aborts; dsda-doom and Woof wrap round");
    }
    for report in &map.changers {
        let Changer { thing, number, sector, skills, single_player, .. } = &report.changer;
        let subject = format!("the changer in sector {sector} (thing {thing})");
        if report.song.is_none() && *number != 0 {
            add(
                "unlisted-number",
                &format!("{subject} has number {number}, which MUSINFO does not list"),
            );
        }
        if !single_player {
            add("not-single-player", &format!("{subject} does not exist in a single-player game"));
        }
        match skills.len() {
            0 => add("some-skills", &format!("{subject} exists on no skill")),
            1..5 => {
                add("some-skills", &format!("{subject} exists only on skills {}", listed(skills)))
            }
            _ => {}
        }
    }
    findings
}

/// Changers that share a sector restart each other's countdown on every tic.
fn blocked(map: &MapReport) -> Vec<MusicProblem> {
    let mut sectors: BTreeMap<usize, Vec<&Changer>> = BTreeMap::new();
    for report in &map.changers {
        sectors.entry(report.changer.sector).or_default().push(&report.changer);
    }
    let finding = |(sector, changers): (usize, Vec<&Changer>)| {
        let clash = |&skill: &u8| changers.iter().filter(|it| it.exists_on(skill)).count() > 1;
        let skills: Vec<u8> = (1..=5).filter(clash).collect();
        let involved = changers.iter().filter(|it| skills.iter().any(|&skill| it.exists_on(skill)));
        let rest = format!(
            "the changers in sector {sector} (things {}) block each other on skills {}: none fires \
             until the player has left",
            listed(involved.map(|it| it.thing)),
            listed(&skills)
        );
        (!skills.is_empty()).then(|| about(&map.name, "blocked", &rest))
    };
    sectors.into_iter().filter_map(finding).collect()
}

fn unreachable(survey: &WadSurvey) -> Option<MusicProblem> {
    let legs = survey.episodes.iter().flat_map(|it| it.detours.iter().chain([&it.steps]));
    let reached: HashSet<&String> = legs.flatten().collect();
    let names = survey.maps.iter().map(|map| &map.name);
    let maps: Vec<String> = names.filter(|name| !reached.contains(name)).cloned().collect();
    let message = format!("no route reaches {}", listed(&maps));
    (!maps.is_empty()).then_some(MusicProblem { kind: "unreachable", maps, message })
}
