use demoshape_potentials::*;

fn discount(gamma: f64) -> Discount {
    Discount::new(gamma).unwrap()
}

#[test]
fn the_bonus_is_the_discounted_rise_in_potential() {
    assert_eq!(shaping_reward(discount(0.5), 1.0, Successor::Potential(8.0)), 3.0);
}

#[test]
fn a_terminal_state_has_no_potential() {
    assert_eq!(shaping_reward(discount(0.5), 2.0, Successor::Terminal), -2.0);
    assert_eq!(action_shaping_reward(discount(0.5), (&[1.0, 2.0], 1), None), -2.0);
}

#[test]
fn a_chain_pays_for_joining_the_demonstration_and_charges_for_leaving_it() {
    let narrow = Covariance::scalar(1e-4).unwrap();
    let potential = Similarity::new(&[1.0, 2.0, 3.0], 1, &[1, 1, 0], 2, &narrow).unwrap();
    let [first, second] = [1.0, 2.0].map(|state| potential.lookup(&[state]).unwrap());
    let bonus = |action, next| {
        action_shaping_reward(discount(1.0), (&first, action), Some((&second, next)))
    };
    assert_eq!([bonus(0, 1), bonus(1, 1), bonus(1, 0)], [1.0, 0.0, -1.0]);
}

#[test]
fn the_greedy_action_adds_the_potential_back() {
    // Final rewards of (1, 0.5) under Φ = (1, 0) are learned as (0, 0.5).
    assert_eq!(greedy_action(&[0.0, 0.5], &[1.0, 0.0]), 0);
    assert_eq!(greedy_action(&[-3.0, -2.0, -4.0, -1.0], &[0.0, 1.0, 2.5, 0.0]), 1);
}
