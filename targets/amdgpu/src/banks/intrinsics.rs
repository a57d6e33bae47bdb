//! What each intrinsic needs of its register operands.

use rllc_amdgpu_facts::feature;
use rllc_mir::{Function, Inst, Intrinsic};

use super::needs::Need::*;
use super::needs::Row::{self, *};
use super::needs::{SALU, VALU, either_unit_if, transcendental};

const VECTORS: Row = Leading(&[Vector]);
const FIRST_LANES: Row = Leading(&[FirstLane]);
/// Vector operands, and then a value for M0.
const WITH_M0: Row = Trailing(&[FirstLane]);

/// Most intrinsics are plain vector instructions, so only the others are listed. `None` if it is
/// not one that reaches bank selection.
#[rustfmt::skip]
pub fn row(func: &Function, inst: Inst, intrinsic: Intrinsic) -> Option<Row> {
    let name = func.facts().intrinsic_name(intrinsic);
    let Some(name) = name.strip_prefix("llvm.amdgcn.") else {
        return (name == "llvm.returnaddress").then_some(SALU);
    };
    let is = |family: &str| name.starts_with(family);
    Some(match name {
        "sbfe" | "ubfe" => EitherUnit,
        "cvt.pkrtz" => either_unit_if(func.subtarget.has(feature::SALU_FLOAT)),
        "log" | "exp2" | "rcp" | "rsq" | "sqrt" => transcendental(func, func.operand_type(inst, 0)),

        // Values of the wave.
        "kernarg.segment.ptr" | "groupstaticsize" | "reloc.constant" | "pops.exiting.wave.id"
        | "s.getpc" | "s.getreg" | "s.memtime" | "s.memrealtime" | "s.sendmsg.rtn"
        | "s.get.waveid.in.workgroup" | "s.barrier.signal.isfirst" => SALU,
        "s.quadmask" | "s.wqm" | "s.bitreplicate"
        | "s.get.barrier.state" | "s.get.named.barrier.state" => Leading(&[Scalar, FirstLane]),

        // Lane masks, and those that control flow keeps as integers.
        "end.cf" | "init.exec.from.input" => SALU,
        "if.break" => Leading(&[Scalar, Lanes, Scalar]),
        "else" => Leading(&[Lanes, Scalar]),
        "ballot" => Leading(&[Scalar, Lanes]),
        "inverse.ballot" => Leading(&[Lanes, FirstLane]),
        "icmp" | "fcmp" => Leading(&[Scalar, Vector]),

        // Moves between lanes.
        "readfirstlane" => Leading(&[Scalar, Vector]),
        "readlane" => Leading(&[Scalar, Vector, FirstLane]),
        "writelane" => Leading(&[Vector, FirstLane, FirstLane, Vector]),
        "permlane16" | "permlanex16" | "permlane.bcast" | "permlane.up" | "permlane.down"
        | "permlane.xor" => Trailing(&[FirstLane, FirstLane]),
        "permlane.idx.gen" => Trailing(&[FirstLane]),
        "wqm" | "softwqm" | "strict.wqm" | "wwm" | "strict.wwm" | "set.inactive"
        | "set.inactive.chain.arg" => VECTORS,
        _ if is("wave.reduce.") => Leading(&[Scalar, Vector]),

        _ if is("mfma.") || is("smfmac.") => {
            Leading(&[Accumulator, Vector, Vector, Accumulator, Vector])
        }

        "interp.mov" | "interp.p1" | "interp.p2" | "interp.p1.f16" | "interp.p2.f16"
        | "lds.param.load" | "lds.direct.load" | "exp.row" | "ds.append" | "ds.consume"
        | "load.to.lds" | "global.load.lds" => WITH_M0,
        _ if is("ds.gws.") || is("cluster.load.") => WITH_M0,
        "ds.ordered.add" | "ds.ordered.swap" => Leading(&[Vector, FirstLane, Vector]),
        "raw.buffer.load.lds" | "raw.ptr.buffer.load.lds" => {
            Leading(&[FirstLane, FirstLane, Vector, FirstLane])
        }
        "struct.buffer.load.lds" | "struct.ptr.buffer.load.lds" => {
            Leading(&[FirstLane, FirstLane, Vector, Vector, FirstLane])
        }
        // The legalizer turns the other buffer intrinsics into opcodes.
        _ if name.contains("buffer.") && !is("buffer.wbinvl1") => return None,
        _ if is("s.") || is("tensor.") => FIRST_LANES,

        // The descriptor of an image may be followed by that of a sampler.
        _ if is("image.sample.") || is("image.gather4.") || is("image.getlod.") => {
            Trailing(&[EachValue, EachValue])
        }
        _ if is("image.") => Trailing(&[EachValue]),
        _ => VALU,
    })
}
