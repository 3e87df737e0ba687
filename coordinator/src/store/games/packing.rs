//! The stored form of a game's moves, times and evaluations: runs of protobuf varints.
//!
//! It knows no rules, so a stored game reads the same whatever becomes of the move generators.
//!
//! | column | each entry |
//! | --- | --- |
//! | `moves`, `searches` | As in `matchfarm_proto::packing` |
//! | `times` | tens of microseconds, rounded up |
//! | `evaluations` | the ply; twice the depth, plus 1 for a mate; the score in zigzag form |
//! | `usage` | 0 for a seat that was not measured; or 1 + its CPU time as in `times`, and its peak memory in KiB |
//!
//! A referee's `answers` and `frames` are a byte that says whether the rest is deflated, and then
//! protobuf messages, each after its length.

use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use matchfarm_proto::packing;
pub(crate) use matchfarm_proto::packing::{pack_moves, pack_searches};
use matchfarm_proto::v1::evaluation::Score;
use matchfarm_proto::v1::{Evaluation, Search, SeatUsage};
use prost::Message;
use prost::encoding::{decode_varint, encode_varint};

use crate::error::{Error, Result};

const TIME_UNIT_US: u64 = 10;
const PLAIN: u8 = 0;
const DEFLATED: u8 = 1;
/// Fewer bytes than this save too little to be worth setting up a compressor.
const LEAST_DEFLATED: usize = 400;

fn take(bytes: &mut &[u8]) -> Result<u64> {
    decode_varint(bytes).map_err(Error::damaged)
}

pub(crate) fn pack_usage(seats: &[SeatUsage]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for seat in seats {
        let time = seat.cpu_us.map_or(0, |us| 1 + us.div_ceil(TIME_UNIT_US));
        encode_varint(time, &mut bytes);
        if time > 0 {
            encode_varint(seat.peak_memory_bytes >> 10, &mut bytes);
        }
    }
    bytes
}

pub(crate) fn unpack_usage(mut bytes: &[u8]) -> Result<Vec<SeatUsage>> {
    let mut seats = Vec::new();
    while !bytes.is_empty() {
        seats.push(match take(&mut bytes)?.checked_sub(1) {
            Some(time) => SeatUsage {
                cpu_us: Some(time.saturating_mul(TIME_UNIT_US)),
                peak_memory_bytes: take(&mut bytes)? << 10,
            },
            None => SeatUsage::default(),
        });
    }
    Ok(seats)
}

pub(crate) fn unpack_moves(bytes: &[u8]) -> Result<String> {
    packing::unpack_moves(bytes).map_err(Error::damaged)
}

pub(crate) fn unpack_searches(bytes: &[u8]) -> Result<Vec<Search>> {
    packing::unpack_searches(bytes).map_err(Error::damaged)
}

pub(crate) fn pack_times(times_us: &[u64]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(times_us.len() * 2);
    for time in times_us {
        encode_varint(time.div_ceil(TIME_UNIT_US), &mut bytes);
    }
    bytes
}

pub(crate) fn unpack_times(mut bytes: &[u8]) -> Result<Vec<u64>> {
    let mut times_us = Vec::with_capacity(bytes.len());
    while !bytes.is_empty() {
        times_us.push(take(&mut bytes)?.saturating_mul(TIME_UNIT_US));
    }
    Ok(times_us)
}

pub(crate) fn pack_evaluations(evaluations: &[Evaluation]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for evaluation in evaluations {
        let (is_mate, score) = match evaluation.score {
            Some(Score::Centi(score)) => (false, score),
            Some(Score::MatePlies(score)) => (true, score),
            None => continue,
        };
        encode_varint(evaluation.ply.into(), &mut bytes);
        let kind = u64::from(evaluation.depth) * 2 + u64::from(is_mate);
        encode_varint(kind, &mut bytes);
        encode_varint((((score << 1) ^ (score >> 31)) as u32).into(), &mut bytes);
    }
    bytes
}

pub(crate) fn unpack_evaluations(mut bytes: &[u8]) -> Result<Vec<Evaluation>> {
    let mut evaluations = Vec::new();
    while !bytes.is_empty() {
        let [ply, kind, zigzag] = [take(&mut bytes)?, take(&mut bytes)?, take(&mut bytes)?];
        let score = (zigzag >> 1) as i32 ^ -((zigzag & 1) as i32);
        evaluations.push(Evaluation {
            ply: ply as u32,
            depth: (kind / 2) as u32,
            score: Some(match kind % 2 {
                0 => Score::Centi(score),
                _ => Score::MatePlies(score),
            }),
        });
    }
    Ok(evaluations)
}

pub(crate) fn pack_messages(messages: &[impl Message]) -> Result<Vec<u8>> {
    let mut plain = vec![PLAIN];
    for message in messages {
        (message.encode_length_delimited(&mut plain)).map_err(Error::damaged)?;
    }
    if plain.len() < LEAST_DEFLATED {
        return Ok(plain);
    }
    // Higher levels would hold up the event loop.
    let mut encoder = DeflateEncoder::new(vec![DEFLATED], Compression::new(2));
    let written = encoder.write_all(&plain[1..]);
    (written.and_then(|()| encoder.finish())).map_err(Error::damaged)
}

pub(crate) fn unpack_messages<M: Message + Default>(bytes: &[u8]) -> Result<Vec<M>> {
    let mut inflated = Vec::new();
    let mut rest = match bytes {
        [PLAIN, rest @ ..] => rest,
        [DEFLATED, rest @ ..] => {
            let read = DeflateDecoder::new(rest).read_to_end(&mut inflated);
            read.map(|_| &inflated[..]).map_err(Error::damaged)?
        }
        _ => return Err(Error::damaged("a referee's record has an unknown form")),
    };
    let mut messages = Vec::new();
    while !rest.is_empty() {
        messages.push(M::decode_length_delimited(&mut rest).map_err(Error::damaged)?);
    }
    Ok(messages)
}

#[cfg(test)]
mod tests {
    use matchfarm_property::prelude::any;
    use matchfarm_property::{check_both_outcomes, collection};

    use super::*;

    #[test]
    fn the_usage_of_a_seat_takes_a_few_bytes() {
        let seat = |cpu_us, peak_memory_bytes| SeatUsage {
            cpu_us,
            peak_memory_bytes,
        };
        let seats = [
            seat(Some(9_000_000), 300 << 20),
            seat(None, 0),
            seat(Some(0), 0),
        ];
        let bytes = pack_usage(&seats);
        assert_eq!(bytes.len(), 6 + 1 + 2);
        assert_eq!(unpack_usage(&bytes).unwrap(), seats);
    }

    #[test]
    fn the_stored_bytes_never_change() {
        let bytes = [
            1, 0xbe, 1, 0xa4, 5, 0x88, 0x16, 0, 4, b'p', b'a', b's', b's',
        ];
        assert_eq!(pack_moves("a1 h8 z26 e2e4 pass"), bytes);
        assert_eq!(pack_times(&[0, 601, 5_000_000]), [0, 61, 0xa0, 0xc2, 0x1e]);
    }

    #[test]
    fn times_are_never_rounded_down() {
        let times = unpack_times(&pack_times(&[0, 1, 600, 601])).unwrap();
        assert_eq!(times, [0, 10, 600, 610]);
    }

    #[test]
    fn extreme_scores_read_back() {
        let scores = [
            Score::Centi(i32::MIN),
            Score::Centi(i32::MAX),
            Score::MatePlies(-1),
        ];
        let evaluations = scores.map(|score| Evaluation {
            ply: 300,
            depth: u32::MAX,
            score: Some(score),
        });
        assert_eq!(
            unpack_evaluations(&pack_evaluations(&evaluations)).unwrap(),
            evaluations
        );
    }

    #[test]
    fn frames_read_back_and_long_ones_shrink() {
        let frame = |turn| matchfarm_proto::v1::Frame {
            turn,
            lines: vec![format!("turn {turn}")],
            picture: Some("<rect width='9' height='9'/>".repeat(3)),
        };
        for (count, most_bytes) in [(0, 1), (2, 200), (1000, 10_000)] {
            let frames = Vec::from_iter((0..count).map(frame));
            let bytes = pack_messages(&frames).unwrap();
            assert!(bytes.len() <= most_bytes, "{} bytes", bytes.len());
            assert_eq!(frames, unpack_messages(&bytes).unwrap());
        }
    }

    #[test]
    fn damaged_bytes_are_an_error_and_no_panic() {
        check_both_outcomes(2000, collection::vec(any::<u8>(), 0..16), |bytes| {
            let moves = unpack_moves(&bytes).is_ok();
            let _ = unpack_searches(&bytes);
            moves & unpack_times(&bytes).is_ok() & unpack_evaluations(&bytes).is_ok()
        });
    }
}
