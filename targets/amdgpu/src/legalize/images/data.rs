//! The registers that an image or a formatted buffer access reads and writes. Halves are two to a
//! register, but for the first GFX8 processors, which leave them *unpacked*.

use rllc_amdgpu_facts::{feature, op::*};
use rllc_mir::{Type, VReg};
use rllc_passes::legality::types::{S16, S32, V2S16, V4S16};
use rllc_passes::legalizer::operands::map_result;
use rllc_passes::legalizer::{Outcome, pieces, require};
use rllc_passes::{MachineIRBuilder, operands};

use crate::legality::as_words;

pub fn halves_to_store(b: &mut MachineIRBuilder<'_>, data: VReg, is_image: bool) -> VReg {
    let ty = b.func.ty(data);
    let one_each = ty.with_element(S32);
    if b.func.subtarget.has(feature::UNPACKED_D16_VMEM) {
        let halves = b.unmerge(S16, data).into_iter();
        let words: Vec<VReg> = halves.map(|half| b.build(G_ANYEXT, S32, operands![half])).collect();
        b.merge(one_each, &words)
    } else if is_image && b.func.subtarget.has(feature::IMAGE_STORE_D16_BUG) {
        // The halves are packed, but the hardware counts a register for each.
        if ty.lanes() % 2 == 1 {
            let padded = pieces::pad(b, ty.with_lanes(2 * ty.lanes()), data);
            return b.repack(one_each, padded);
        }
        let words = b.repack(as_words(ty), data);
        pieces::pad(b, one_each, words)
    } else if ty.lanes() == 3 {
        pieces::pad(b, V4S16, data)
    } else {
        data
    }
}

/// Gives the root just the registers that it writes: those of its channels, and of any status.
pub fn fit_result(b: &mut MachineIRBuilder<'_>, channels: u32, is_unpacked: bool) -> Outcome {
    let (root, ty) = (b.root, b.func.operand_type(b.root, 0));
    let status = b.func.results(root).nth(1);
    let lane = if is_unpacked { S32 } else { ty.element() };
    let words = (channels * lane.bits()).div_ceil(32);
    let written = match status {
        Some(_) => Type::vector(words + 1, S32),
        None if !ty.is_vector() => return Ok(()),
        None => Type::vector(32 * words / lane.bits(), lane),
    };
    if status.is_none() && written == ty {
        return Ok(());
    }
    require(matches!(ty.element(), S16 | S32) && status.is_none_or(|it| b.func.ty(it) == S32))?;
    if status.is_some() {
        b.func.remove_operand(root, 1);
    }
    map_result(b, 0, written, |b, dest, loaded| {
        let unit = if written.element() == S16 { V2S16 } else { S32 };
        let mut parts = match status {
            Some(_) if ty == S32 => vec![dest],
            None if words == 1 => vec![loaded],
            _ => (0..words).map(|_| b.func.new_vreg(unit)).collect(),
        };
        if parts != [loaded] {
            b.unmerge_into(&[&*parts, status.as_slice()].concat(), loaded);
        }
        match ty {
            S32 => return,
            S16 => {
                b.build_from(G_TRUNC, dest, &parts);
                return;
            }
            V2S16 if !is_unpacked => {
                b.cast(dest, parts[0]);
                return;
            }
            _ if is_unpacked => {
                parts.iter_mut().for_each(|it| *it = b.build_from(G_TRUNC, S16, &[*it]))
            }
            _ if ty.element() == S16 && unit == S32 => {
                parts.iter_mut().for_each(|it| *it = b.cast(V2S16, *it))
            }
            _ => {}
        }
        let part = b.func.ty(parts[0]);
        if ty.lanes() % part.lanes() == 0 {
            let count = (ty.lanes() / part.lanes()) as usize;
            if parts.len() < count {
                parts.resize(count, b.undef(part));
            }
            b.merge(dest, &parts);
        } else if words == 1 {
            pieces::pad(b, dest, parts[0]);
        } else {
            let whole = if status.is_some() { b.merge(V4S16, &parts) } else { loaded };
            pieces::trim(b, dest, whole);
        }
    });
    Ok(())
}
