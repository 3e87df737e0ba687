//! Collects what the tournament's submitter should be told about a brain.

use matchfarm_core::brains::protocols::Engine;

use super::LocalPlayer;

impl LocalPlayer {
    /// All notices so far, including those from the brain's earlier processes. A brain that runs
    /// on the worker as a program also gets the worker's shortcomings.
    pub(crate) fn notices(&self) -> Vec<String> {
        let mut notices = self.engine_notices();
        notices.extend(self.cpu_notice());
        notices.extend(self.host.notices_for(&self.brain));
        notices
    }

    /// A warning if [`Self::usage`] has shown that it uses more cores than it declared.
    pub(crate) fn cpu_notice(&self) -> Option<String> {
        self.cpu.notice()
    }

    /// The name and version that the brain gave in its latest handshake.
    pub(crate) fn given_name(&self) -> Option<&str> {
        let present = self.engine().and_then(Engine::given_name);
        present.or(self.earlier_name.as_deref())
    }

    /// Saves the engine's notices and name, before the engine is dropped.
    pub(super) fn keep_notices(&mut self) {
        self.earlier_notices = self.engine_notices();
        self.earlier_faults = self.search_faults();
        self.earlier_name = self.given_name().map(str::to_owned);
    }

    /// Adds a build's notices. They are the same at every start, so repeats are left out.
    pub(super) fn keep_build_notices(&mut self, mut notices: Vec<String>) {
        notices.retain(|it| !self.earlier_notices.contains(it));
        self.earlier_notices.append(&mut notices);
    }

    /// The notices about the brain itself, without those about its worker.
    #[doc(hidden)]
    pub fn engine_notices(&self) -> Vec<String> {
        let earlier = &self.earlier_notices;
        let present = self.engine().map_or(&[][..], Engine::notices);
        let new = present.iter().filter(|notice| !earlier.contains(notice));
        earlier.iter().chain(new).cloned().collect()
    }
}
