//! Compiles the `.proto` files with protox, so that a build needs no `protoc`.

use std::path::Path;

use protox::prost::Message;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let files = [
        "admin", "browse", "dial_in", "entries", "files", "live", "metrics", "play", "results",
        "tokens", "upkeep", "work",
    ]
    .map(|name| format!("matchfarm/v1/{name}.proto"));
    println!("cargo::rerun-if-changed=matchfarm");
    let descriptors = protox::compile(files, ["."])?;
    let kept = Path::new(&std::env::var("OUT_DIR")?).join("descriptors.bin");
    std::fs::write(kept, descriptors.encode_to_vec())?;
    tonic_prost_build::configure()
        .btree_map(".matchfarm.v1.SeatResult.stats")
        .btree_map(".matchfarm.v1.Standing.stats")
        // Board games, which have none, are moved about in large numbers.
        .boxed(".matchfarm.v1.PlayedGame.referee_game")
        .boxed(".matchfarm.v1.Answer.played")
        .compile_fds(descriptors)?;
    Ok(())
}
