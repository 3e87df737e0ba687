//! The `matchfarm.v1` gRPC interface, and conversions between its messages and core's types.

/// The generated messages, clients and servers.
#[allow(clippy::large_enum_variant)]
pub mod v1 {
    tonic::include_proto!("matchfarm.v1");
}
