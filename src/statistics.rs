//! Medians, and means and straight lines with their 95% confidence intervals.

use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::statistics::Statistics;

/// An estimate, and half the width of its 95% confidence interval.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Estimate {
    pub mean: f64,
    pub ci95: f64,
}

impl Estimate {
    /// The mean of `samples`. One sample has no interval, which is given as 0.
    pub fn of(samples: &[f64]) -> Self {
        let count = samples.len() as f64;
        let ci95 = if samples.len() < 2 {
            0.0
        } else {
            student_95(count - 1.0) * samples.std_dev() / count.sqrt()
        };
        Self { mean: samples.iter().sum::<f64>() / count, ci95 }
    }

    pub fn relative_error(self) -> f64 {
        if self.mean > 0.0 { self.ci95 / self.mean } else { 0.0 }
    }
}

pub(crate) struct Line {
    pub slope: Estimate,
    pub intercept: Estimate,
}

impl Line {
    /// The least-squares line through three or more `points` that differ in x.
    pub fn fit(points: &[(f64, f64)]) -> Option<Self> {
        let count = points.len() as f64;
        let sum =
            |term: &dyn Fn(f64, f64) -> f64| points.iter().map(|&(x, y)| term(x, y)).sum::<f64>();
        let (mean_x, mean_y) = (sum(&|x, _| x) / count, sum(&|_, y| y) / count);
        let spread = sum(&|x, _| (x - mean_x) * (x - mean_x));
        if points.len() < 3 || spread == 0.0 {
            return None;
        }
        let slope = sum(&|x, y| (x - mean_x) * (y - mean_y)) / spread;
        let intercept = mean_y - slope * mean_x;
        // Residuals that are only rounding count as none.
        let residual = |x: f64, y: f64| {
            Some(y - intercept - slope * x)
                .filter(|error| error.abs() > 1e-9 * y.abs())
                .unwrap_or(0.0)
        };
        let error = student_95(count - 2.0)
            * (sum(&|x, y| residual(x, y) * residual(x, y)) / (count - 2.0)).sqrt();
        Some(Self {
            slope: Estimate { mean: slope, ci95: error / spread.sqrt() },
            intercept: Estimate {
                mean: intercept,
                ci95: error * (1.0 / count + mean_x * mean_x / spread).sqrt(),
            },
        })
    }
}

/// The middle of `values`, or `None` if there are none.
pub(crate) fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    let upper = values.get(values.len() / 2)?;
    Some((values[(values.len() - 1) / 2] + upper) / 2.0)
}

/// The two-sided 95% point of Student's t, rounded so that it is the same on every system.
fn student_95(freedom: f64) -> f64 {
    StudentsT::new(0.0, 1.0, freedom).map_or(0.0, |t| (t.inverse_cdf(0.975) * 1e3).round() / 1e3)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_of_a_mean_is_students() {
        // The deviation is sqrt(2.5), and tables give t = 2.776 for 4 degrees of freedom.
        let estimate = Estimate::of(&[1.0, 2.0, 3.0, 4.0, 5.0]);
        assert_eq!(estimate.mean, 3.0);
        assert!((estimate.ci95 - 2.776 * 0.5f64.sqrt()).abs() < 1e-12);
        assert_eq!(Estimate::of(&[2.0]).ci95, 0.0);
    }

    #[test]
    fn a_line_matches_the_hand_calculation() {
        // Residuals -1/6, 1/3, -1/6 give s² = 1/6; the spread of x is 2; t = 12.706 for 1 degree.
        let Line { slope, intercept } = Line::fit(&[(0.0, 1.0), (1.0, 3.0), (2.0, 4.0)]).unwrap();
        assert!((slope.mean - 1.5).abs() < 1e-12 && (intercept.mean - 7.0 / 6.0).abs() < 1e-12);
        assert!((slope.ci95 - 12.706 * (1.0f64 / 12.0).sqrt()).abs() < 1e-9);
        assert!((intercept.ci95 - 12.706 * (5.0f64 / 36.0).sqrt()).abs() < 1e-9);
    }
}
