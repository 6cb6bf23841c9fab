//! The tables that lead a transport sweep through a cube of elements, as they would through an unstructured mesh.

use crate::suite::prelude::*;

const POLAR: usize = 6;
const AZIMUTHAL: usize = 12;
pub const ANGLES: usize = POLAR * AZIMUTHAL;
/// Face `2 * axis + side` is an element's lower or upper one along that axis.
pub const FACES: usize = 6;

/// What lies beyond a face of an element. It means nothing on the boundary.
#[derive(Clone, Copy, Portable)]
pub struct Link {
    pub neighbour: usize,
    /// The face's number among the inner faces of the mesh.
    pub face: usize,
}

pub struct SweepOrder {
    /// By angle, the elements in an order in which each follows those upwind of it.
    pub elements: Array<usize, 2>,
    /// Where each plane of independent elements starts in that order, and where the last ends.
    pub planes: Array<usize, 1>,
    /// By element and face.
    pub links: Array<Link, 2>,
    /// By angle, element and face: whether particles enter from another element.
    pub inflow: Array<bool, 3>,
}

/// Whether a direction of the product quadrature rises along each axis.
fn rises(angle: usize) -> [bool; 3] {
    let quadrant = angle % AZIMUTHAL / (AZIMUTHAL / 4);
    [quadrant == 0 || quadrant == 3, quadrant < 2, angle / AZIMUTHAL >= POLAR / 2]
}

pub fn inner_faces(side: usize) -> usize {
    3 * side * side * (side - 1)
}

impl SweepOrder {
    pub fn bytes(side: usize) -> usize {
        side.pow(3) * (ANGLES * (8 + FACES) + FACES * size_of::<Link>()) + 8 * (3 * side - 1)
    }

    pub fn new(inputs: &Inputs, side: usize) -> Result<Self> {
        let (count, strides) = (side.pow(3), [1, side, side * side]);
        let position = |element: usize, axis: usize| element / strides[axis] % side;
        let is_inner = |element: usize, face: usize| position(element, face / 2) != face % 2 * (side - 1);
        let plane = |element: usize| (0..3).map(|axis| position(element, axis)).sum::<usize>();
        let mut rising: Vec<usize> = (0..count).collect();
        rising.sort_by_key(|&element| plane(element));

        let mirrored = |at: usize| {
            let along = |axis: usize| {
                let steps = position(rising[at % count], axis);
                strides[axis] * if rises(at / count)[axis] { steps } else { side - 1 - steps }
            };
            (0..3).map(along).sum()
        };
        let link = |at: usize| {
            let (element, face) = (at / FACES, at % FACES);
            if !is_inner(element, face) {
                return Link { neighbour: element, face: 0 };
            }
            let axis = face / 2;
            let neighbour = if face % 2 == 0 { element - strides[axis] } else { element + strides[axis] };
            let [layer, row, column] = [0, 1, 2].map(|turn| position(element.min(neighbour), (axis + turn) % 3));
            Link { neighbour, face: ((axis * (side - 1) + layer) * side + row) * side + column }
        };
        let inflow = |at: usize| {
            let (angle, element, face) = (at / FACES / count, at / FACES % count, at % FACES);
            is_inner(element, face) && rises(angle)[face / 2] == (face % 2 == 0)
        };
        Ok(Self {
            elements: inputs.array("elements", [ANGLES, count], mirrored)?,
            planes: inputs
                .array("planes", [3 * side - 1], |p| rising.partition_point(|&element| plane(element) < p))?,
            links: inputs.array("links", [count, FACES], link)?,
            inflow: inputs.array("inflow", [ANGLES, count, FACES], inflow)?,
        })
    }
}
