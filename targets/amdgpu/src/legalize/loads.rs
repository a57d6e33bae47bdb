//! Loads and stores with an address, a type or a size that selection does not take.

use rllc_amdgpu_facts::op::*;
use rllc_mir::Type;
use rllc_passes::legality::Query;
use rllc_passes::legalizer::operands::{cast_input, map_input};
use rllc_passes::legalizer::{Outcome, Unable, pieces, registers, replaced, require};
use rllc_passes::{MachineIRBuilder, operands};

use super::arguments::CONSTANT_POINTER;
use super::descriptors;
use crate::addressing::CONSTANT_32_BIT;
use crate::legality::{fills_registers, has_descriptors, memory};

pub fn load(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let query = Query::of(b.func, b.root);
    if query.types[1].address_space() == CONSTANT_32_BIT {
        cast_input(b, 1, CONSTANT_POINTER, G_ADDRSPACE_CAST);
        Ok(())
    } else if has_descriptors(query.types[0]) {
        descriptors::result_as_words(b);
        Ok(())
    } else {
        require(memory::can_round_up(&query, &b.func.subtarget))?;
        round_up(b)
    }
}

/// The alignment ensures that the extra bytes are on the same page.
fn round_up(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let ([value, address], access) = (registers(&b.context()), b.func.memory(b.root)[0]);
    let (ty, bits) = (b.func.ty(value), access.ty.bits().next_power_of_two());
    require(ty.bits() <= bits)?;
    if ty.bits() == bits {
        b.func.set_memory(b.root, &[access.part(0, Type::scalar(bits))]);
        return Ok(());
    }
    let wide = match ty.is_vector() {
        true => ty.with_lanes(ty.lanes().next_power_of_two()),
        false => Type::scalar(ty.bits().next_power_of_two()),
    };
    let loaded = b.load(G_LOAD, wide, address, access.part(0, wide));
    match ty.is_vector() {
        true if fills_registers(ty, &b.func.subtarget) => pieces::extract(b, value, loaded, 0),
        true => pieces::trim(b, value, loaded),
        false => b.build(G_TRUNC, value, operands![loaded]),
    };
    replaced(b)
}

pub fn store(b: &mut MachineIRBuilder<'_>) -> Outcome {
    require(has_descriptors(b.func.operand_type(b.root, 0)))?;
    map_input(b, 0, descriptors::to_words);
    Ok(())
}

/// A cooperative atomic is a plain access whose memory operand says the rest.
pub fn cooperative(b: &mut MachineIRBuilder<'_>, operation: &str) -> Outcome {
    let access = *b.func.memory(b.root).first().ok_or(Unable)?;
    match *Vec::from_iter(b.func.inputs(b.root)) {
        [address] if operation.contains("load") => {
            _ = b.load(G_LOAD, super::result(&b.context())?, address, access)
        }
        [address, value] => _ = b.store(value, address, access),
        _ => return Err(Unable),
    }
    replaced(b)
}
