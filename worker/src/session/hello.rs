//! The `Hello` message, in which a worker describes itself and its machine.

use matchfarm_core::brains::builtin;
use matchfarm_proto::{Feature, OPENSPIEL, WORK_PROTOCOL, machine_id, v1};

use crate::clock::WallClock;
use crate::play::Host;
use crate::play::referee::has_openspiel;
use crate::program::python;

const SPEED_TRIALS: usize = 3;

/// Measures the machine's speed. The best trial counts, since other load can only slow one down.
fn measure_speed() -> u32 {
    let trial = |_| builtin::speed_trial(&WallClock::start());
    (0..SPEED_TRIALS).map(trial).max().unwrap_or(0)
}

pub(crate) fn hello(name: String, labels: Vec<String>, host: &Host) -> v1::Hello {
    let mut features = Feature::names();
    features.extend(has_openspiel().then(|| OPENSPIEL.to_owned()));
    v1::Hello {
        protocol: WORK_PROTOCOL,
        version: env!("CARGO_PKG_VERSION").to_owned(),
        instance: uuid::Uuid::new_v4().to_string(),
        name,
        machine: machine_id(),
        slots: host.slots as u32,
        cores: host.cores as u32,
        memory_bytes: host.memory,
        platforms: host.platforms(),
        labels,
        sandbox: host.sandbox_description(),
        speed: measure_speed(),
        features,
        python: python::for_hello(),
        ..v1::Hello::default()
    }
}
