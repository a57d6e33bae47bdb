//! How the MIR of other releases differs from LLVM 22's, and which differences a function has.
//!
//! The reader brings a function into 22's form, which is all that the passes know, and notes each
//! difference that it meets. The printer puts those back.

use rllc_facts::{Opcode, RegClass, op};

/// For the end of an error about something that another release may have.
pub(crate) const SUPPORTED: &str =
    "rllc reads the MIR of LLVM 17 to 22, and the typed scalars and spellings that came after 22";

/// Which releases have a difference.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Era {
    /// Those up to this one.
    Until(u8),
    After22,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Difference {
    /// A key that 22 prints does not exist yet.
    MissingKey(&'static str),
    RenamedKey {
        ours: &'static str,
        theirs: &'static str,
    },
    RenamedOpcode {
        ours: Opcode,
        theirs: &'static str,
    },
    /// A convergent intrinsic has the opcode of any other.
    NoConvergentOpcode {
        ours: Opcode,
        theirs: Opcode,
    },
    /// The index of a lane may have any width.
    AnyLaneIndex,
    /// `savePoint` and `restorePoint` are one block or `''`, not lists.
    SingleSavePoint,
    /// `i32`, `f32` and `bf16` beside `s32` and `s16`.
    TypedScalars,
    /// `SUBREG_TO_REG` has no leading immediate.
    ShortSubregToReg,
    /// The flag words of inline assembly are spelled out.
    SymbolicAsm,
    /// `frameInfo` has [`FRAME_POINTER_POLICY`].
    FramePointerPolicy,
}

pub(crate) const FRAME_POINTER_POLICY: &str = "framePointerPolicy";

/// Two more leave no trace in a [`Dialect`], since every release reads what takes their place: a
/// `G_SHUFFLE_VECTOR` of or to a scalar (until 21), and the numbers in inline assembly's flag words.
const DIFFERENCES: [(Era, Difference); 18] = {
    use Difference::*;
    use Era::*;
    [
        (
            Until(17),
            NoConvergentOpcode { ours: op::G_INTRINSIC_CONVERGENT, theirs: op::G_INTRINSIC },
        ),
        (
            Until(17),
            NoConvergentOpcode {
                ours: op::G_INTRINSIC_CONVERGENT_W_SIDE_EFFECTS,
                theirs: op::G_INTRINSIC_W_SIDE_EFFECTS,
            },
        ),
        (Until(18), AnyLaneIndex),
        (Until(18), MissingKey("isCalleeSavedInfoValid")),
        (Until(19), MissingKey("noPhis")),
        (Until(19), MissingKey("isSSA")),
        (Until(19), MissingKey("noVRegs")),
        (Until(19), MissingKey("hasFakeUses")),
        (Until(19), MissingKey("flags")),
        (Until(20), RenamedKey { ours: "hasEHContTarget", theirs: "hasEHCatchret" }),
        (Until(21), SingleSavePoint),
        (Until(21), RenamedKey { ours: "stackSizeZPR", theirs: "stackSizeSVE" }),
        (After22, TypedScalars),
        (After22, RenamedOpcode { ours: op::G_CTLZ_ZERO_UNDEF, theirs: "G_CTLZ_ZERO_POISON" }),
        (After22, RenamedOpcode { ours: op::G_CTTZ_ZERO_UNDEF, theirs: "G_CTTZ_ZERO_POISON" }),
        (After22, ShortSubregToReg),
        (After22, SymbolicAsm),
        (After22, FramePointerPolicy),
    ]
};

/// Each difference from LLVM 22, with the releases that have it.
pub(crate) fn differences() -> impl Iterator<Item = (Era, Difference)> {
    DIFFERENCES.into_iter()
}

/// The differences of one function. With none, it is in LLVM 22's dialect.
#[derive(Clone, Default)]
pub struct Dialect {
    /// A bit for each row of the table.
    rows: u32,
    pub(crate) frame_pointer_policy: Option<String>,
    /// The number that inline assembly gives a class, where that is not 22's.
    pub(crate) class_numbers: Vec<(RegClass, u16)>,
}

impl crate::Function {
    /// For the end of a report that the function is invalid, if it comes from another release.
    pub fn release_note(&self) -> Option<String> {
        let note = "note: this function is of another release, and is verified by LLVM 22's rules";
        (!self.header.dialect.is_current()).then(|| format!("{note}; {SUPPORTED}\n"))
    }
}

impl Dialect {
    #[inline]
    pub(crate) fn is_current(&self) -> bool {
        self.rows == 0
    }

    fn present(&self) -> impl Iterator<Item = (Era, Difference)> {
        let rows = (0..).zip(differences()).filter(|(row, _)| self.rows >> row & 1 == 1);
        rows.map(|(_, row)| row)
    }

    #[inline]
    pub(crate) fn has(&self, difference: Difference) -> bool {
        !self.is_current() && self.present().any(|(_, each)| each == difference)
    }

    pub(crate) fn add(&mut self, difference: Difference) {
        let row = differences().position(|(_, each)| each == difference);
        self.rows |= row.map_or(0, |row| 1 << row);
    }

    pub(crate) fn is_older(&self) -> bool {
        self.present().any(|(era, _)| era != Era::After22)
    }

    pub(crate) fn is_newer(&self) -> bool {
        self.present().any(|(era, _)| era == Era::After22)
    }

    /// Our name for a key of the file.
    pub(crate) fn read_key<'a>(&mut self, key: &'a str) -> &'a str {
        let renamed = differences().find_map(|(_, difference)| match difference {
            Difference::RenamedKey { ours, theirs } if theirs == key => Some((difference, ours)),
            _ => None,
        });
        renamed.inspect(|&(difference, _)| self.add(difference)).map_or(key, |(_, ours)| ours)
    }

    /// The opcode that another release calls `name`.
    pub(crate) fn read_opcode(&mut self, name: &str) -> Option<Opcode> {
        let (difference, opcode) = differences().find_map(|(_, difference)| match difference {
            Difference::RenamedOpcode { ours, theirs } if theirs == name => {
                Some((difference, ours))
            }
            _ => None,
        })?;
        self.add(difference);
        Some(opcode)
    }

    /// How one of our keys is spelled, if it exists.
    #[inline]
    pub(crate) fn key(&self, key: &'static str) -> Option<&'static str> {
        if self.is_current() {
            return Some(key);
        }
        self.present().try_fold(key, |key, (_, difference)| match difference {
            Difference::MissingKey(missing) if missing == key => None,
            Difference::RenamedKey { ours, theirs } if ours == key => Some(theirs),
            _ => Some(key),
        })
    }

    /// The name of an opcode, where it is not 22's.
    pub(crate) fn opcode_name(&self, opcode: Opcode) -> Option<&'static str> {
        self.present().find_map(|(_, difference)| match difference {
            Difference::RenamedOpcode { ours, theirs } if ours == opcode => Some(theirs),
            Difference::NoConvergentOpcode { ours, theirs } if ours == opcode => {
                Some(rllc_facts::generic().opcode_name(theirs))
            }
            _ => None,
        })
    }
}
