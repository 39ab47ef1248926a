//! Python's pickles, which are never opened.

use crate::Error;
use crate::error::invalid;

pub(super) const UNPICKLE: &str = "if you trust the file, convert it in Python:
    import pickle, numpy as np
    data = pickle.load(open(\"demos.pkl\", \"rb\"))  # or np.load(..., allow_pickle=True), torch.load
    states, actions, episodes = ...  # from data: a row, an action and an episode number a step
    np.savez(\"demos.npz\", states=states, actions=actions, episode=episodes)";

pub(super) fn pickle() -> Error {
    invalid!("this is a Python pickle, which can run code and so is never opened").help(UNPICKLE)
}
