//! What the rule prover asks of a target.

use std::cell::RefCell;

use rllc_mir::{Feature, Subtarget, Triple, Type};
use rllc_passes::rules::Value;
use rllc_prove::{Conventions, RuleTarget};

use super::RuleChoice;
use super::legality::Legalities;
use crate::{Error, Input, TargetOptions};

/// A subtarget, by way of an empty function for it.
pub(super) struct Machine {
    input: Input,
    has_subtarget: bool,
    extra_types: Vec<Type>,
    max_width: u32,
}

/// The features that go with the width of pointers, such as RISC-V's `64bit`.
fn fixed_features(subtarget: &Subtarget) -> Vec<Feature> {
    let Subtarget { target, facts, triple, .. } = subtarget;
    let plain = |triple: &Triple| Subtarget::new(*target, triple, "", None, "");
    let (own, width) = (plain(triple), |each: &Subtarget| each.data_layout.pointer_bits(0));
    let others = target.architectures().iter().map(|name| plain(&triple.with_architecture(name)));
    let others: Vec<Subtarget> = others.filter(|other| width(other) != width(&own)).collect();
    let differs = |&feature: &Feature| {
        !others.is_empty() && others.iter().all(|other| other.has(feature) != own.has(feature))
    };
    facts.all_feature_names().filter_map(|name| facts.find_feature(name)).filter(differs).collect()
}

impl Machine {
    pub fn new(choice: &RuleChoice) -> Result<Machine, Error> {
        let (triple, cpu, features) =
            (Some(choice.triple.clone()), choice.cpu.clone(), choice.features.clone());
        let has_subtarget = cpu.is_some() || !features.is_empty();
        let options = TargetOptions { triple, cpu, features, ..TargetOptions::default() };
        let input = Input::read("", "name: empty\n".as_bytes(), &options)?;
        if let Some(warning) = input.warnings().first() {
            return Err(Error::Usage(warning.clone()));
        }
        let pointer = |space| Type::pointer(space, input.module.data_layout().pointer_bits(space));
        let parse = |name: &String| {
            let ty = rllc_rules::named_type(name, pointer);
            ty.filter(|&ty| rllc_prove::is_modelled(ty)).ok_or_else(|| {
                Error::Usage(format!(
                    "cannot prove rules at '{name}'; give a type such as s7, v5s16 or p1"
                ))
            })
        };
        let extra_types = choice.types.iter().map(parse).collect::<Result<_, _>>()?;
        Ok(Machine {
            input,
            has_subtarget,
            extra_types,
            max_width: choice.max_width.unwrap_or(u32::MAX),
        })
    }

    pub fn with_target<T>(&self, work: impl FnOnce(&RuleTarget<'_>) -> T) -> Result<T, Error> {
        let (Input { module, backend, .. }, library) = (&self.input, self.input.backend.library());
        let (mut function, data_layout) = (module.read_function(0)?, module.data_layout());
        let lane_index = Type::scalar(backend.target().vector_index_bits(&function));
        let fixed_features = &fixed_features(&function.subtarget);
        let subtarget = &function.subtarget.clone();
        let needed = super::semantics(*backend).features().into_iter().map(Feature);
        let is_open = |feature: &Feature| !self.has_subtarget && !fixed_features.contains(feature);
        let legalities =
            Legalities::new(*backend, subtarget, &Vec::from_iter(needed.filter(is_open)));
        Ok(rllc_passes::outside_any_pass(&mut function, module, *backend, |b| {
            let b = RefCell::new(b);
            let call = |function: u16, words: &[i64]| {
                let args: Vec<Value> = words.iter().map(|&word| Value::of(word)).collect();
                Some(library.call(&mut b.borrow_mut(), function, &args, 1)?[0].get())
            };
            work(&RuleTarget {
                conventions: Conventions {
                    is_big_endian: data_layout.is_big_endian,
                    ..super::conventions(*backend)
                },
                data_layout,
                lane_index,
                subtarget,
                legality: &|question| legalities.answer(question),
                has_subtarget: self.has_subtarget,
                fixed_features,
                call: &call,
                extra_types: &self.extra_types,
                max_width: self.max_width,
            })
        }))
    }
}
