//! The lists of each virtual register's definitions and uses.
//!
//! They are threaded through the operand pool. Uses are in order of attachment, and the newest
//! definition is first. Physical registers have no lists.

use cranelift_entity::PrimaryMap;

use super::Function;
use super::registers::VRegData;
use crate::{Inst, RegFlags, RegOperand, VReg};

pub(super) const END: u32 = u32::MAX;

#[inline(always)]
pub(super) fn present(slot: u32) -> Option<usize> {
    (slot != END).then_some(slot as usize)
}

/// The head's `previous` is the tail, so that appending is constant time.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub owner: Inst,
    previous: u32,
    next: u32,
}

impl Link {
    #[inline(always)]
    pub fn detached(owner: Inst) -> Link {
        Link { owner, previous: END, next: END }
    }

    #[inline(always)]
    pub fn next(&self) -> Option<usize> {
        present(self.next)
    }
}

/// The lists apart from the function, so that its operands can be read while they change.
pub(super) struct Lists<'a> {
    vregs: &'a mut [VRegData],
    links: &'a mut [Link],
}

impl<'a> Lists<'a> {
    #[inline(always)]
    pub fn new(vregs: &'a mut PrimaryMap<VReg, VRegData>, links: &'a mut [Link]) -> Self {
        Lists { vregs: vregs.values_mut().into_slice(), links }
    }

    /// Adds the operand in `slot` to its register's list, if that is a virtual register.
    #[inline(always)]
    pub fn attach(&mut self, slot: usize, operand: &RegOperand) {
        let Some(reg) = operand.reg.as_virtual() else { return };
        let (data, links) = (&mut self.vregs[reg.as_u32() as usize], &mut *self.links);
        if operand.is_def() {
            let head = std::mem::replace(&mut data.defs, slot as u32);
            let tail = set_tail(links, head, slot as u32).unwrap_or(slot as u32);
            (links[slot].previous, links[slot].next) = (tail, head);
            data.def = links[slot].owner.into();
        } else {
            let tail = set_tail(links, data.uses, slot as u32);
            match tail {
                Some(tail) => links[tail as usize].next = slot as u32,
                None => data.uses = slot as u32,
            }
            (links[slot].previous, links[slot].next) = (tail.unwrap_or(slot as u32), END);
            data.use_count += u32::from(!operand.flags.contains(RegFlags::DEBUG));
        }
    }

    #[inline(always)]
    pub fn detach(&mut self, slot: usize, operand: &RegOperand) {
        let Some(reg) = operand.reg.as_virtual() else { return };
        let (data, links) = (&mut self.vregs[reg.as_u32() as usize], &mut *self.links);
        if operand.is_def() {
            unlink(links, &mut data.defs, slot);
            data.def = links.get(data.defs as usize).map(|link| link.owner).into();
        } else {
            unlink(links, &mut data.uses, slot);
            data.use_count -= u32::from(!operand.flags.contains(RegFlags::DEBUG));
        }
    }

    /// Empties the list of `old`'s uses, and appends it to that of `new`.
    pub fn move_uses(&mut self, old: VReg, new: Option<VReg>) {
        let old = &mut self.vregs[old.as_u32() as usize];
        let (head, count) =
            (std::mem::replace(&mut old.uses, END), std::mem::take(&mut old.use_count));
        let (Some(new), Some(first)) = (new, present(head)) else { return };
        let new = &mut self.vregs[new.as_u32() as usize];
        new.use_count += count;
        let last = self.links[first].previous;
        match set_tail(self.links, new.uses, last) {
            Some(tail) => {
                (self.links[tail as usize].next, self.links[first].previous) = (head, tail)
            }
            None => new.uses = head,
        }
    }
}

/// Makes `head` point back to `slot`, and gives what it pointed to; `None` for an empty list.
#[inline(always)]
fn set_tail(links: &mut [Link], head: u32, slot: u32) -> Option<u32> {
    links.get_mut(head as usize).map(|head| std::mem::replace(&mut head.previous, slot))
}

#[inline(always)]
fn unlink(links: &mut [Link], head: &mut u32, slot: usize) {
    let Link { previous, next, .. } = links[slot];
    if *head == slot as u32 {
        *head = next;
        set_tail(links, next, previous);
    } else {
        links[previous as usize].next = next;
        links[if next == END { *head } else { next } as usize].previous = previous;
    }
}

impl Function {
    #[inline(always)]
    pub(super) fn lists(&mut self) -> Lists<'_> {
        Lists::new(&mut self.vregs, &mut self.links)
    }

    /// Moves an operand to the end of the pool, keeping its place in its register's list.
    pub(super) fn relocate(&mut self, slot: usize) {
        let (operand, mut link) = (self.operands[slot], self.links[slot]);
        let (old, new) = (slot as u32, self.operands.len() as u32);
        if let Some(reg) = operand.as_vreg() {
            let data = &mut self.vregs[reg];
            let head = if operand.is_def() { &mut data.defs } else { &mut data.uses };
            if link.previous == old {
                link.previous = new;
            } else {
                let follower = if link.next == END { *head } else { link.next };
                self.links[follower as usize].previous = new;
            }
            if *head == old {
                *head = new;
            } else {
                self.links[link.previous as usize].next = new;
            }
        }
        self.operands.push(operand);
        self.links.push(link);
    }
}
