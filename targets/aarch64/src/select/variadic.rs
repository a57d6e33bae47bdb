//! `G_VASTART`. MIR does not record where the unnamed arguments are, so that is read off the frame and
//! the stores that the IR translator left in the entry block.

use rllc_aarch64_facts::{class, op, reg};
use rllc_mir::{Function, Inst, MemOperand, MemSource, Operand, PhysReg, Type, VReg};
use rllc_passes::analysis::def_through_copies_if;
use rllc_passes::select::emit;
use rllc_passes::{Context, MachineIRBuilder};

use super::operands::known_number;
use super::settings::is_darwin;

/// The size of the fixed object that marks the first unnamed argument on the stack.
const MARKER_BYTES: u64 = 4;

/// A register save area: the stack object for the argument registers of one kind that no named
/// argument took.
#[derive(Clone, Copy, Default)]
struct SaveArea {
    slot: i32,
    bytes: i64,
}

#[derive(Default)]
struct UnnamedArguments {
    first_on_stack: i32,
    integers: SaveArea,
    floats: SaveArea,
}

/// The stack object that `address` points into, and the offset in it.
fn place_in_frame(func: &Function, mut address: VReg) -> Option<(i32, i64)> {
    let mut offset = 0i64;
    while let Some(sum) = def_through_copies_if(func, address, op::G_PTR_ADD) {
        offset = offset.checked_add(known_number(func, func.vreg(sum, 2))?)?;
        address = func.vreg(sum, 1);
    }
    match func.operand(def_through_copies_if(func, address, op::G_FRAME_INDEX)?, 1) {
        Operand::FrameIndex(slot) => Some((slot, offset)),
        _ => None,
    }
}

/// Finds a save area by the entry block's store of `last`, the final argument register, to a stack
/// object that is no `alloca`.
fn save_area(func: &Function, last: PhysReg) -> Option<SaveArea> {
    let stores = func.insts(func.blocks()[0]).filter(|&inst| func.opcode(inst) == op::G_STORE);
    stores.into_iter().find_map(|store| {
        let access =
            func.memory(store).first().filter(|access| access.source == MemSource::Stack)?;
        let mut value = func.vreg(store, 0);
        // The legalizer stores 128 bits as a vector.
        if let Some(cast) = def_through_copies_if(func, value, op::G_BITCAST) {
            value = func.vreg(cast, 1);
        }
        let source = func.operand(def_through_copies_if(func, value, op::COPY)?, 1).as_reg()?;
        let (slot, offset) = place_in_frame(func, func.vreg(store, 1))?;
        let bytes = offset.checked_add(access.ty.bytes().into())?;
        (source == last.into() && bytes as u64 == func.frame.object(slot).size)
            .then_some(SaveArea { slot, bytes })
    })
}

fn find_unnamed_arguments(func: &Function) -> Option<UnnamedArguments> {
    let fixed = (0..).zip(&func.frame.fixed_objects);
    let markers = fixed.filter(|(_, object)| object.size == MARKER_BYTES);
    let (position, marker) = markers.max_by_key(|(_, object)| object.offset)?;
    let first_on_stack = !position;
    if is_darwin(func) {
        return Some(UnnamedArguments { first_on_stack, ..UnnamedArguments::default() });
    }
    let [integers, floats] = [reg::X7, reg::Q7].map(|last| save_area(func, last));
    let live_ins = &func.block(func.blocks()[0]).live_ins;
    let names_every_register =
        marker.offset > 0 || live_ins.iter().any(|&(live, _)| live == reg::X7 || live == reg::W7);
    // Nothing is read from an empty area, so any object will do for it.
    let any = if func.frame.objects.is_empty() { first_on_stack } else { 0 };
    let or_empty = |area: Option<SaveArea>| area.unwrap_or(SaveArea { slot: any, bytes: 0 });
    (integers.is_some() || names_every_register).then(|| UnnamedArguments {
        first_on_stack,
        integers: or_empty(integers),
        floats: or_empty(floats),
    })
}

/// Under `-run-pass`, a test may save no registers at all. It gets llc's result: empty save areas.
fn unnamed_arguments(cx: &Context<'_>) -> Option<UnnamedArguments> {
    let is_fragment = !cx.pass.options.is_pipeline && !cx.func.frame.objects.is_empty();
    find_unnamed_arguments(cx.func).or_else(|| is_fragment.then(UnnamedArguments::default))
}

/// Windows saves registers outside the frame, which llc cannot lay out again from MIR.
pub fn can_start_arguments(cx: &Context<'_>, start: Inst) -> bool {
    let is_windows =
        cx.func.subtarget.triple.is_windows() || cx.func.header.ir.calling_convention == "win64cc";
    !is_windows && !cx.func.memory(start).is_empty() && unnamed_arguments(cx).is_some()
}

pub fn start_arguments(b: &mut MachineIRBuilder<'_>, list: VReg) {
    let Some(UnnamedArguments { first_on_stack, integers, floats }) =
        unnamed_arguments(&b.context())
    else {
        return;
    };
    let whole = b.func.memory(b.root)[0];
    let store = |b: &mut MachineIRBuilder<'_>, opcode, value: VReg, offset: i64, ty: Type| {
        let scaled = offset / i64::from(ty.bytes());
        let store = emit(b, opcode, &[], &[value.into(), list.into(), scaled.into()]);
        b.func.set_memory(
            store,
            &[MemOperand { ty, offset: whole.offset.wrapping_add(offset), ..whole }],
        );
    };
    // Darwin's `va_list` is one pointer. AAPCS64's also has the top of each save area, and offsets
    // from them.
    let areas: &[SaveArea] = if is_darwin(b.func) { &[] } else { &[integers, floats] };
    let stack = SaveArea { slot: first_on_stack, bytes: 0 };
    for (area, at) in [&stack].into_iter().chain(areas).zip([0, 8, 16]) {
        let inputs = [Operand::FrameIndex(area.slot), area.bytes.into(), 0.into()];
        let end = b.build(op::ADDXri, class::GPR64common, &inputs);
        store(b, op::STRXui, end, at, Type::S64);
    }
    for (area, at) in areas.iter().zip([24, 28]) {
        let offset = b.build(op::MOVi32imm, class::GPR32, &[(-area.bytes).into()]);
        store(b, op::STRWui, offset, at, Type::S32);
    }
    b.erase_root();
}
