//! Places the nodes of the two graphs, so that the page needs no layout script: `layered` for
//! items, and `force` for notes.

pub mod force;
pub mod layered;

use serde::Serialize;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Area {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Area {
    /// The smallest area that holds all the points.
    pub fn around(points: impl IntoIterator<Item = [f64; 2]>) -> Self {
        let corners = points.into_iter().map(|point| (point, point)).reduce(|a, b| {
            ([a.0[0].min(b.0[0]), a.0[1].min(b.0[1])], [a.1[0].max(b.1[0]), a.1[1].max(b.1[1])])
        });
        let ([x, y], [right, bottom]) = corners.unwrap_or_default();
        Self { x, y, width: right - x, height: bottom - y }
    }

    fn corners(&self) -> [[f64; 2]; 2] {
        [[self.x, self.y], [self.x + self.width, self.y + self.height]]
    }
}
