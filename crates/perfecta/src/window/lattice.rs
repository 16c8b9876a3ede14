//! The sites of infinite lattices, and boxes of them.

pub(super) use crate::graph::{Lattice, MAX_DIMENSION};

/// The bits of an address that coordinates may take.
const ADDRESS_BITS: usize = 84;

/// Coordinates. A lattice uses the last of them, and the others are 0.
pub(super) type Point = [i64; MAX_DIMENSION];
/// The axis along which sites are consecutive.
pub(super) const LAST: usize = MAX_DIMENSION - 1;

impl Lattice {
    /// The places of its axes in a [`Point`].
    pub(super) fn axes(&self) -> std::ops::Range<usize> {
        MAX_DIMENSION - self.dimension()..MAX_DIMENSION
    }

    /// The moves to a site's neighbours. The triangular lattice has the diagonal of `triangular:AxB`.
    pub(super) fn moves(&self) -> Vec<Point> {
        let along = |axes: std::ops::Range<usize>| {
            [1, -1].map(|sign| std::array::from_fn(|axis| if axes.contains(&axis) { sign } else { 0 }))
        };
        let straight = self.axes().map(|axis| axis..axis + 1);
        straight.chain(self.is_triangular().then(|| self.axes())).flat_map(along).collect()
    }

    /// The number of classes that a sweep visits in turn.
    pub(super) fn classes(&self) -> usize {
        2 + usize::from(self.is_triangular())
    }

    /// The class of a site, which none of its neighbours shares.
    pub(super) fn class(&self, point: &Point) -> usize {
        point.iter().sum::<i64>().rem_euclid(self.classes() as i64) as usize
    }

    /// The bits of an address that each coordinate takes.
    pub(super) fn coordinate_bits(&self) -> usize {
        (ADDRESS_BITS / self.dimension()).min(56)
    }

    /// The largest magnitude of a coordinate in a window. As much again is left for the sites around it.
    pub(super) fn extent(&self) -> i64 {
        1 << (self.coordinate_bits() - 2)
    }
}

/// The sites from `start` up to, but without, `end` on every axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Region {
    pub start: Point,
    pub end: Point,
}

impl Region {
    /// One site.
    pub fn at(start: Point) -> Self {
        Self { start, end: start.map(|coordinate| coordinate + 1) }
    }

    /// The cube with this side that starts at the origin.
    pub fn cube(lattice: &Lattice, side: i64) -> Self {
        let mut cube = Self::at(Point::default());
        cube.end[lattice.axes()].fill(side);
        cube
    }

    pub fn side(&self, axis: usize) -> usize {
        (self.end[axis] - self.start[axis]) as usize
    }

    /// The number of sites, which is rounded if it is astronomical.
    pub fn volume(&self) -> f64 {
        (0..MAX_DIMENSION).map(|axis| self.side(axis) as f64).product()
    }

    /// The region with a margin on every side.
    pub fn padded(mut self, lattice: &Lattice, margin: i64) -> Self {
        for axis in lattice.axes() {
            (self.start[axis], self.end[axis]) = (self.start[axis] - margin, self.end[axis] + margin);
        }
        self
    }

    /// The part of the region that lies in another, which must meet it.
    pub fn within(&self, other: &Self) -> Self {
        Self {
            start: std::array::from_fn(|axis| self.start[axis].max(other.start[axis])),
            end: std::array::from_fn(|axis| self.end[axis].min(other.end[axis])),
        }
    }

    /// The place of a site in row-major order.
    pub fn index(&self, point: &Point) -> isize {
        (0..MAX_DIMENSION).fold(0, |index, axis| {
            index * self.side(axis) as isize + (point[axis] - self.start[axis]) as isize
        })
    }

    /// Every `step`-th site along each axis, in row-major order.
    pub fn grid(self, step: Point) -> impl Iterator<Item = Point> {
        std::iter::successors(Some(self.start), move |&point| {
            let axis = (0..MAX_DIMENSION).rfind(|&axis| point[axis] + step[axis] < self.end[axis])?;
            let mut next = point;
            next[axis] += step[axis];
            next[axis + 1..].copy_from_slice(&self.start[axis + 1..]);
            Some(next)
        })
    }

    /// The first site of every run of `length` consecutive ones.
    pub fn runs(self, length: usize) -> impl Iterator<Item = Point> {
        self.grid(std::array::from_fn(|axis| if axis == LAST { length as i64 } else { 1 }))
    }
}
