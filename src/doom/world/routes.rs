//! The ways through each episode, by normal and secret exits.

use std::collections::HashSet;

use serde::Serialize;

use super::World;
use super::exits::ExitTarget;
use super::vanilla::MapNumber;
use crate::doom::info::Episode;
use crate::doom::wad::WadStack;

#[derive(Serialize)]
pub struct EpisodeRoute {
    pub name: Option<String>,
    /// The maps reached by normal exits. The last step is a screen, a missing map or a map seen
    /// before.
    #[serde(rename = "route")]
    pub steps: Vec<String>,
    /// The routes through secret exits. Each begins with the map whose secret exit is taken, and
    /// ends as `steps` does.
    #[serde(rename = "secret_routes")]
    pub detours: Vec<Vec<String>>,
}

impl World {
    /// Finds the route of each episode. `maps` are the maps that exist.
    pub(super) fn routes(&self, stack: &WadStack, maps: &HashSet<&str>) -> Vec<EpisodeRoute> {
        self.episodes(maps).into_iter().map(|episode| self.route(stack, maps, episode)).collect()
    }

    fn episodes(&self, maps: &HashSet<&str>) -> Vec<Episode> {
        let own = &self.info.episodes;
        let firsts = match (self.is_doom2, own.is_empty()) {
            (true, true) => vec![MapNumber::Doom2(1)],
            (false, is_empty) if is_empty || !self.info.clears_episodes => {
                (1..=9).map(|episode| MapNumber::Doom1(episode, 1)).collect()
            }
            _ => Vec::new(),
        };
        let stock = firsts.into_iter().map(|first| Episode { first: first.name(), name: None });
        let is_kept = |it: &Episode| {
            maps.contains(it.first.as_str()) && own.iter().all(|other| other.first != it.first)
        };
        stock.filter(is_kept).chain(own.iter().cloned()).collect()
    }

    fn route(&self, stack: &WadStack, maps: &HashSet<&str>, episode: Episode) -> EpisodeRoute {
        let mut seen = HashSet::new();
        let mut walk = |mut next: ExitTarget, queue: &mut Vec<String>| {
            let mut steps = vec![next.name().to_owned()];
            while let ExitTarget::Map(map) = next
                && maps.contains(map.as_str())
                && seen.insert(map.clone())
            {
                next = self.exit(stack, &map, false).next;
                steps.push(next.name().to_owned());
                queue.push(map);
            }
            steps
        };
        let (mut queue, mut detours, mut done) = (Vec::new(), Vec::new(), 0);
        let steps = walk(ExitTarget::Map(episode.first), &mut queue);
        while let Some(map) = queue.get(done).cloned() {
            if let Some(exit) = self.secret_exit(stack, &map) {
                detours.push([vec![map], walk(exit.next, &mut queue)].concat());
            }
            done += 1;
        }
        EpisodeRoute { name: episode.name, steps, detours }
    }
}
