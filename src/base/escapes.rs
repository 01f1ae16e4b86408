//! What the escapes in a JSON string stand for.

/// The byte that each short escape stands for, or zero.
pub(crate) static SHORT_ESCAPES: [u8; 256] = {
    let mut table = [0; 256];
    let (letters, bytes) = (b"\"\\/bfnrt", b"\"\\/\x08\x0C\n\r\t");
    let mut index = 0;
    while index < letters.len() {
        table[letters[index] as usize] = bytes[index];
        index += 1;
    }
    table
};

/// The character of the `\uXXXX`, or the pair of them, that opens `text`. It takes six bytes for each UTF-16 unit.
#[inline(always)]
pub(crate) fn unicode_escape(text: &[u8]) -> Option<char> {
    let first = unit(text)?;
    char::from_u32(first.into()).or_else(|| char::decode_utf16([first, unit(&text[6..])?]).next()?.ok())
}

/// The UTF-16 unit of the `\uXXXX` that opens `text`.
#[inline(always)]
pub(crate) fn unit(text: &[u8]) -> Option<u16> {
    hex(text.strip_prefix(b"\\u")?.first_chunk()?)
}

#[inline(always)]
pub(crate) fn hex(digits: &[u8; 4]) -> Option<u16> {
    /// Anything but a digit sets bits beyond those of a unit.
    static VALUES: [i8; 256] = {
        let (mut values, mut byte) = ([-1; 256], 0);
        while byte < 128 {
            if let Some(value) = (byte as u8 as char).to_digit(16) {
                values[byte] = value as i8;
            }
            byte += 1;
        }
        values
    };
    digits.iter().fold(0, |unit, &digit| unit << 4 | i32::from(VALUES[usize::from(digit)])).try_into().ok()
}
