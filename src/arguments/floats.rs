//! The options for floating-point arithmetic.

use clap::Args;
use rllc_passes::FloatOptions;

const DENORMAL_MODES: [&str; 4] = ["ieee", "preserve-sign", "positive-zero", "dynamic"];

#[derive(Args, Default)]
#[command(next_help_heading = "Floating point")]
pub struct FloatArguments {
    /// Assume that no value is a NaN
    #[arg(long)]
    enable_no_nans_fp_math: bool,
    /// Assume that no value is infinite
    #[arg(long)]
    enable_no_infs_fp_math: bool,
    /// Assume that the sign of a zero does not matter
    #[arg(long)]
    enable_no_signed_zeros_fp_math: bool,
    /// `fast` fuses multiplies and adds that lack the `contract` flag
    #[arg(long, value_name = "MODE", value_parser = ["fast", "on", "off"])]
    fp_contract: Option<String>,
    /// The denormal mode of functions without a `denormal-fp-math` attribute
    #[arg(long, value_name = "MODE", value_parser = DENORMAL_MODES)]
    denormal_fp_math: Option<String>,
    /// The same, for 32-bit floats alone
    #[arg(long, value_name = "MODE", value_parser = DENORMAL_MODES)]
    denormal_fp_math_f32: Option<String>,
}

impl FloatArguments {
    /// The function attributes that these stand for.
    pub(super) fn attributes(&self) -> Vec<(String, String)> {
        let switch = |is_set: bool| is_set.then(|| "true".to_owned());
        let mode = |mode: &Option<String>| mode.as_ref().map(|mode| format!("{mode},{mode}"));
        let attributes = [
            ("no-nans-fp-math", switch(self.enable_no_nans_fp_math)),
            ("no-infs-fp-math", switch(self.enable_no_infs_fp_math)),
            ("no-signed-zeros-fp-math", switch(self.enable_no_signed_zeros_fp_math)),
            ("denormal-fp-math", mode(&self.denormal_fp_math)),
            ("denormal-fp-math-f32", mode(&self.denormal_fp_math_f32)),
        ];
        attributes.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect()
    }

    pub(super) fn options(&self) -> FloatOptions {
        FloatOptions {
            no_nans: self.enable_no_nans_fp_math,
            no_infinities: self.enable_no_infs_fp_math,
            no_signed_zeros: self.enable_no_signed_zeros_fp_math,
            fuse_freely: self.fp_contract.as_deref() == Some("fast"),
        }
    }
}
