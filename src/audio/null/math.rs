//! Arithmetic that several passes share.

/// The depth that is reported when the residual is zero, since JSON has no infinity.
pub const FLOOR_DB: f64 = -200.0;

/// Returns the ratio of two energies in dB.
pub fn decibels(energy: f64, reference: f64) -> f64 {
    if energy == 0.0 {
        return FLOOR_DB;
    }
    (10.0 * (energy / reference).log10()).clamp(FLOOR_DB, -FLOOR_DB)
}

/// Returns the dot product. It is summed in eight lanes, so that the compiler vectorises it.
pub fn dot(a: &[f32], b: &[f32]) -> f64 {
    let product = |(&a, &b): (&f32, &f32)| f64::from(a) * f64::from(b);
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut lanes = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        (0..8).for_each(|n| lanes[n] += product((&a[n], &b[n])));
    }
    lanes.into_iter().chain(a_rest.iter().zip(b_rest).map(product)).sum()
}

/// Subtracts the mean from `values`.
pub fn centre(values: &mut [f32]) {
    let mean = values.iter().map(|&it| f64::from(it)).sum::<f64>() / values.len() as f64;
    values.iter_mut().for_each(|it| *it -= mean as f32);
}
