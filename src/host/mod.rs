//! The two worlds that the loop runs in: the real one and a simulated one.

mod metadata;
#[cfg(unix)]
mod real;
mod simulated;

#[cfg(unix)]
pub(crate) use real::RealHost;
pub(crate) use simulated::{Files, Loopback, OpenFile, SimulatedHost, Spin, costs, random_numbers};
