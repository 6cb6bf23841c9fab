//! Adds the angular moments of a flux to those of each zone and energy group, as in discrete-ordinates transport.

use crate::suite::prelude::*;

const DIRECTIONS: usize = 6;
const GROUPS: usize = 32;
const MOMENTS: usize = 25;

fn zones(size: usize) -> usize {
    ((size + DIRECTIONS * GROUPS / 2) / (DIRECTIONS * GROUPS)).max(1)
}

fn by_axes(dev: &Device, harmonics: &Array<f64, 2>, flux: &Array<f64, 3>, moments: &mut Array<f64, 3>) -> Result<()> {
    let [_, directions] = harmonics.shape();
    parallel_for!(dev, "Apps_LTIMES", moments.shape().map(|len| 0..len), |[z, g, m]| {
        moments[[z, g, m]] += (0..directions).map(|d| harmonics[[m, d]] * flux[[z, g, d]]).sum::<f64>();
    })
}

fn by_offsets(
    dev: &Device,
    harmonics: &Array<f64, 2>,
    flux: &Array<f64, 3>,
    moments: &mut Array<f64, 3>,
) -> Result<()> {
    let ([zones, groups, count], [_, directions]) = (moments.shape(), harmonics.shape());
    let (harmonics, flux) = (harmonics.view().reshaped([harmonics.len()])?, flux.view().reshaped([flux.len()])?);
    let mut moments = moments.view_mut().reshaped([zones * groups * count])?;
    parallel_for!(dev, "Apps_LTIMES_NOVIEW", [0..zones, 0..groups, 0..count], |[z, g, m]| {
        let row = z * groups + g;
        let terms = (0..directions).map(|d| harmonics[m * directions + d] * flux[row * directions + d]);
        moments[row * count + m] += terms.sum::<f64>();
    })
}

/// With `VIEWS` the arrays are indexed by axis, and without by offsets that the kernel computes.
pub struct Ltimes<const VIEWS: bool> {
    /// By zone, group and moment.
    moments: Array<f64, 3>,
    /// By moment and direction.
    harmonics: Array<f64, 2>,
    /// By zone, group and direction.
    flux: Array<f64, 3>,
}

impl<const VIEWS: bool> Kernel for Ltimes<VIEWS> {
    const NAME: &str = if VIEWS { "Apps_LTIMES" } else { "Apps_LTIMES_NOVIEW" };
    const DEFAULT_SIZE: usize = 999_936;
    const DEFAULT_REPS: usize = 50;

    fn work(size: usize) -> Work {
        let rows = zones(size) * GROUPS;
        let read = 8 * DIRECTIONS * (rows + MOMENTS);
        Work {
            problem_size: rows * DIRECTIONS,
            bytes: read + 16 * rows * MOMENTS,
            flops: 2 * rows * MOMENTS * DIRECTIONS,
            memory: read + 8 * rows * MOMENTS,
        }
    }

    fn new(inputs: &mut Inputs, size: usize) -> Result<Self> {
        Ok(Self {
            moments: inputs.constant("moments", [zones(size), GROUPS, MOMENTS], 0.0)?,
            harmonics: inputs.ramp("harmonics", [MOMENTS, DIRECTIONS])?,
            flux: inputs.ramp("flux", [zones(size), GROUPS, DIRECTIONS])?,
        })
    }

    fn base_seq(&mut self) -> Result<()> {
        let [count, directions] = self.harmonics.shape();
        slices!(self; read harmonics, flux; write moments);
        for (moments, flux) in moments.chunks_mut(count).zip(flux.chunks(directions)) {
            for (moment, harmonic) in moments.iter_mut().zip(harmonics.chunks(directions)) {
                *moment += harmonic.iter().zip(flux).map(|(weight, flux)| weight * flux).sum::<f64>();
            }
        }
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        if VIEWS {
            by_axes(dev, &self.harmonics, &self.flux, &mut self.moments)
        } else {
            by_offsets(dev, &self.harmonics, &self.flux, &mut self.moments)
        }
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.array(&self.moments)
    }
}
