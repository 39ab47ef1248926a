//! Does a shaping reward keep the optimal policy?
