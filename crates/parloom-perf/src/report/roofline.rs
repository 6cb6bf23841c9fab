//! The roofline: each kernel's arithmetic rate against its FLOPs for each byte, under the device's two limits.

use super::escape;
use crate::results::{Check, Row, brief};

const LEFT: f64 = 64.0;
const RIGHT: f64 = 840.0;
const TOP: f64 = 20.0;
const BOTTOM: f64 = 380.0;

/// A logarithmic axis over whole decades.
struct Axis {
    decades: [i32; 2],
    pixels: [f64; 2],
}

impl Axis {
    fn around(values: impl Iterator<Item = f64> + Clone, pixels: [f64; 2]) -> Self {
        let decades = values.map(|value| value.log10().clamp(-12.0, 12.0).floor() as i32);
        Self { decades: [decades.clone().min().unwrap_or(0), decades.max().unwrap_or(0) + 1], pixels }
    }

    fn pixel(&self, value: f64) -> f64 {
        let [low, high] = self.decades.map(f64::from);
        self.pixels[0] + ((value.log10() - low) / (high - low)).clamp(0.0, 1.0) * (self.pixels[1] - self.pixels[0])
    }

    fn ticks(&self) -> impl Iterator<Item = (f64, f64)> {
        (self.decades[0]..=self.decades[1]).map(|decade| 10_f64.powi(decade)).map(|value| (value, self.pixel(value)))
    }
}

/// Empty if no row has both bytes and FLOPs.
pub fn figure(rows: &[&Row]) -> String {
    // A kernel that moves less than a byte for each element is bound by arithmetic alone, far off to the right.
    let placed = |row: &&&Row| row.flops > 0 && row.bytes >= row.problem_size.max(1) && row.check != Check::Failed;
    let points: Vec<_> = rows.iter().filter(placed).map(|row| (row, row.flops as f64 / row.bytes as f64)).collect();
    let Some((first, _)) = points.first() else { return String::new() };
    let ridge = first.limits.map(|limits| (limits.gflops / limits.gb_per_second, limits.gflops));
    let all = points.iter().map(|(row, intensity)| (*intensity, row.gflops())).chain(ridge);
    let x = Axis::around(all.clone().map(|point| point.0), [LEFT, RIGHT]);
    let leftmost = 10_f64.powi(x.decades[0]);
    let foot = first.limits.map(|limits| leftmost * limits.gb_per_second);
    let y = Axis::around(all.map(|point| point.1).chain(foot), [BOTTOM, TOP]);

    let mut svg = String::from("<figure><svg viewBox='0 0 860 424' role='img' aria-label='Roofline'>\n");
    for (value, at) in x.ticks() {
        svg += &format!("<line x1='{at:.1}' x2='{at:.1}' y1='{TOP}' y2='{BOTTOM}'/>");
        svg += &format!("<text x='{at:.1}' y='398' text-anchor='middle'>{value}</text>\n");
    }
    for (value, at) in y.ticks() {
        svg += &format!("<line x1='{LEFT}' x2='{RIGHT}' y1='{at:.1}' y2='{at:.1}'/>");
        svg += &format!("<text x='58' y='{at:.1}' dy='4' text-anchor='end'>{value}</text>\n");
    }
    svg += "<text x='452' y='418' text-anchor='middle'>FLOPs per byte</text>";
    svg += "<text transform='translate(14 200) rotate(-90)' text-anchor='middle'>GFLOP/s</text>\n";
    if let Some(((intensity, peak), foot)) = ridge.zip(foot) {
        let (start, knee, roof) = (y.pixel(foot), x.pixel(intensity), y.pixel(peak));
        svg += &format!("<polyline points='{LEFT},{start:.1} {knee:.1},{roof:.1} {RIGHT},{roof:.1}'/>\n");
    }
    let centres: Vec<_> = points.iter().map(|(row, intensity)| (x.pixel(*intensity), y.pixel(row.gflops()))).collect();
    for ((row, _), (cx, cy)) in points.iter().zip(&centres) {
        let (anchor, side) = if *cx > RIGHT - 180.0 { ("end", -1.0) } else { ("start", 1.0) };
        // A name always shows if no other point is in its way.
        let crowd =
            centres.iter().filter(|(x, y)| (-120.0..170.0).contains(&((x - cx) * side)) && (y - cy).abs() < 12.0);
        let class = if crowd.count() == 1 { "shown" } else { "" };
        let (name, rate) = (escape(&row.kernel), brief(row.gflops()));
        svg += &format!(
            "<g class='{class}'><title>{name}: {rate} GFLOP/s</title><circle cx='{cx:.1}' cy='{cy:.1}' r='5'/>"
        );
        svg += &format!("<text class='name' x='{:.1}' y='{cy:.1}' dy='4' text-anchor='{anchor}'>", cx + 8.0 * side);
        svg += &format!("{name}</text></g>\n");
    }
    svg + "</svg><figcaption>Point at a kernel for its name. One above the slope has data that fit in cache. Kernels \
           with no FLOPs, or with less than a byte for each element, are left out.</figcaption></figure>\n"
}
