//! Formats "what plays when" for `list`.

use serde_json::{Value, json};

use super::World;
use super::choice::SongChoice;
use super::findings::listed;
use super::survey::{MapReport, WadSurvey};
use crate::doom::wad::WadStack;
use crate::engine::Overview;

/// This many steps of a route fit in 80 columns.
const STEPS_A_LINE: usize = 9;

impl World {
    /// Routes, each map's song and changers, text screens, and what is wrong with them.
    pub fn overview(&self, stack: &WadStack) -> Overview {
        let survey = self.survey(stack);
        let findings = self.findings(stack, &survey);
        let screens = survey.screens.iter().map(|it| format!("{:<15} {}", it.name, song(&it.song)));
        let sections = [
            ("Screens", screens.collect()),
            ("Routes", routes(&survey)),
            ("Maps", survey.maps.iter().flat_map(map).collect()),
            ("Text screens", text_screens(&survey)),
            ("Findings", findings.iter().map(|it| it.message.clone()).collect()),
        ];
        let mut lines = Vec::new();
        for (heading, rows) in sections.into_iter().filter(|(_, rows)| !rows.is_empty()) {
            lines.extend([String::new(), heading.to_owned()]);
            lines.extend(rows.iter().map(|row| format!("  {row}").trim_end().to_owned()));
        }
        let Value::Object(mut json) = json!(survey) else { unreachable!("it is a struct") };
        json.insert("findings".into(), json!(findings));
        json.insert("warnings".into(), json!(self.warnings()));
        Overview { lines, json }
    }
}

fn song(choice: &SongChoice) -> String {
    let once = if choice.loops { "" } else { ", once" };
    format!("{:<8}  {}{once}", choice.lump.as_deref().unwrap_or("-"), choice.chosen_by)
}

fn routes(survey: &WadSurvey) -> Vec<String> {
    let mut lines = Vec::new();
    for (number, route) in (1..).zip(&survey.episodes) {
        let name = route.name.as_ref().map_or(String::new(), |name| format!(": {name}"));
        lines.push(format!("Episode {number}{name}"));
        let detours = route.detours.iter().map(|steps| ("secret exit: ", steps));
        for (label, steps) in std::iter::once(("", &route.steps)).chain(detours) {
            for (index, part) in steps.chunks(STEPS_A_LINE).enumerate() {
                lines.push(format!(
                    "  {}{}",
                    if index == 0 { label } else { "> " },
                    part.join(" > ")
                ));
            }
        }
    }
    lines
}

fn map(map: &MapReport) -> Vec<String> {
    let title = map.title.as_deref().unwrap_or_default();
    let mut lines = vec![format!("{:<8} {:<18}  {title}", map.name, song(&map.song))];
    for report in &map.changers {
        let (changer, song) = (&report.changer, report.song.as_deref().unwrap_or("no song"));
        let own = if changer.number == 0 { ", the map's own" } else { "" };
        let skills = match changer.skills.len() {
            1..5 => format!(", on skills {}", listed(&changer.skills)),
            _ => String::new(),
        };
        let (sector, number) = (changer.sector, changer.number);
        lines.push(format!("  sector {sector}: changer {number}, {song}{own}{skills}"));
    }
    lines
}

fn text_screens(survey: &WadSurvey) -> Vec<String> {
    let mut lines = Vec::new();
    for screen in &survey.end_sequences {
        lines.push(format!("{:<18}  {}", song(&screen.song), screen.description()));
        lines.extend(screen.text.iter().flatten().map(|line| format!("  | {line}")));
    }
    lines
}
