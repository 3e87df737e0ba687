//! The protocols that brains speak: native, Gomocup, UCI, XBoard, GTP, NBoard and Hub.
//!
//! | Folder | Job |
//! | --- | --- |
//! | `farm_side/` | Drives a brain. An [`Engine`] is a brain at the other end of a wire. |
//! | `brain_side/` | Lets a built-in brain answer any program that runs games, through a [`Service`]. |
//! | `referee_side/` | Drives a referee program, which is also at the other end of a wire. |
//! | `syntax/` | Lines, words and notations that both sides use. |

mod brain_side;
mod farm_side;
mod referee_side;
mod syntax;

pub use self::brain_side::Service;
pub(crate) use self::farm_side::NativeSeat;
#[doc(hidden)]
pub use self::farm_side::{Declaration, Takes};
pub use self::farm_side::{
    Engine, EngineSettings, NO_LINE_END, UNDECLARED_OPTION, admit, all_for, quit_command, usual,
};
#[doc(hidden)]
pub use self::farm_side::{
    PlainChannel, SearchFault, ineffective_pondering, ineffective_settings,
    ineffective_settings_of_all, needs_board, single_line, why_not_ponder, wrong_protocol_advice,
};
#[doc(hidden)]
pub use self::referee_side::{
    CodinGameOptions, CodinGameReferee, GreetingError, ProgramReferee, RefereeLines, WiredReferee,
};
pub use self::syntax::excerpt_within;

/// The end of the cause for a brain that had written nothing by its deadline, and was running.
#[doc(hidden)]
pub const STILL_COMPUTING: &str = "; it was still computing";
