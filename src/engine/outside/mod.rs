//! Pages and judges: what workflows read from outside the repository.
