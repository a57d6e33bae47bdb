//! `-debugify-and-strip-all-safe`: adds debug instructions before a pass and strips them after it,
//! to test that they do not change its result.

use rllc_mir::{Extras, Function, InstFlags, MetadataId, Operand, Reg, op};

/// Gives each instruction a location of its own, and each result a `DBG_VALUE`.
pub(crate) fn add(function: &mut Function) {
    let variable = Operand::Metadata(MetadataId::Inline(function.intern("!DILocalVariable()")));
    let expression = Operand::Metadata(MetadataId::Inline(function.intern("!DIExpression()")));
    for (line, inst) in (1..).zip(function.all_insts().collect::<Vec<_>>()) {
        let location = function.intern(&format!("!DILocation(line: {line})"));
        let debug_location = Some(MetadataId::Inline(location));
        function.set_extras(inst, Extras { debug_location, ..*function.extras(inst) });
        if function.is_terminator(inst)
            || function.flags(inst).contains(InstFlags::BUNDLED_WITH_NEXT)
        {
            continue;
        }
        let position = match function.is_phi(inst) {
            true => function.after_phis(function.block_of(inst)),
            false => function.after(inst),
        };
        for result in function.results(inst).collect::<Vec<_>>() {
            let operands = [result.into(), Reg::NONE.into(), variable, expression];
            let value = function.insert(position, op::DBG_VALUE, &operands, InstFlags::empty());
            function.set_extras(value, Extras { debug_location, ..Extras::default() });
        }
    }
}

pub(crate) fn strip(function: &mut Function) {
    for inst in function.all_insts().collect::<Vec<_>>() {
        if function.is_debug(inst) {
            function.erase(inst);
        } else {
            function.set_extras(inst, Extras { debug_location: None, ..*function.extras(inst) });
        }
    }
}
