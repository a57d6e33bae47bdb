//! The image intrinsics become `G_AMDGPU_INTRIN_IMAGE_*`, with their operands packed into the
//! registers that the hardware reads. Those that are packed into another become `$noreg`.

mod addresses;
mod data;
mod rays;

use rllc_amdgpu_facts::{feature, op::*};
use rllc_mir::{Operand, PhysReg, Type};
use rllc_passes::MachineIRBuilder;
use rllc_passes::legalizer::operands::map_input;
use rllc_passes::legalizer::{Outcome, Unable, replaced, require};

use super::register;
use addresses::Addresses;
pub use data::halves_to_store;

/// What an intrinsic's name, such as `sample.c.d.cl.2darray`, says of its arguments.
///
/// They are: any data; the channel mask, unless it is atomic; the addresses; and the descriptors
/// and switches.
#[doc(alias = "ImageDimIntrinsicInfo")]
struct Layout<'a>(&'a str);

impl Layout<'_> {
    fn has(&self, part: &str) -> bool {
        self.0.split('.').any(|each| each == part)
    }

    fn has_sampler(&self) -> bool {
        ["sample", "gather4", "getlod"].iter().any(|part| self.has(part))
    }

    fn data_count(&self) -> usize {
        ["store", "atomic", "cmpswap"].iter().filter(|part| self.has(part)).count()
    }

    /// The offset, bias and depth to compare with, which come before the gradients.
    fn extra_count(&self) -> usize {
        ["o", "b", "c"].iter().filter(|part| self.has(part)).count()
    }

    /// The gradients along each of the two axes of the screen.
    fn gradients_per_axis(&self) -> usize {
        match () {
            _ if !self.has("d") && !self.has("cd") => 0,
            _ if self.has("1d") || self.has("1darray") => 1,
            _ if self.has("3d") => 3,
            _ => 2,
        }
    }

    fn trailing_count(&self) -> usize {
        if self.has_sampler() { 5 } else { 3 }
    }
}

fn clear(b: &mut MachineIRBuilder<'_>, index: usize) {
    b.func.set_reg(b.root, index, PhysReg::NONE);
}

pub fn legalize(b: &mut MachineIRBuilder<'_>, name: &str) -> Outcome {
    let (root, layout) = (b.root, Layout(name));
    if layout.has("ray") {
        return rays::legalize(b, name);
    }
    let results = b.func.def_count(root);
    let (is_store, is_atomic) = (layout.has("store"), layout.has("atomic"));
    require(results <= 2 && (results == 0) == (is_store || layout.has("nortn")))?;
    let mask_index = results + 1 + layout.data_count();
    let addresses = Addresses::of(&b.context(), &layout, mask_index + usize::from(!is_atomic))?;
    let ty = match results {
        0 if !is_store => Type::NONE,
        _ => b.func.ty(register(b.func, b.func.operand(root, usize::from(is_store)))?),
    };
    // A packed atomic's pair of halves is one channel.
    let is_d16 = ty.element() == Type::S16 && !layout.has("pk");
    require(!is_atomic || !ty.is_vector() || layout.has("pk"))?;

    let mut channels = ty.lanes();
    if !is_atomic {
        let mask = b.func.operand(root, mask_index).as_imm().ok_or(Unable)?;
        channels = if layout.has("gather4") { 4 } else { mask.count_ones() };
        if channels == 0 && results < 2 && !is_store {
            if results == 1 {
                b.undef(b.func.vreg(root, 0));
            }
            return replaced(b);
        }
        // The status follows at least one channel.
        if mask == 0 && results == 2 {
            b.func.set_operand(root, mask_index, Operand::Imm(1));
            channels = 1;
        }
    }
    require(results == 0 || channels <= ty.lanes() && ty.lanes() <= 4)?;
    let opcode = match (is_store, is_d16) {
        (true, true) => G_AMDGPU_INTRIN_IMAGE_STORE_D16,
        (true, false) => G_AMDGPU_INTRIN_IMAGE_STORE,
        _ if results == 0 => G_AMDGPU_INTRIN_IMAGE_LOAD_NORET,
        (false, true) => G_AMDGPU_INTRIN_IMAGE_LOAD_D16,
        (false, false) => G_AMDGPU_INTRIN_IMAGE_LOAD,
    };
    b.func.set_opcode(root, opcode);
    if layout.has("cmpswap") {
        let first = results + 1;
        let values = [
            register(b.func, b.func.operand(root, first))?,
            register(b.func, b.func.operand(root, first + 1))?,
        ];
        let both = b.merge(Type::vector(2, ty), &values);
        b.func.set_reg(root, first, both);
        clear(b, first + 1);
    }
    addresses.pack(b, &layout);
    if is_store && is_d16 && ty.is_vector() {
        map_input(b, 1, |b, data| halves_to_store(b, data, true));
    } else if results > 0 {
        let is_unpacked = is_d16 && b.func.subtarget.has(feature::UNPACKED_D16_VMEM);
        return data::fit_result(b, channels, is_unpacked);
    }
    Ok(())
}
