//! The store, the scheduler and the gRPC services.
