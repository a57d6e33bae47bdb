//! Where a work item is in its group, the group in its cluster, and the cluster in the dispatch.

use rllc_amdgpu_facts::{class, feature, op::*, reg};
use rllc_mir::{Function, PhysReg, Predicate, Type, VReg};
use rllc_passes::legalizer::shorthand::{binary, compare, with_constant};
use rllc_passes::legalizer::{Outcome, replaced, require};
use rllc_passes::{MachineIRBuilder, operands};

use super::arguments::{read, read_scalar};
use super::hardware_registers::{CLUSTER_ID, FLAT_ID_IN_CLUSTER};
use crate::function_info::{Argument, Convention, FunctionInfo};
use crate::resources::last_work_item;

/// A name such as `workitem.id.y` without its axis, and that axis as a number.
pub fn split_axis(name: &str) -> Option<(&str, usize)> {
    let (stem, axis) = name.rsplit_once('.')?;
    Some((stem, ["x", "y", "z"].iter().position(|&each| each == axis)?))
}

/// Does nothing to an intrinsic that reads no ID.
pub fn legalize(b: &mut MachineIRBuilder<'_>, name: &str) -> Outcome {
    let (stem, axis) = split_axis(name).unwrap_or((name, 0));
    if !stem.ends_with(".id") {
        return Ok(());
    }
    let dest = super::result(&b.context())?;
    require(b.func.ty(dest) == Type::S32)?;
    require(!stem.starts_with("cluster") || b.func.subtarget.has(feature::CLUSTERS))?;
    match stem {
        "workitem.id" => work_item(b, dest, axis),
        "workgroup.id" if b.func.subtarget.has(feature::CLUSTERS) => clustered_group(b, dest, axis),
        "workgroup.id" | "cluster.id" => outermost(b, dest, axis),
        "cluster.workgroup.id" => within_cluster(b, dest, axis),
        "cluster.workgroup.max.id" => last_within_cluster(b, dest, axis),
        "cluster.workgroup.max.flat.id" => cluster_nibble(b, dest, 6),
        "cluster.workgroup.flat.id" => read_hardware(b, dest, FLAT_ID_IN_CLUSTER),
        _ => {
            // The wave's number in its group is in bits 25 to 29.
            require(b.func.subtarget.has(feature::ARCHITECTED_SGPRS))?;
            let word = b.build(COPY, Type::S32, operands![reg::TTMP8]);
            let [offset, width] = [25, 5].map(|value| b.constant(Type::S32, value));
            b.build(G_UBFX, dest, operands![word, offset, width]);
        }
    }
    replaced(b)
}

fn work_item(b: &mut MachineIRBuilder<'_>, dest: VReg, axis: usize) {
    let last = last_work_item(b.func, b.pass.module, axis);
    let argument =
        FunctionInfo::of(b.func).argument(["workItemIDX", "workItemIDY", "workItemIDZ"][axis]);
    match argument {
        _ if last == 0 => _ = b.constant(dest, 0),
        Some(Argument { mask: None, .. }) if last <= i32::MAX as u32 => {
            let whole = b.func.new_vreg(Type::S32);
            read(b, whole, argument, class::VGPR_32);
            b.build(G_ASSERT_ZEXT, dest, operands![whole, i64::from(last.ilog2() + 1)]);
        }
        _ => read(b, dest, argument, class::VGPR_32),
    }
}

fn read_temporary(b: &mut MachineIRBuilder<'_>, dest: VReg, register: PhysReg, mask: Option<u32>) {
    read(b, dest, Some(Argument { register, mask }), class::SReg_32);
}

/// The ID of the cluster, or without clusters of the work group.
fn outermost(b: &mut MachineIRBuilder<'_>, dest: VReg, axis: usize) {
    let (convention, ir) = (Convention::of(b.func), &b.func.header.ir);
    let computes = matches!(convention, Convention::Kernel | Convention::Callable)
        || matches!(ir.calling_convention.as_str(), "amdgpu_cs" | "amdgpu_gfx");
    if !(computes && b.func.subtarget.has(feature::ARCHITECTED_SGPRS)) {
        return read_scalar(b, dest, ["workGroupIDX", "workGroupIDY", "workGroupIDZ"][axis]);
    }
    // The hardware leaves the upper half zero unless a kernel asks for Z.
    let lacks_z = convention.is_entry()
        && ["amdgpu-no-workgroup-id-z", "amdgpu-no-cluster-id-z"]
            .iter()
            .all(|it| ir.attributes.has(it));
    match axis {
        0 => read_temporary(b, dest, reg::TTMP9, None),
        1 => read_temporary(b, dest, reg::TTMP7, Some(0xffff).filter(|_| !lacks_z)),
        _ => read_temporary(b, dest, reg::TTMP7, Some(0xffff_0000)),
    }
}

/// What `amdgpu-cluster-dims` says along one axis.
#[derive(PartialEq, Eq)]
enum Clusters {
    Unknown,
    None,
    OfAnySize,
    Of(u32),
}

impl Clusters {
    fn along(func: &Function, axis: usize) -> Clusters {
        let sizes = func.header.ir.attributes.get("amdgpu-cluster-dims");
        match sizes.and_then(|sizes| sizes.split(',').nth(axis)?.trim().parse().ok()) {
            None => Clusters::Unknown,
            Some(0) => Clusters::None,
            Some(1024) => Clusters::OfAnySize,
            Some(size) => Clusters::Of(size),
        }
    }
}

/// TTMP6 has the three IDs within the cluster, their three maximums, and the greatest flat ID.
fn cluster_nibble(b: &mut MachineIRBuilder<'_>, dest: VReg, index: usize) {
    read_temporary(b, dest, reg::TTMP6, Some(0xf << (4 * index)));
}

fn within_cluster(b: &mut MachineIRBuilder<'_>, dest: VReg, axis: usize) {
    match Clusters::along(b.func, axis) {
        Clusters::Of(1) => _ = b.constant(dest, 0),
        _ => cluster_nibble(b, dest, axis),
    }
}

fn last_within_cluster(b: &mut MachineIRBuilder<'_>, dest: VReg, axis: usize) {
    match Clusters::along(b.func, axis) {
        Clusters::Of(size) => _ = b.constant(dest, (size - 1).into()),
        _ => cluster_nibble(b, dest, 3 + axis),
    }
}

fn read_hardware(b: &mut MachineIRBuilder<'_>, dest: VReg, field: i64) {
    b.func.constrain(dest, class::SReg_32);
    b.build(S_GETREG_B32_const, dest, operands![field]);
}

fn clustered_group(b: &mut MachineIRBuilder<'_>, dest: VReg, axis: usize) {
    let [cluster, within, last] = [outermost, within_cluster, last_within_cluster].map(|read| {
        let value = b.func.new_vreg(Type::S32);
        read(b, value, axis);
        value
    });
    let size = with_constant(b, G_ADD, last, 1);
    let first = binary(b, G_MUL, cluster, size);
    let group = binary(b, G_ADD, within, first);
    match Clusters::along(b.func, axis) {
        Clusters::None => _ = b.copy(dest, cluster),
        Clusters::OfAnySize | Clusters::Of(_) => _ = b.copy(dest, group),
        Clusters::Unknown => {
            let mark = b.func.new_vreg(Type::S32);
            read_hardware(b, mark, CLUSTER_ID);
            let zero = b.constant(Type::S32, 0);
            let has_none = compare(b, Predicate::Eq, mark, zero);
            b.build_from(G_SELECT, dest, &[has_none, cluster, group]);
        }
    }
}
