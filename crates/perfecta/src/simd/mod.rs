//! Word types and run-time dispatch: the only module that names an instruction set.
//!
//! Kernels use 512-bit words at every level. A narrower processor takes several instructions per word, so
//! the arithmetic, and with it every row, is the same everywhere.

mod aligned;
mod math;
mod transpose;

pub(crate) use aligned::Aligned;
use fearless_simd::Level;
pub(crate) use fearless_simd::prelude::*;
pub(crate) use fearless_simd::{
    SimdIntElement, f32x16, f64x8, i32x16, mask8x32, mask16x32, mask32x16, mask64x8, u8x16, u8x32, u16x32,
    u32x4, u32x8, u32x16,
};
pub(crate) use math::{EXP_ERROR, LN_ERROR, exp, ln, low_bytes, mul_high, reciprocal_above, widen_bytes};
pub(crate) use transpose::transpose_bytes;

/// 512 bits in memory, aligned so that a load touches one cache line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Word(pub [u32; 16]);

impl Word {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> u32x16<S> {
        u32x16::simd_from(simd, self.0)
    }
}

/// An instruction set that this processor supports.
#[derive(Clone, Copy, Debug)]
pub struct SimdLevel(pub(crate) Level);

impl SimdLevel {
    /// The widest supported level.
    pub fn best() -> Self {
        Self(Level::new())
    }

    /// Every supported level with its name, widest first.
    pub fn supported() -> Vec<(&'static str, Self)> {
        let best = Level::new();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let levels = [
            ("avx512", best.as_avx512().map(Level::Avx512)),
            ("avx2", best.as_avx2().map(Level::Avx2)),
            ("sse4.2", best.as_sse4_2().map(Level::Sse4_2)),
            ("sse2", best.as_sse2().map(Level::Sse2)),
        ];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        let levels = [("native", Some(best))];
        levels.into_iter().filter_map(|(name, level)| Some((name, Self(level?)))).collect()
    }
}

/// Evaluates an expression with `$simd` bound to the token of a [`SimdLevel`]. Whatever it calls must be
/// `#[inline(always)]`, or it is compiled for the baseline.
macro_rules! dispatch {
    ($level:expr, $simd:pat => $body:expr) => {
        fearless_simd::dispatch!($level.0, $simd => $body)
    };
}
pub(crate) use dispatch;
