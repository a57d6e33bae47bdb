//! After any edits of the control flow, the cached analyses agree with their definitions.

use std::sync::Arc;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use rllc_mir::{
    Block, Change, Function, InstFlags, Operand, Position, Subtarget, Triple, Type, op,
};

fn empty_function() -> Function {
    let subtarget = Subtarget::new(&rllc_riscv::BACKEND, &Triple::new("riscv64"), "", None, "");
    Function::new("f".into(), Arc::new(subtarget))
}

fn successors(func: &Function, block: Block) -> Vec<Block> {
    func.successors(block).iter().map(|successor| successor.block).collect()
}

/// The blocks that `starts` lead to without entering `avoided`.
fn reached(func: &Function, mut starts: Vec<Block>, avoided: Option<Block>) -> Vec<Block> {
    let mut seen = Vec::new();
    while let Some(block) = starts.pop() {
        if Some(block) != avoided && !seen.contains(&block) {
            seen.push(block);
            starts.extend(successors(func, block));
        }
    }
    seen
}

fn check_analyses(func: &Function) {
    let entry = func.blocks()[0];
    let is_exit = |&block: &Block| func.successors(block).is_empty();
    let live = reached(func, vec![entry], None);
    let all_end = live.iter().all(|&block| reached(func, vec![block], None).iter().any(is_exit));
    for &block in &live {
        let onward = reached(func, successors(func, block), None);
        assert_eq!(func.cycles().enclosing(block).next().is_some(), onward.contains(&block));
        for &other in &live {
            let dominates = !reached(func, vec![entry], Some(other)).contains(&block);
            assert_eq!(func.dominators().dominates(other, block), dominates);
            let post_dominates = !reached(func, vec![block], Some(other)).iter().any(is_exit);
            assert!(!all_end || func.post_dominators().dominates(other, block) == post_dominates);
            if let Some(outermost) = func.cycles().enclosing(block).last() {
                let returns = reached(func, vec![other], None).contains(&block);
                assert_eq!(
                    func.cycles().contains(outermost, other),
                    returns && onward.contains(&other)
                );
            }
        }
    }
}

proptest! {
    #[test]
    fn analyses_follow_edits(edits in vec((0..8, any::<Index>(), any::<Index>()), 1..30)) {
        let mut func = empty_function();
        func.add_block();
        for (kind, from, to) in edits {
            let (from, to) = (*from.get(func.blocks()), *to.get(func.blocks()));
            func.record_changes(true);
            match kind {
                0 => _ = func.add_block_after(from),
                1 | 2 => _ = func.split_block(Position::End(from)),
                3 if from != func.blocks()[0] => func.remove_block(from),
                _ if successors(&func, from).contains(&to) => func.remove_successor(from, to),
                _ => func.add_successor(from, to),
            }
            prop_assert!(func.changes().iter().any(|change| matches!(change, Change::Flow(_))));
            check_analyses(&func);
        }
    }
}

#[test]
fn phis_follow_their_edges() {
    let mut func = empty_function();
    let [left, right, join] = [(); 3].map(|()| func.add_block());
    let [value, result] = [(); 2].map(|()| func.new_vreg(Type::S32));
    let mut add = |block, opcode, operands: &[Operand]| {
        func.insert(Position::End(block), opcode, operands, InstFlags::empty())
    };
    let def = add(left, op::G_IMPLICIT_DEF, &[Operand::def(value)]);
    let inputs = [Operand::def(result), value.into(), left.into(), value.into(), right.into()];
    let phi = add(join, op::G_PHI, &inputs);
    func.add_successor(left, join);
    func.add_successor(right, join);

    let tail = func.split_block(Position::Before(def));
    func.remove_block(right);
    assert_eq!(func.blocks(), [left, tail, join]);
    assert_eq!(func.block_of(def), tail);
    assert_eq!(func.operands(phi)[1..], [value.into(), tail.into()]);
}
