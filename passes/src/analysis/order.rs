//! Orders of the control-flow graph.

use cranelift_entity::SecondaryMap;
use rllc_mir::{Block, Function};

/// The blocks that the entry reaches, each after its successors (back edges aside).
pub fn post_order(function: &Function) -> Vec<Block> {
    let mut order = Vec::with_capacity(function.blocks().len());
    let mut visited = SecondaryMap::<Block, bool>::with_capacity(function.blocks().len());
    let mut path = Vec::new();
    if let Some(&entry) = function.blocks().first() {
        visited[entry] = true;
        path.push((entry, function.successors(entry).iter()));
    }
    while let Some((block, successors)) = path.last_mut() {
        match successors.find(|successor| !visited[successor.block]) {
            Some(next) => {
                visited[next.block] = true;
                path.push((next.block, function.successors(next.block).iter()));
            }
            None => {
                order.push(*block);
                path.pop();
            }
        }
    }
    order
}
