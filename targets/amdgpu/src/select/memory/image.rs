//! Image (MIMG) instructions. Each has a variant for every size of data, size of address and
//! encoding, as in `IMAGE_SAMPLE_V4_V2_nsa_gfx10`.

use rllc_amdgpu_facts::class::{VGPR_32, VReg_64_Align2};
use rllc_amdgpu_facts::subreg::{sub0, sub1};
use rllc_amdgpu_facts::{feature, op};
use rllc_mir::{Function, Inst, InstFlags, Opcode, Operand, RegFlags, RegOperand, VReg};
use rllc_passes::select::emit;
use rllc_passes::{Dest, MachineIRBuilder};
use smallvec::SmallVec;

use super::buffer::cache_policy_mask;
use crate::select::registers::class_beside;
use crate::subtarget::Generation;

/// The bit of the cache policy that makes an atomic return the old value.
const GLC: i64 = 1;

/// In the order of their encodings, each with whether it has layers.
const DIMENSIONS: [(&str, bool); 8] = [
    ("1d", false),
    ("2d", false),
    ("3d", false),
    ("cube", true),
    ("1darray", true),
    ("2darray", true),
    ("2dmsaa", false),
    ("2darraymsaa", true),
];

/// The bits of the `texfailctrl` argument, each of which asks for a dword of status.
const TFE: i64 = 1;
const LWE: i64 = 2;
/// The bits of the operand that the legalizer adds: 16-bit addresses, and 16-bit gradients.
const A16: i64 = 1;
const G16: i64 = 2;
/// A bit of the cache policy that is only for the compiler.
const VOLATILE: i64 = 1 << 31;

/// An image instruction that has been matched.
pub struct Image {
    opcode: Opcode,
    inputs: SmallVec<[Operand; 16]>,
}

/// The operands of a legalized call.
struct Call<'a> {
    data: Option<VReg>,
    channels: Option<i64>,
    address: SmallVec<[VReg; 8]>,
    /// The image, and perhaps a sampler.
    descriptors: &'a [Operand],
    is_unnormalized: bool,
    status: i64,
    policy: i64,
    halves: i64,
}

impl<'a> Call<'a> {
    fn of(func: &'a Function, inst: Inst) -> Option<Call<'a>> {
        let operands = func.explicit_operands(inst).get(func.def_count(inst) + 1..)?;
        let [operands @ .., status, policy, halves] = operands else { return None };
        let unnormalized = operands.last()?.as_imm();
        let operands = &operands[..operands.len() - usize::from(unnormalized.is_some())];
        let descriptors = 1 + usize::from(unnormalized.is_some());
        let (operands, descriptors) = operands.split_at(operands.len().checked_sub(descriptors)?);
        // An atomic has no mask of channels, and a load has no data.
        let data = operands.first()?.as_vreg();
        let operands = &operands[usize::from(data.is_some())..];
        Some(Call {
            data,
            channels: operands.first()?.as_imm(),
            address: operands.iter().filter_map(|operand| operand.as_vreg()).collect(),
            descriptors,
            is_unnormalized: unnormalized != Some(0),
            status: status.as_imm()?,
            policy: i64::from(policy.as_imm()? as u32),
            halves: halves.as_imm()?,
        })
    }
}

fn dwords(func: &Function, reg: VReg) -> u32 {
    func.ty(reg).bits().div_ceil(32)
}

/// The endings that an opcode may have on this processor, best first. NSA (non-sequential address)
/// takes the address in several registers.
fn encodings(func: &Function, is_nsa: bool) -> &'static [&'static str] {
    match (Generation::of(&func.subtarget), is_nsa) {
        _ if [feature::GFX940_INSTS, feature::GFX1250_INSTS]
            .iter()
            .any(|&it| func.subtarget.has(it)) =>
        {
            &[]
        }
        (Generation::Gfx12, _) => &["_gfx12"],
        (Generation::Gfx11, true) => &["_nsa_gfx11"],
        (Generation::Gfx11, false) => &["_gfx11"],
        (Generation::Gfx10, true) => &["_nsa_gfx10"],
        (Generation::Gfx10, false) => &["_gfx10"],
        (_, true) => &[],
        _ if func.subtarget.has(feature::GFX90A_INSTS) => &["_gfx90a"],
        (Generation::Gfx8 | Generation::Gfx9, _) => &["_vi", ""],
        _ => &["_si", ""],
    }
}

pub fn image_instruction(func: &Function, inst: Inst) -> Option<Image> {
    let name = func.facts().intrinsic_name(func.intrinsic(inst)?).strip_prefix("llvm.amdgcn.")?;
    let (name, dimension) = name.trim_end_matches(".nortn").rsplit_once('.')?;
    let dimension = DIMENSIONS.iter().position(|&(known, _)| known == dimension)?;
    let call = Call::of(func, inst)?;
    let has = |feature| func.subtarget.has(feature);
    let is_d16 = matches!(
        func.opcode(inst),
        op::G_AMDGPU_INTRIN_IMAGE_LOAD_D16 | op::G_AMDGPU_INTRIN_IMAGE_STORE_D16
    );
    let (is_a16, is_g16) = (call.halves & A16 != 0, call.halves & G16 != 0);
    let is_atomic = call.channels.is_none();
    let result = func.results(inst).next().filter(|&old| !is_atomic || func.use_count(old) > 0);
    if call.status & !(TFE | LWE) != 0
        || call.status & TFE != 0 && has(feature::GFX90A_INSTS)
        || call.policy & !(cache_policy_mask(func) | VOLATILE) != 0
        || is_a16 && !is_g16 && !has(feature::G16)
    {
        return None;
    }

    let data_dwords = match (call.data, result) {
        (Some(data), _) => Some(dwords(func, data)),
        (None, Some(_)) => {
            // These give one channel of four samples.
            let gathers = name.contains("gather4") || name == "image.msaa.load";
            let lanes = if gathers { 4 } else { call.channels?.count_ones() };
            Some(if is_d16 && !has(feature::UNPACKED_D16_VMEM) { lanes.div_ceil(2) } else { lanes })
        }
        (None, None) => None,
    };
    let mut stem = name.replace(".get", ".get.").replace('.', "_").to_ascii_uppercase();
    if is_g16 && has(feature::G16) {
        stem += "_G16";
    }
    if is_atomic && result.is_none() {
        stem += "_NORTN";
    }
    stem += &match data_dwords {
        Some(count) => format!("_V{}", count + u32::from(call.status != 0)),
        None => "_nortn".to_owned(),
    };
    let address_dwords: u32 = call.address.iter().map(|&reg| dwords(func, reg)).sum();
    let opcode = encodings(func, call.address.len() > 1).iter().find_map(|ending| {
        func.facts().find_opcode(&format!("{stem}_V{address_dwords}{ending}"))
    })?;

    let info = func.facts().opcode(opcode);
    let named = |name, value| info.named_operand(name).map(|_| value);
    let from_gfx10 = |value| has(feature::GFX10_INSTS).then_some(value);
    let flag = |is_set: bool| -i64::from(is_set);
    let immediates = [
        call.channels.or(data_dwords.map(|count| (1 << count) - 1)),
        from_gfx10(dimension as i64),
        named("unorm", call.is_unnormalized.into()),
        Some(call.policy | if is_atomic && result.is_some() { GLC } else { 0 }),
        Some(flag(is_a16 && has(feature::R128_A16))),
        from_gfx10(flag(is_a16)),
        named("tfe", (call.status & TFE != 0).into()),
        named("lwe", (call.status & LWE != 0).into()),
        named("da", flag(DIMENSIONS[dimension].1)),
        named("d16", flag(is_d16)),
    ];
    let inputs: SmallVec<_> = (call.data.into_iter().chain(call.address).map(Operand::from))
        .chain(call.descriptors.iter().copied())
        .chain(immediates.into_iter().flatten().map(Operand::Imm))
        .collect();
    (info.num_defs() + inputs.len() == info.operands().len()).then_some(Image { opcode, inputs })
}

pub fn ray_instruction(func: &Function, inst: Inst) -> Option<Image> {
    // The first operand is an opcode's number, which differs between releases of LLVM.
    let operands = func.explicit_operands(inst).get(func.def_count(inst) + 1..)?;
    let registers = operands.iter().filter_map(|operand| operand.as_vreg());
    let address: SmallVec<[u32; 12]> =
        registers.rev().skip(1).map(|reg| dwords(func, reg)).collect();
    // The node, the extent, the origin, and the direction and its inverse.
    let is_a16 = operands.last()?.as_imm().is_some_and(|a16| a16 != 0);
    let node_dwords = address.iter().sum::<u32>().checked_sub(if is_a16 { 7 } else { 10 })?;
    let stem = match (func.opcode(inst), node_dwords) {
        (op::G_AMDGPU_BVH8_INTERSECT_RAY, _) => "IMAGE_BVH8",
        (op::G_AMDGPU_BVH_DUAL_INTERSECT_RAY, _) => "IMAGE_BVH_DUAL",
        (_, 1) => "IMAGE_BVH",
        _ => "IMAGE_BVH64",
    };
    let ending = *encodings(func, address.len() > 1).first()?;
    let layout = if address.len() > 1 { "" } else { "_sa" };
    let name = [stem, "_INTERSECT_RAY", if is_a16 { "_a16" } else { "" }, layout, ending];
    let opcode = func.facts().find_opcode(&name.concat())?;
    let fits =
        func.def_count(inst) + operands.len() == func.facts().opcode(opcode).operands().len();
    fits.then(|| Image { opcode, inputs: operands.into() })
}

pub fn perform_image(b: &mut MachineIRBuilder<'_>, image: &Image) {
    let info = b.func.facts().opcode(image.opcode);
    let results: SmallVec<[VReg; 3]> = b.func.results(b.root).take(info.num_defs()).collect();
    let mut dests: SmallVec<[Dest; 3]> = results.iter().map(|&result| result.into()).collect();
    // A compare-and-swap defines the registers of both its values, and returns the first.
    let is_swap = info.name().contains("CMPSWAP");
    let narrowed = results.first().filter(|_| is_swap).and_then(|&result| {
        let bits = b.func.ty(result).bits();
        dests[0] = class_beside(b.func, result, (2 * bits).into())?.into();
        Some((result, b.func.facts().subreg_covering(0, bits)?))
    });
    let inst = emit(b, image.opcode, &dests, &image.inputs);
    b.func.copy_memory(inst, b.root);
    if let Some((result, subreg)) = narrowed {
        let low = RegOperand { subreg, ..RegOperand::new(b.func.vreg(inst, 0), RegFlags::KILL) };
        b.build_raw(op::COPY, &[result.into()], &[low.into()], InstFlags::empty());
        let class = class_beside(b.func, result, b.func.ty(result).bits().into());
        class.into_iter().for_each(|class| _ = b.func.constrain(result, class));
    }
    if let Some(address) = info.named_operand("vaddr") {
        make_even(b, inst, address);
    }
    b.erase_root();
}

/// GFX90A wants even a single VGPR of address to be an even one, so it is made part of a pair.
fn make_even(b: &mut MachineIRBuilder<'_>, inst: Inst, index: usize) {
    let Some(single) = b.func.operand(inst, index).as_vreg() else { return };
    if b.func.subtarget.has(feature::VGPR_ALIGN2) && b.func.register_bits(single) <= 32 {
        b.build_before(inst);
        let padding = b.build(op::IMPLICIT_DEF, VGPR_32, &[]);
        let parts = [single.into(), sub0.into(), padding.into(), sub1.into()];
        let pair = b.build(op::REG_SEQUENCE, VReg_64_Align2, &parts);
        b.func.set_operand(inst, index, Operand::read_part(pair, sub0));
        b.func.add_operand(inst, Operand::implicit_use(pair));
    }
}
