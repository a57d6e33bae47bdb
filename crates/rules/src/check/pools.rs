//! A program under construction, in which equal pieces get one id.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::table::{Action, Arg, Expr, ExprId, List, Program, Slot};

#[derive(Default)]
pub(crate) struct Pools {
    exprs: IndexSet<Expr, FxBuildHasher>,
    /// The nodes in each expression, counting a shared one each time that it is evaluated.
    sizes: Vec<usize>,
    args: IndexSet<Arg, FxBuildHasher>,
    actions: IndexSet<Action, FxBuildHasher>,
    lists: Vec<u32>,
    known_lists: FxHashMap<Vec<u32>, List>,
}

impl Pools {
    pub fn expr(&mut self, expr: Expr) -> ExprId {
        let (id, is_new) = self.exprs.insert_full(expr);
        if is_new {
            let parts = self.parts(expr).into_iter().map(|part| self.size(part));
            self.sizes.push(parts.fold(1, usize::saturating_add));
        }
        id as u32
    }

    pub fn size(&self, id: ExprId) -> usize {
        self.sizes[id as usize]
    }

    pub fn arg(&mut self, arg: Arg) -> u32 {
        self.args.insert_full(arg).0 as u32
    }

    pub fn action(&mut self, action: Action) -> u32 {
        self.actions.insert_full(action).0 as u32
    }

    pub fn list(&mut self, items: Vec<u32>) -> List {
        *self.known_lists.entry(items).or_insert_with_key(|items| {
            self.lists.extend(items);
            List((self.lists.len() - items.len()) as u32, items.len() as u32)
        })
    }

    pub fn get(&self, id: ExprId) -> Expr {
        self.exprs[id as usize]
    }

    pub fn items(&self, List(start, length): List) -> &[u32] {
        &self.lists[start as usize..][..length as usize]
    }

    /// Whether the expression only reads constants, slots and the types of registers.
    pub fn is_settled(&self, id: ExprId) -> bool {
        match self.get(id) {
            Expr::Word(_) | Expr::Slot(_) => true,
            Expr::TypeOf(inner) | Expr::TypeOfBits(inner) | Expr::Wrap(_, inner) => {
                self.is_settled(inner)
            }
            _ => false,
        }
    }

    /// Whether the expression reads a slot that `wanted` accepts.
    pub fn reads(&self, id: ExprId, wanted: &impl Fn(Slot) -> bool) -> bool {
        match self.get(id) {
            Expr::Slot(slot) | Expr::Operand(slot, _) => wanted(slot),
            expr => self.parts(expr).into_iter().any(|part| self.reads(part, wanted)),
        }
    }

    fn parts(&self, expr: Expr) -> Vec<ExprId> {
        match expr {
            Expr::Word(_) | Expr::Slot(_) | Expr::Operand(..) => Vec::new(),
            Expr::TypeOf(inner)
            | Expr::TypeOfBits(inner)
            | Expr::Def(inner)
            | Expr::Unwrap(_, inner)
            | Expr::Wrap(_, inner)
            | Expr::Unary(_, inner) => vec![inner],
            Expr::Binary(_, left, right) => vec![left, right],
            Expr::If(condition, yes, no) => vec![condition, yes, no],
            Expr::Call(_, args) => self.items(args).to_vec(),
        }
    }

    pub fn program(&self) -> Program {
        Program {
            exprs: self.exprs.iter().copied().collect(),
            args: self.args.iter().copied().collect(),
            actions: self.actions.iter().copied().collect(),
            lists: self.lists.clone().into(),
        }
    }
}
