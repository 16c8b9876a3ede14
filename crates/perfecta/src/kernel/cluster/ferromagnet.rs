//! Recognising a ferromagnet, in whatever form it is written.

use std::cmp::Ordering;
use std::sync::Arc;

use crate::model::{Bond, Interned, Link, Site, System};
use crate::real::Weight;

/// The strength `K` of a pull toward agreement, held exactly: `e^(2K) = agree / differ`.
///
/// The square spares a root when a general table is split into a coupling and two fields.
#[derive(Clone, Debug)]
pub(super) struct Pull {
    pub agree: Weight,
    pub differ: Weight,
}

impl Pull {
    const NONE: Self = Self { agree: Weight::ONE, differ: Weight::ONE };

    fn of(agree: &Weight, differ: &Weight) -> Self {
        Self { agree: agree * agree, differ: differ * differ }
    }

    fn plus(&self, other: &Self) -> Self {
        Self { agree: &self.agree * &other.agree, differ: &self.differ * &other.differ }
    }

    /// The pull's magnitude and its sign.
    fn split(self) -> (Self, Ordering) {
        let sign = self.agree.compare(&self.differ);
        (if sign.is_lt() { Self { agree: self.differ, differ: self.agree } } else { self }, sign)
    }
}

/// A Potts model whose couplings are all positive and whose fields all favour one value, after flipping some spins.
pub(crate) struct Ferromagnet {
    pub(super) system: Arc<System>,
    pub(super) q: usize,
    pub(super) couplings: Interned<(Pull, Ordering)>,
    pub(super) fields: Interned<(Pull, Ordering)>,
    pub(super) favored: u16,
    /// The binary variables whose two values trade places. Empty if there are none.
    pub(super) flipped: Vec<bool>,
}

impl Ferromagnet {
    /// The system as a ferromagnet, or the reason that it is none.
    pub fn new(system: &Arc<System>) -> Result<Self, &'static str> {
        let q = system.max_size();
        if !system.factors().is_empty()
            || system.sites().items().iter().any(|site| site.size() != q || site.support_size() != q)
        {
            return Err("it needs an Ising or Potts model");
        }
        if !system.bonds().items().iter().all(Bond::is_positive) {
            return Err("it cannot take hard constraints");
        }
        if q == 2 { Self::binary(system) } else { Self::potts(system, q) }
    }

    fn binary(system: &Arc<System>) -> Result<Self, &'static str> {
        let coupling = |bond: &Bond| Pull {
            agree: &bond.weight(0, 0) * &bond.weight(1, 1),
            differ: &bond.weight(0, 1) * &bond.weight(1, 0),
        };
        // Frustration shows in the signs, which are far cheaper than the strengths.
        let signs = system.bonds().map(|bond| match bond {
            Bond::Product { coupling, .. } => coupling.sign(),
            _ => coupling(bond).split().1,
        });
        let is_repulsive = signs.items().contains(&Ordering::Less);
        if is_repulsive {
            gauge(system, &signs, |_| Ordering::Equal)?;
        }
        let couplings = system.bonds().map(|bond| coupling(bond).split());
        // What is left of a bond beside its coupling is a pull on each end toward 1.
        let shift = |link: Link| Pull {
            agree: &link.weight(1, 0) * &link.weight(1, 1),
            differ: &link.weight(0, 0) * &link.weight(0, 1),
        };
        let shifts: Vec<Pull> = system.views().map(shift).collect();
        let own = |site: &Site| Pull::of(&site.weight(1), &site.weight(0));
        let fields = if shifts.iter().all(|shift| shift.agree == shift.differ) {
            system.sites().map(|site| own(site).split())
        } else {
            system.by_neighborhood(|v| {
                system
                    .links(v)
                    .fold(own(&system.sites()[v]), |field, link| field.plus(&shifts[link.view]))
                    .split()
            })
        };
        let has = |sign| fields.items().iter().any(|field| field.1 == sign);
        let (up, down) = (has(Ordering::Greater), has(Ordering::Less));
        let (flipped, favored) = if up && down || is_repulsive {
            (gauge(system, &signs, |v| fields[v].1)?, 1)
        } else {
            (Vec::new(), u16::from(up))
        };
        Ok(Self { system: system.clone(), q: 2, couplings, fields, favored, flipped })
    }

    fn potts(system: &Arc<System>, q: usize) -> Result<Self, &'static str> {
        let coupling = |bond: &Bond| {
            if let Bond::Equal(weight) = bond { Some(Pull::of(weight, &Weight::ONE).split()) } else { None }
        };
        let couplings = system.bonds().try_map(coupling).ok_or("it needs an Ising or Potts model")?;
        if couplings.items().iter().any(|(_, sign)| sign.is_lt()) {
            return Err("it needs positive couplings");
        }
        let mut favored = None;
        let field = |site: &Site| {
            let Some(top) = (0..q as u16)
                .find(|&value| site.weight(value).compare(&site.weight((value + 1) % q as u16)).is_gt())
            else {
                return Some(Pull::NONE.split());
            };
            let rest = site.weight((top + 1) % q as u16);
            let fits = *favored.get_or_insert(top) == top
                && (0..q as u16).all(|value| value == top || site.weight(value) == rest);
            fits.then(|| Pull::of(&site.weight(top), &rest).split())
        };
        let fields =
            system.sites().try_map(field).ok_or("the fields do not all favour one and the same value")?;
        Ok(Self {
            system: system.clone(),
            q,
            couplings,
            fields,
            favored: favored.unwrap_or(0),
            flipped: Vec::new(),
        })
    }
}

/// Flips that make every coupling and every field positive, given the signs of both.
fn gauge(
    system: &System,
    signs: &Interned<Ordering>,
    sign: impl Fn(usize) -> Ordering,
) -> Result<Vec<bool>, &'static str> {
    let variables = system.len();
    let (mut flipped, mut stack) = (vec![None; variables], Vec::new());
    // A field fixes its variable's flip, so components that have one start from it.
    for root in (0..variables).filter(|&v| sign(v).is_ne()).chain(0..variables) {
        stack.extend(flipped[root].is_none().then(|| (root, sign(root).is_lt())));
        while let Some((v, flip)) = stack.pop() {
            match flipped[v].replace(flip) {
                Some(known) if known == flip => continue,
                Some(_) => {
                    return Err("the couplings are frustrated: no flipping of spins makes them all positive");
                }
                None if sign(v).is_ne() && sign(v).is_lt() != flip => {
                    return Err("the fields pull in both directions");
                }
                None => {}
            }
            let signs = system.links(v).map(|link| (link.neighbor, signs.items()[link.view / 2]));
            let implied = signs.filter(|(_, sign)| sign.is_ne()).map(|(u, sign)| (u, flip ^ sign.is_lt()));
            stack.extend(implied.filter(|&(u, flip)| flipped[u] != Some(flip)));
        }
    }
    Ok(flipped.into_iter().flatten().collect())
}
