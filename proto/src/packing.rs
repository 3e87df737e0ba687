//! Moves and searches as runs of protobuf varints. A coordinator stores them so, and therefore the
//! form can never change. A worker sends its searches so, since a message for each would slow a ply.
//!
//! | | each entry |
//! | --- | --- |
//! | moves | 1 + a point such as `h8`; or 677 + two chess squares; or 0, a length and UTF-8 |
//! | searches | the plies skipped; a bit for each figure that is not 0, and one for a PV; those figures; the PV's length and its moves |

use prost::encoding::{decode_varint, encode_varint};

use crate::ConvertError;
use crate::v1::Search;

type Result<T> = std::result::Result<T, ConvertError>;

const SIDE: u64 = 26;
const FIRST_POINT: u64 = 1;
const FIRST_SQUARES: u64 = FIRST_POINT + SIDE * SIDE;

fn code(text: &str) -> Option<u64> {
    let point = |column: u8, row: u8| {
        let (column, row) = (u64::from(column - b'a'), u64::from(row));
        (row <= SIDE).then(|| FIRST_POINT + (row - 1) * SIDE + column)
    };
    let square = |file: u8, rank: u8| u64::from(file - b'a') * 8 + u64::from(rank - b'1');
    match *text.as_bytes() {
        [column @ b'a'..=b'z', row @ b'1'..=b'9'] => point(column, row - b'0'),
        [column @ b'a'..=b'z', tens @ b'1'..=b'2', ones @ b'0'..=b'9'] => {
            point(column, (tens - b'0') * 10 + (ones - b'0'))
        }
        [
            a @ b'a'..=b'h',
            b @ b'1'..=b'8',
            c @ b'a'..=b'h',
            d @ b'1'..=b'8',
        ] => Some(FIRST_SQUARES + square(a, b) * 64 + square(c, d)),
        _ => None,
    }
}

fn damaged(why: impl ToString) -> ConvertError {
    ConvertError(why.to_string())
}

fn take(bytes: &mut &[u8]) -> Result<u64> {
    decode_varint(bytes).map_err(damaged)
}

pub fn pack_moves(moves: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(moves.len());
    for text in moves.split_ascii_whitespace() {
        let code = code(text);
        encode_varint(code.unwrap_or(0), &mut bytes);
        if code.is_none() {
            encode_varint(text.len() as u64, &mut bytes);
            bytes.extend_from_slice(text.as_bytes());
        }
    }
    bytes
}

pub fn unpack_moves(mut bytes: &[u8]) -> Result<String> {
    let mut text = Vec::with_capacity(bytes.len() * 3);
    while !bytes.is_empty() {
        match take(&mut bytes)? {
            0 => {
                let length = take(&mut bytes)? as usize;
                let literal = bytes.split_off(..length);
                text.extend(literal.ok_or_else(|| damaged("a move is cut short"))?);
            }
            code @ ..FIRST_SQUARES => {
                let point = code - FIRST_POINT;
                let row = (point / SIDE + 1) as u8;
                text.push(b'a' + (point % SIDE) as u8);
                text.extend((row >= 10).then_some(b'0' + row / 10));
                text.push(b'0' + row % 10);
            }
            code => {
                let part = |shift: u32| ((code - FIRST_SQUARES) >> shift & 7) as u8;
                text.extend([
                    b'a' + part(9),
                    b'1' + part(6),
                    b'a' + part(3),
                    b'1' + part(0),
                ]);
            }
        }
        text.push(b' ');
    }
    text.pop();
    String::from_utf8(text).map_err(damaged)
}

/// The searches must be in the order of their plies.
pub fn pack_searches(searches: &[Search]) -> Vec<u8> {
    let (mut bytes, mut next_ply) = (Vec::with_capacity(searches.len() * 10), 0);
    for search in searches {
        encode_varint(search.ply.wrapping_sub(next_ply).into(), &mut bytes);
        next_ply = search.ply.wrapping_add(1);
        let pv = pack_moves(&search.pv);
        let (seldepth, hashfull) = (search.seldepth.into(), search.hashfull.into());
        let (nodes, nps, tbhits) = (search.nodes, search.nps, search.tbhits);
        let values = [nodes, nps, seldepth, hashfull, tbhits, pv.len() as u64];
        let mask_at = bytes.len();
        bytes.push(0);
        for (bit, value) in values.into_iter().enumerate().filter(|it| it.1 != 0) {
            bytes[mask_at] |= 1 << bit;
            encode_varint(value, &mut bytes);
        }
        bytes.extend(pv);
    }
    bytes
}

pub fn unpack_searches(mut bytes: &[u8]) -> Result<Vec<Search>> {
    let (mut searches, mut next_ply) = (Vec::new(), 0_u32);
    while !bytes.is_empty() {
        let ply = next_ply.wrapping_add(take(&mut bytes)? as u32);
        next_ply = ply.wrapping_add(1);
        let (mask, mut values) = (take(&mut bytes)?, [0; 6]);
        for bit in (0..values.len()).filter(|bit| mask >> bit & 1 == 1) {
            values[bit] = take(&mut bytes)?;
        }
        let [nodes, nps, seldepth, hashfull, tbhits, pv_length] = values;
        let pv = bytes.split_off(..pv_length as usize);
        searches.push(Search {
            ply,
            nodes,
            nps,
            seldepth: seldepth as u32,
            hashfull: hashfull as u32,
            tbhits,
            pv: unpack_moves(pv.ok_or_else(|| damaged("a PV is cut short"))?)?,
        });
    }
    Ok(searches)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_notation_reads_back() {
        for moves in ["", "a1 a10 z26 z27 a0 a01 e7e8q h8a1 15x22x31 a1-e1 é"] {
            assert_eq!(unpack_moves(&pack_moves(moves)).unwrap(), moves);
        }
    }

    #[test]
    fn a_search_takes_room_only_for_what_it_has() {
        let mut searches = vec![Search {
            ply: 3,
            nodes: 300,
            seldepth: 9,
            ..Search::default()
        }];
        assert_eq!(pack_searches(&searches), [3, 0b101, 0xac, 2, 9]);
        searches.push(Search {
            ply: 4,
            nodes: u64::MAX,
            nps: 2,
            seldepth: 3,
            hashfull: 4,
            tbhits: 5,
            pv: "e2e4 e7e8q".to_owned(),
        });
        let bytes = pack_searches(&searches);
        assert_eq!(unpack_searches(&bytes).unwrap(), searches);
        assert!(unpack_searches(&bytes[..bytes.len() - 1]).is_err());
    }
}
