//! Finds a point's sector by descending the BSP tree, with the game's own arithmetic.

use std::ops::Range;

use super::elements::LinedefSides;
use crate::error::{Result, bail};

/// Marks a child that is a subsector.
pub const LEAF: u32 = 1 << 31;

/// A BSP tree, read from any node format. Indices are stored as the file gave them, and are checked
/// when they are used.
#[derive(Debug)]
pub struct BspTree {
    /// The root is last.
    pub nodes: Vec<Node>,
    /// The range of `segs` that each subsector has.
    pub subsectors: Vec<Range<usize>>,
    pub segs: Vec<Seg>,
    pub linedefs: Vec<LinedefSides>,
    pub precision: Precision,
}

/// A partition line in 16.16, and what lies on its front (right) and its back.
#[derive(Debug)]
pub struct Node {
    pub x: i32,
    pub y: i32,
    pub dx: i32,
    pub dy: i32,
    pub children: [u32; 2],
}

#[derive(Debug)]
pub struct Seg {
    /// None for the segs with which GL nodes close a subsector.
    pub linedef: Option<u32>,
    pub side: u32,
}

/// How a point is compared with a sloping partition.
#[derive(Clone, Copy, Debug)]
pub enum Precision {
    /// As in the game: the partition's direction is truncated to whole units, and the products to
    /// 16.16.
    Vanilla,
    /// Exact products, which dsda-doom uses for ZDoom's map formats.
    Full,
}

impl Node {
    fn is_behind(&self, x: i32, y: i32, precision: Precision) -> bool {
        // A point on an axis-parallel partition counts as west or south of it, whichever way the
        // partition runs.
        if self.dx == 0 {
            return if x <= self.x { self.dy > 0 } else { self.dy < 0 };
        }
        if self.dy == 0 {
            return if y <= self.y { self.dx < 0 } else { self.dx > 0 };
        }
        let (x, y) = (x.wrapping_sub(self.x), y.wrapping_sub(self.y));
        // If the two products differ in sign, the signs decide. Zero counts as positive here.
        if (self.dy ^ self.dx ^ x ^ y) < 0 {
            return (self.dy ^ x) < 0;
        }
        let product = |offset: i32, direction: i32| match precision {
            Precision::Vanilla => (offset as i64 * (direction >> 16) as i64) >> 16,
            Precision::Full => offset as i64 * direction as i64,
        };
        product(y, self.dx) >= product(x, self.dy)
    }
}

impl BspTree {
    pub fn sector_at(&self, x: i32, y: i32) -> Result<u32> {
        let number = self.subsector_at(x, y)?;
        let Some(range) = self.subsectors.get(number) else {
            bail!("a node leads to subsector {number}, but there are {}", self.subsectors.len());
        };
        let Some(segs) = self.segs.get(range.clone()) else {
            bail!("subsector {number} needs {} segs, but there are {}", range.end, self.segs.len());
        };
        let Some((linedef, side)) = segs.iter().find_map(|it| Some((it.linedef?, it.side))) else {
            bail!("subsector {number} has no seg on a linedef");
        };
        let Some(sides) = self.linedefs.get(linedef as usize) else {
            let count = self.linedefs.len();
            bail!("subsector {number} lies on linedef {linedef}, but there are {count}");
        };
        let Some(&Some(sector)) = sides.get(side as usize) else {
            bail!(
                "subsector {number} lies on side {side} of linedef {linedef}, which has no sector"
            );
        };
        Ok(sector)
    }

    fn subsector_at(&self, x: i32, y: i32) -> Result<usize> {
        // A convex map needs no partition.
        let Some(mut index) = self.nodes.len().checked_sub(1) else { return Ok(0) };
        // A path longer than the number of nodes has visited some node twice.
        for _ in 0..self.nodes.len() {
            let node = &self.nodes[index];
            let child = node.children[usize::from(node.is_behind(x, y, self.precision))];
            if child & LEAF != 0 {
                return Ok((child & !LEAF) as usize);
            }
            if child as usize >= self.nodes.len() {
                bail!("node {index} leads to node {child}, but there are {}", self.nodes.len());
            }
            index = child as usize;
        }
        bail!("the nodes form a cycle through node {index}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const UNIT: i32 = 1 << 16;

    fn through_origin(dx: i32, dy: i32) -> Node {
        Node { x: 0, y: 0, dx, dy, children: [LEAF; 2] }
    }

    #[test]
    fn a_point_on_an_axis_parallel_partition_is_west_or_south_of_it() {
        for (dx, dy) in [(0, UNIT), (0, -UNIT), (UNIT, 0), (-UNIT, 0)] {
            let side = |at| through_origin(dx, dy).is_behind(at, at, Precision::Vanilla);
            assert_eq!([side(0), side(1)], [side(-1), !side(-1)], "direction ({dx}, {dy})");
            assert_eq!(side(0), dy > 0 || dx < 0, "direction ({dx}, {dy})");
        }
    }

    #[test]
    fn a_point_on_a_sloping_partition_is_behind_it() {
        for (dx, dy) in [(UNIT, UNIT), (-UNIT, UNIT), (UNIT, -UNIT), (-UNIT, -UNIT)] {
            assert!(through_origin(dx, dy).is_behind(5 * dx, 5 * dy, Precision::Vanilla));
        }
    }

    #[test]
    fn the_sign_bits_put_the_start_of_a_partition_that_runs_north_west_in_front() {
        assert!(!through_origin(-UNIT, UNIT).is_behind(0, 0, Precision::Vanilla));
        assert!(through_origin(UNIT, UNIT).is_behind(0, 0, Precision::Vanilla));
    }

    #[test]
    fn the_game_drops_fractions_that_full_precision_keeps() {
        let sides = |node: Node, x, y| {
            [Precision::Vanilla, Precision::Full].map(|it| node.is_behind(x, y, it))
        };
        assert_eq!(sides(through_origin(UNIT, UNIT), UNIT + 1, UNIT), [true, false]);
        assert_eq!(sides(through_origin(UNIT, 3 * UNIT / 2), 4 * UNIT, 5 * UNIT), [true, false]);
    }
}
