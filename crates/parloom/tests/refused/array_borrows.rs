//! Must not compile. Each function uses elements while something else may write them.
use parloom::{Pinned, prelude::*};

fn host_view_during_a_write(dev: &Device, a: &mut Array<i32, 1>) -> parloom::Result<i32> {
    let on_host = a.host()?;
    parallel_for!(dev, "write", 0..9, |i| a[i] = 1)?;
    Ok(on_host[0])
}

fn slice_during_a_download(dev: &Device, staging: &mut Pinned<i32>, a: View<i32, 1>) -> parloom::Result<i32> {
    let values = staging.as_slice()?;
    staging.copy_from(dev, .., a)?;
    Ok(values[0])
}

fn whole_beside_its_parts(mut whole: ViewMut<i32, 1>) -> parloom::Result<()> {
    let (first, _) = whole.view_mut().split_at(0, 4)?;
    whole.copy_from(first.view())
}

fn two_rows_at_once(dev: &Device, a: &mut Array<i32, 2>) -> parloom::Result<()> {
    parallel_for!(dev, "rows", 0..9, |i| {
        let mut row = a.row_mut(i);
        row[0] = a.row(i)[1];
    })
}

fn main() {}
