//! Brains, the programs that play: their definition, the built-in ones, and both sides of each
//! protocol.

#[doc(hidden)]
pub mod adapted;
pub mod brain;
pub mod builtin;
#[doc(hidden)]
pub mod dial_in;
pub mod executable;
pub mod protocols;
#[doc(hidden)]
pub mod referee_package;
pub mod wire;
