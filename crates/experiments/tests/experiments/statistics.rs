use demoshape_core::Rng;
use demoshape_experiments::statistics::*;

#[test]
fn averages_have_their_hand_worked_values() {
    let all = |values: &[f64]| {
        [mean as Average, median, interquartile_mean].map(|average| average(&mut values.to_vec()))
    };
    assert_eq!(all(&[7.0]), [7.0; 3]);
    assert_eq!(all(&[9.0, 1.0, 2.0]), [4.0, 2.0, 4.0]);
    assert_eq!(all(&[100.0, 4.0, 1.0, 2.0, -20.0, 9.0]), [16.0, 3.0, 4.0]);
    assert_eq!(all(&[5.0, 90.0, 1.0, 0.0, 2.0, 50.0, 12.0, 0.0]), [20.0, 3.5, 5.0]);
    assert!(all(&[]).iter().all(|average| average.is_nan()));
}

#[test]
fn the_interval_of_a_mean_is_two_standard_errors_each_way() {
    // The standard error of 100 values of ±1 is 0.1.
    let [low, high] = interval(&[-1.0, 1.0].repeat(50), mean);
    assert!((low + 0.196).abs() < 0.025 && (high - 0.196).abs() < 0.025, "{low} to {high}");
    assert_eq!(interval(&[3.0; 5], median), [3.0; 2]);
}

#[test]
fn an_interval_holds_the_truth_about_nineteen_times_in_twenty() {
    let mut rng = Rng::new(0);
    let holds = |_: &usize| {
        let values: Vec<f64> = (0..30).map(|_| rng.uniform(-1.0, 1.0)).collect();
        let [low, high] = interval(&values, mean);
        low < 0.0 && 0.0 < high
    };
    let held = (0..300).filter(holds).count();
    assert!((273..=294).contains(&held), "{held} of 300");
}

#[test]
fn a_contrast_resamples_each_side_on_its_own() {
    let values = [-1.0, 1.0].repeat(50);
    let [low, high] = contrast_interval([&values, &values], mean, |[a, b]| a - b);
    // Two independent errors of 0.1 add up to 0.141.
    assert!((low + 0.277).abs() < 0.035 && (high - 0.277).abs() < 0.035, "{low} to {high}");
    assert_eq!(contrast_interval([&[6.0; 3], &[2.0; 9]], median, |[a, b]| a / b), [3.0; 2]);
}

#[test]
fn a_difference_has_the_interval_of_welchs_test() {
    // The standard error is √(2/3), and t is 3.298 at 98.5% with 4 degrees of freedom.
    let (lead, [low, high]) = difference(&[4.0, 5.0, 6.0], &[1.0, 2.0, 3.0], 0.0);
    assert!(lead == 3.0 && (high - 5.693).abs() < 0.005 && (low - 0.307).abs() < 0.005, "{high}");
    assert_eq!(difference(&[2.0; 3], &[1.0; 3], 0.0), (1.0, [1.0; 2]));
}
