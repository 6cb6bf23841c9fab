//! The kernel language. Most tests run one `#[portable]` function in a kernel and on the host, and compare.

/// Pairs each input with what `function` gives for it in a kernel, and on the host.
macro_rules! both {
    ($function:ident, $inputs:expr) => {{
        let (dev, inputs): (_, Vec<_>) = (Device::from_env()?, $inputs.into_iter().collect());
        let expected: Vec<_> = inputs.iter().map(|input| $function(*input)).collect();
        let from = crate::vector(&dev, "from", &inputs)?;
        let mut to = Array::zeros(&dev, "to", [inputs.len()])?;
        to.fill(expected[0])?;
        parallel_for!(dev, stringify!($function), 0..inputs.len(), |i| to[i] = $function(from[i]))?;
        inputs.into_iter().zip(to.to_vec()?.into_iter().zip(expected))
    }};
}

/// Compares the printed forms, in which all NaNs are alike and the zeros are not.
macro_rules! agree {
    ($function:ident, $inputs:expr) => {
        for (input, (found, expected)) in both!($function, $inputs) {
            assert_eq!(format!("{found:?}"), format!("{expected:?}"), "for {input:?}");
        }
    };
}

mod aliases;
mod another_crate;
mod bundles;
mod control;
mod enums;
mod inference;
mod iterators;
mod macros;
mod messages;
mod operators;
mod patterns;
mod references;
mod traits;

fn pairs<T: Copy>(values: &[T]) -> Vec<(T, T)> {
    values.iter().flat_map(|a| values.iter().map(|b| (*a, *b))).collect()
}
