//! `RelayService`, and the joining of a worker's call to the stream on which a dialled-in brain
//! answers it. The bytes pass between two tasks, and never through the event loop.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use matchfarm_proto::v1::call_response::Kind;
use matchfarm_proto::v1::relay_service_server::RelayService;
use matchfarm_proto::{required, v1};
use parking_lot::Mutex;
use tokio::sync::mpsc;
use tokio::time::sleep;
use tonic::{Request, Response, Status, Streaming};

use super::{Reply, ReplySender, Services, Stream};
use crate::access::Caller;
use crate::dispatch::state::dial_ins::Signal;
use crate::dispatch::tcp::dial_in::Reach;

/// A machine that takes longer to answer a call has probably lost its network.
const ANSWER_WAIT: Duration = Duration::from_secs(5);

/// One side's ends of a call.
struct Ends<Sent, Received> {
    sender: mpsc::Sender<Sent>,
    receiver: mpsc::Receiver<Received>,
}

type WorkerEnds = Ends<Vec<u8>, v1::AnswerCallRequest>;
type BrainEnds = Ends<v1::AnswerCallRequest, Vec<u8>>;

/// The calls that wait for an answer. Each has a random number, which only its entrant is told.
#[derive(Clone, Default)]
pub(crate) struct Calls(Arc<Mutex<HashMap<u64, BrainEnds>>>);

impl Calls {
    /// Has the brain started. `None` if its machine does not answer, which ends that one's session.
    async fn ring(&self, signals: &mpsc::UnboundedSender<Signal>) -> Option<WorkerEnds> {
        let ((to_brain, input), (output, mut from_brain)) = (mpsc::channel(2), mpsc::channel(2));
        let number = rand::random();
        let ends = Ends {
            sender: output,
            receiver: input,
        };
        self.0.lock().retain(|_, ends| !ends.sender.is_closed());
        self.0.lock().insert(number, ends);
        let _ = signals.send(Signal::Call(number));
        let answer = tokio::select! {
            biased;
            answer = from_brain.recv() => answer,
            () = signals.closed() => None,
            () = sleep(ANSWER_WAIT) => None,
        };
        if answer.is_none() {
            let why = "this machine did not answer a call in time";
            let _ = signals.send(Signal::End(Status::unavailable(why)));
            // The session must be gone before the game is handed out again.
            let _ = tokio::time::timeout(ANSWER_WAIT, signals.closed()).await;
        }
        answer.map(|_| Ends {
            sender: to_brain,
            receiver: from_brain,
        })
    }

    /// The entrant's side of a call.
    pub(super) async fn answer(
        self,
        mut messages: Streaming<v1::AnswerCallRequest>,
        replies: ReplySender<v1::AnswerCallResponse>,
    ) -> Result<(), Status> {
        let first = required(messages.message().await?, "call")?;
        let ends = self.0.lock().remove(&first.call);
        let mut ends = ends.ok_or_else(|| Status::not_found("no such call is waiting"))?;
        let outward = async {
            let mut next = Some(first);
            while let Some(message) = next
                && ends.sender.send(message).await.is_ok()
            {
                next = messages.message().await?;
            }
            Ok(())
        };
        let inward = async {
            while let Some(input) = ends.receiver.recv().await {
                replies.send(v1::AnswerCallResponse { input }).await?;
            }
            Ok(())
        };
        tokio::select! {
            outcome = outward => outcome,
            outcome = inward => outcome,
            () = ends.sender.closed() => Ok(()),
        }
    }
}

type Replies = ReplySender<v1::CallResponse>;

async fn reply(replies: &Replies, kind: Kind) -> Result<(), Status> {
    replies.send(v1::CallResponse { kind: Some(kind) }).await
}

/// The worker's side of a call that has been answered. Returns how the brain's side ended.
async fn carry(
    Ends {
        sender,
        mut receiver,
    }: WorkerEnds,
    mut messages: Streaming<v1::CallRequest>,
    replies: &Replies,
) -> Result<&'static str, Status> {
    let inward = async move {
        while let Ok(Some(message)) = messages.message().await
            && sender.send(message.input).await.is_ok()
        {}
        drop(sender);
        std::future::pending().await
    };
    let outward = async {
        reply(replies, Kind::Answered(true)).await?;
        while let Some(message) = receiver.recv().await {
            if message.has_ended {
                return Ok("it ended on its entrant's machine");
            }
            reply(replies, Kind::Output(message.output)).await?;
        }
        Ok("the connection to its entrant's machine was dropped")
    };
    tokio::select! {
        never = inward => never,
        how = outward => how,
    }
}

impl Services {
    async fn relay_call(
        self,
        token: u64,
        mut messages: Streaming<v1::CallRequest>,
        replies: Replies,
    ) -> Result<(), Status> {
        let writer = self.writer()?;
        let address = required(messages.message().await?, "address")?.address;
        let mut was_missed = false;
        let end = loop {
            let address = address.clone();
            let reaching = (writer.event_loop)
                .call(move |dispatcher| dispatcher.reach(token, &address, was_missed));
            match reaching.await? {
                Reach::Present(signals) => match writer.calls.ring(&signals).await {
                    Some(ends) => break carry(ends, messages, &replies).await?.to_owned(),
                    None => was_missed = true,
                },
                Reach::Forfeits(why) => break why,
                Reach::Absent => return Err(Status::unavailable("it is not connected")),
            }
        };
        // A coordinator that stops ends the entrant's streams too, and that is no fault of the brain.
        match self.stopping.is_cancelled() {
            true => Err(Status::unavailable("the coordinator is shutting down")),
            false => reply(&replies, Kind::End(end)).await,
        }
    }
}

#[tonic::async_trait]
impl RelayService for Services {
    type CallStream = Stream<v1::CallResponse>;

    async fn call(&self, request: Request<Streaming<v1::CallRequest>>) -> Reply<Self::CallStream> {
        let (caller, services) = (Caller::of(&request)?, self.clone());
        let (token, messages) = (caller.token, request.into_inner());
        self.stream(caller, |replies| {
            services.relay_call(token, messages, replies)
        })
    }

    async fn echo(&self, _: Request<v1::EchoRequest>) -> Reply<v1::EchoResponse> {
        Ok(Response::new(v1::EchoResponse {}))
    }
}
