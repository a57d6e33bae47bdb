//! What holds of the tables with no LLVM to compare them with.

use rllc_passes::legality::Action;

use crate::subtargets;

/// A step that went nowhere, or backwards, would keep the legalizer going for ever.
#[test]
fn each_step_changes_its_type_in_the_direction_that_it_names() {
    let mut steps = 0;
    for choice in subtargets::all().iter().step_by(9) {
        let (subtarget, grid) = (choice.subtarget(), choice.grid());
        let opcodes = subtarget.facts.opcodes().filter(|opcode| opcode.is_generic());
        for query in opcodes.flat_map(|opcode| grid.queries(subtarget.facts, opcode)) {
            let (old, action) = (query.types, choice.backend.legality()(&query, &subtarget));
            let makes_progress = match action {
                Action::WidenScalar(index, new) => new.element_bits() > old[index].element_bits(),
                // The legalizer narrows no vector, so this step fails whatever the new type.
                Action::NarrowScalar(index, _) if old[index].is_vector() => continue,
                Action::NarrowScalar(index, new) => new.element_bits() < old[index].element_bits(),
                Action::MoreElements(index, new) => new.lanes() > old[index].lanes(),
                Action::FewerElements(index, new) => {
                    new.lanes() < old[index].lanes() || new == old[index].element()
                }
                Action::Bitcast(index, new) => new != old[index] && new.bits() == old[index].bits(),
                _ => continue,
            };
            assert!(makes_progress, "{choice}: {action:?} for {query:?}");
            steps += 1;
        }
    }
    assert!(steps > 100_000, "only {steps} steps were checked");
}
