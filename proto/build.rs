//! Compiles the `.proto` files with protox, so that a build needs no `protoc`.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let files = ["admin", "files", "results", "tokens", "work"]
        .map(|name| format!("matchfarm/v1/{name}.proto"));
    println!("cargo::rerun-if-changed=matchfarm");
    tonic_prost_build::configure().compile_fds(protox::compile(files, ["."])?)?;
    Ok(())
}
