//! Workloads and peers for the benchmarks.

pub mod demonstrations;
pub mod peers;
pub mod timing;
pub mod workload;
