//! A point's sector in a map without nodes, from the nearest linedef due east of it.
//!
//! Ports build nodes for such a map as they load it. Inside a properly closed sector, every tree
//! gives the same answer as this method. On a sloping linedef, or in an unclosed sector, a port's
//! answer depends on its node builder.

use std::cmp::Ordering;

use super::elements::LinedefSides;
use crate::error::{Result, bail};

/// A linedef, with its ends as (x, y) in 16.16.
#[derive(Debug)]
pub struct Wall {
    pub ends: [(i32, i32); 2],
    pub sides: LinedefSides,
}

#[derive(Debug)]
pub struct Walls(pub Vec<Wall>);

/// Where the ray meets a wall. The distance is `distance / rise`, kept as a fraction to be exact.
struct Hit {
    distance: i128,
    run: i128,
    rise: i128,
    sector: Option<u32>,
}

impl Wall {
    /// Casts a ray east from the point. The ray starts infinitesimally south-west of the point, so
    /// it never meets a vertex, and a point on an axis-parallel wall gets the same sector as with
    /// nodes.
    fn hit(&self, x: i32, y: i32) -> Option<Hit> {
        let [from @ (_, from_y), to @ (_, to_y)] = self.ends;
        // The back of a wall that runs north faces west.
        let ((low_x, low_y), (high_x, high_y), side) =
            if from_y < to_y { (from, to, 1) } else { (to, from, 0) };
        if y <= low_y || y > high_y {
            return None;
        }
        let less = |a: i32, b: i32| a as i128 - b as i128;
        let (run, rise) = (less(high_x, low_x), less(high_y, low_y));
        let distance = less(low_x, x) * rise + less(y, low_y) * run;
        // A node builder's partition usually has the direction of its linedef, and a point on a
        // sloping partition counts as behind it.
        let [front, back] = self.sides;
        let sector = if distance == 0 && run != 0 { back.or(front) } else { self.sides[side] };
        (distance >= 0).then_some(Hit { distance, run, rise, sector })
    }
}

impl Hit {
    /// Orders hits from the nearest. If two walls meet on the ray, the wall that leans further east
    /// is the nearer one just south of that point.
    fn by_nearness(&self, other: &Self) -> Ordering {
        let by_distance = (self.distance * other.rise).cmp(&(other.distance * self.rise));
        by_distance.then((other.run * self.rise).cmp(&(self.run * other.rise)))
    }
}

impl Walls {
    pub fn sector_at(&self, x: i32, y: i32) -> Result<u32> {
        let nearest = self.0.iter().filter_map(|wall| wall.hit(x, y)).min_by(Hit::by_nearness);
        let Some(sector) = nearest.and_then(|hit| hit.sector) else {
            let [x, y] = [x, y].map(|it| f64::from(it) / 65536.0);
            bail!("the point ({x}, {y}) is outside every sector, and the map has no ZNODES");
        };
        Ok(sector)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ray_through_a_vertex_takes_the_wall_that_faces_it() {
        // A diamond, sector 1, stands within sector 0. Its walls run clockwise.
        let corners = [(0, 10), (10, 0), (0, -10), (-10, 0)];
        let wall =
            |n: usize| Wall { ends: [corners[n], corners[(n + 1) % 4]], sides: [Some(1), Some(0)] };
        for order in [[0, 1, 2, 3], [3, 2, 1, 0]] {
            let walls = Walls(order.map(wall).into());
            let points = [(-20, 10), (-20, 0), (0, 0), (-4, 5), (-6, 5)];
            assert_eq!(points.map(|(x, y)| walls.sector_at(x, y).unwrap()), [0, 0, 1, 1, 0]);
            assert_eq!([-5, 5].map(|x| walls.sector_at(x, 5).unwrap()), [0, 0], "on a slope");
        }
    }
}
