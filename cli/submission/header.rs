//! What a file's first bytes say about whether, and where, it can run.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Header {
    /// An ELF file, with the name that Rust gives its processor.
    Linux(&'static str),
    Windows,
    MacOs,
    Script,
    /// A script whose interpreter line the kernel would not read, and why.
    DamagedScript(&'static str),
    Other,
}

impl Header {
    /// The bytes that [`Header::of`] needs.
    pub const LENGTH: usize = 256;

    pub fn of(head: &[u8]) -> Self {
        match head {
            [0x7f, b'E', b'L', b'F', rest @ ..] => match rest.get(14..16) {
                // A 64-bit kernel also runs 32-bit x86 programs.
                Some([3 | 62, 0]) => Self::Linux("x86_64"),
                Some([183, 0]) => Self::Linux("aarch64"),
                Some([40, 0]) => Self::Linux("arm"),
                Some([243, 0]) => Self::Linux("riscv64"),
                Some([21, 0] | [0, 21]) => Self::Linux("powerpc64"),
                Some([0, 22]) => Self::Linux("s390x"),
                Some([2, 1]) => Self::Linux("loongarch64"),
                _ => Self::Other,
            },
            [b'M', b'Z', rest @ ..] if rest.contains(&0) => Self::Windows,
            [0xce | 0xcf, 0xfa, 0xed, 0xfe, ..] => Self::MacOs,
            // Java's class files begin alike, but go on with a version above 44.
            [0xca, 0xfe, 0xba, 0xbe, 0, 0, 0, 1..=9, ..] => Self::MacOs,
            [0xef, 0xbb, 0xbf, b'#', b'!', ..] => Self::DamagedScript(
                "has a byte-order mark before its interpreter line (#!); save it as plain UTF-8",
            ),
            [b'#', b'!', rest @ ..] => match rest.iter().find(|byte| b"\r\n".contains(byte)) {
                Some(b'\r') => Self::DamagedScript(
                    "has a Windows line ending (CRLF) on its interpreter line; save it with LF",
                ),
                _ => Self::Script,
            },
            _ => Self::Other,
        }
    }

    /// Whether the file was made to be started, be it here or not.
    pub fn is_program(self) -> bool {
        self != Self::Other
    }
}
