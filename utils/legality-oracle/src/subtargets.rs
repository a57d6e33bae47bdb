//! The subtargets to compare: between them, each feature that a table tests is on and off.

use std::fmt;

use rllc_mir::{Subtarget, Triple, Type};
use rllc_passes::Backend;

use crate::grid::Grid;

const AARCH64_FEATURES: &[&str] = &[
    "",
    "+fullfp16,+cssc,+lse,+lse2,+rcpc3,+mops",
    "+sve,+outline-atomics,+lse2",
    "+outline-atomics,+lse,+strict-align",
];
const RISCV_FEATURES: &[&str] = &[
    "",
    "+m,+a,+f,+d,+zbb,+zfh,+zfa,+v",
    "+zmmul,+f,+zbkb,+zve32x,+unaligned-scalar-mem",
    "+d,+zfhmin,+zaamo,+zve64x,+unaligned-vector-mem",
    "+zfh,+zfa,+zalrsc,+zve64f,+xtheadbb",
    "+m,+zdinx,+zhinx,+zba,+zbs,+zicond",
];
const AMDGPU_CPUS: &[&str] = &[
    "tahiti", "hawaii", "fiji", "gfx900", "gfx90a", "gfx950", "gfx1010", "gfx1030", "gfx1100",
    "gfx1200", "gfx1250",
];
const AMDGPU_VARIANTS: &[(&str, &str)] = &[
    ("gfx900", "+unaligned-access-mode,+enable-flat-scratch,-enable-ds128"),
    ("gfx1010", "+unaligned-access-mode"),
    ("gfx1100", "+real-true16,+unaligned-access-mode"),
];

pub struct Choice {
    pub backend: &'static dyn Backend,
    pub triple: &'static str,
    pub cpu: &'static str,
    pub features: &'static str,
}

pub fn all() -> Vec<Choice> {
    let mut choices = Vec::new();
    let mut add = |backend: &'static dyn Backend, triple, cpu, features| {
        choices.push(Choice { backend, triple, cpu, features });
    };
    for features in AARCH64_FEATURES {
        add(&rllc_aarch64::BACKEND, "aarch64", "generic", features);
    }
    for features in RISCV_FEATURES {
        add(&rllc_riscv::BACKEND, "riscv32", "generic-rv32", features);
        add(&rllc_riscv::BACKEND, "riscv64", "generic-rv64", features);
    }
    for cpu in AMDGPU_CPUS {
        add(&rllc_amdgpu::BACKEND, "amdgcn", cpu, "");
    }
    for (cpu, features) in AMDGPU_VARIANTS {
        add(&rllc_amdgpu::BACKEND, "amdgcn", cpu, features);
    }
    choices
}

impl Choice {
    pub fn subtarget(&self) -> Subtarget {
        let triple = Triple::new(self.triple);
        Subtarget::new(self.backend.target(), &triple, self.cpu, None, self.features)
    }

    pub fn grid(&self) -> Grid {
        let pointer = |(space, bits)| Type::pointer(space, bits);
        match self.triple {
            "amdgcn" => {
                let pointers = [
                    (1, 64),
                    (0, 64),
                    (2, 32),
                    (3, 32),
                    (4, 64),
                    (5, 32),
                    (6, 32),
                    (7, 160),
                    (8, 128),
                    (9, 192),
                ];
                Grid::new(&pointers.map(pointer), false)
            }
            "riscv32" => Grid::new(&[(0, 32), (1, 32)].map(pointer), true),
            _ => Grid::new(&[(0, 64), (1, 64)].map(pointer), true),
        }
    }
}

impl fmt::Display for Choice {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {} [{}]", self.triple, self.cpu, self.features)
    }
}
