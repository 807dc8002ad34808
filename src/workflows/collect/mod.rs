//! `acs collect`.
