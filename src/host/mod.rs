//! The two worlds that the loop runs in: the real one and a simulated one.

mod metadata;
mod real;
mod simulated;

pub(crate) use real::RealHost;
pub(crate) use simulated::{Files, Loopback, OpenFile, SimulatedHost, Spin, costs, random_numbers};
