//! One run of the entrant's brain, with its input and output carried to and from the coordinator.

use std::sync::Arc;

use anyhow::Context;
use matchfarm_client::output::{note, safe_line, safe_text, warn};
use matchfarm_proto::{Client, v1};
use matchfarm_worker::os::socket_pair;
use matchfarm_worker::program::Bridge;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;

const CHUNK: usize = 16 << 10;

/// Returns once the brain's processes are gone. Its standard error is shown here and goes nowhere
/// else.
pub async fn answer(client: Client, bridge: Arc<Bridge>, call: u64) {
    let running = async {
        let (near, far) = socket_pair()?;
        near.set_nonblocking(true)?;
        let near = TcpStream::from_std(near)?;
        let running = tokio::task::spawn_blocking(move || bridge.relay(&far));
        pump(client, near, call).await;
        running.await?.context("cannot run the brain")
    };
    match running.await {
        Ok(outcome) => {
            if !outcome.log.is_empty() {
                note(safe_text(outcome.log.trim_end()));
            }
            if let Some(how) = outcome.failure {
                warn(format!("your brain failed: {}", safe_line(&how)));
            }
        }
        Err(error) => warn(format!("{error:#}")),
    }
}

/// Copies both ways until the coordinator ends the stream, which it does when either side is done.
async fn pump(client: Client, mut socket: TcpStream, call: u64) {
    let (requests, unsent) = mpsc::channel(2);
    let request = move |output, has_ended| v1::AnswerCallRequest {
        call,
        output,
        has_ended,
    };
    let _ = requests.try_send(request(Vec::new(), false));
    let (mut from_brain, mut to_brain) = socket.split();
    let outward = async {
        let mut buffer = vec![0; CHUNK];
        while let Ok(count @ 1..) = from_brain.read(&mut buffer).await {
            let output = buffer[..count].to_vec();
            // If the stream has closed, `inward` notices.
            let _ = requests.send(request(output, false)).await;
        }
        let _ = requests.send(request(Vec::new(), true)).await;
        std::future::pending().await
    };
    let inward = async {
        let unsent = ReceiverStream::new(unsent);
        let mut responses = client.dial_in().answer_call(unsent).await?.into_inner();
        while let Some(response) = responses.message().await? {
            // A write fails only if the brain has ended, which `outward` reports.
            let _ = to_brain.write_all(&response.input).await;
        }
        Ok::<_, tonic::Status>(())
    };
    tokio::select! {
        () = outward => {}
        // The session's own stream reports a lost coordinator.
        _ = inward => {}
    }
    // A brain may still write as it exits, and would be killed if nobody read that.
    let _ = to_brain.shutdown().await;
    let _ = tokio::io::copy(&mut from_brain, &mut tokio::io::sink()).await;
}
