// What to ask LLVM about each target.

#pragma once

#include <map>
#include <string>
#include <vector>

/// A subtarget that stands for one hardware mode.
struct Mode {
  std::string Name, Triple, Cpu, Features;
};

struct TargetSpec {
  std::vector<Mode> Modes;
  /// Empty for the target-independent facts.
  std::vector<std::string> IntrinsicPrefix;
  std::vector<std::string> LayoutTriples;
  /// LLVM's libraries give operand names only as numbers; these opcodes identify each name's
  /// number.
  std::map<std::string, std::string> OperandExamples;
};

inline const std::map<std::string, TargetSpec> Targets = {
    {"generic", {{{"generic", "aarch64"}}}},
    {"aarch64",
     {{{"facts", "aarch64"}},
      {"llvm.aarch64."},
      {"aarch64", "aarch64_be", "aarch64-linux-gnu_ilp32", "aarch64_be-linux-gnu_ilp32",
       "arm64-apple-darwin", "arm64_32-apple-darwin", "aarch64-windows"}}},
    {"riscv",
     {{{"rv32", "riscv32"}, {"rv64", "riscv64"}}, {"llvm.riscv."}, {"riscv32", "riscv64"}}},
    {"amdgpu",
     {{{"wave64", "amdgcn", "gfx900"},
       {"wave32", "amdgcn", "gfx1010"},
       {"aligned_wave64", "amdgcn", "gfx90a"},
       {"aligned_wave32", "amdgcn", "gfx1250"}},
      {"llvm.amdgcn.", "llvm.r600."},
      {"amdgcn"},
      {{"V_FMA_F32_e64",
        "vdst src0_modifiers src0 src1_modifiers src1 src2_modifiers src2 clamp omod"},
       {"V_ADD_CO_U32_e64", "vdst sdst src0 src1 clamp"},
       {"V_PK_ADD_U16",
        "vdst src0_modifiers src0 src1_modifiers src1 clamp op_sel op_sel_hi neg_lo neg_hi"},
       {"V_MOV_B32_dpp", "vdst old src0 dpp_ctrl row_mask bank_mask bound_ctrl"},
       {"V_ADD_U32_sdwa", "vdst src0_modifiers src0 src1_modifiers src1 clamp dst_sel dst_unused "
                          "src0_sel src1_sel"},
       {"V_WRITELANE_B32", "vdst src0 src1 vdst_in"},
       {"V_WMMA_SCALE_F32_16X16X128_F8F6F4_f8_f8_w32_twoaddr",
        "vdst src0 src1 src2_modifiers src2 scale_src0 scale_src1 matrix_a_fmt matrix_b_fmt "
        "matrix_a_scale matrix_b_scale matrix_a_scale_fmt matrix_b_scale_fmt matrix_a_reuse "
        "matrix_b_reuse neg_lo neg_hi"},
       {"V_SWMMAC_F32_16X16X32_FP8_FP8_w64_twoaddr",
        "vdst src0 src1 srcTiedDef src2 index_key_8bit"},
       {"V_SWMMAC_F32_16X16X32_FP8_FP8_w32_twoaddr",
        "vdst src0 src1 srcTiedDef src2 index_key_16bit"},
       {"V_SWMMAC_F32_16X16X128_FP8_FP8_w32_twoaddr",
        "vdst src0 src1 srcTiedDef src2 index_key_32bit matrix_a_reuse matrix_b_reuse"},
       {"S_MOVK_I32", "sdst simm16"},
       {"S_LOAD_DWORD_SGPR_IMM", "sdst sbase soffset offset cpol"},
       {"GLOBAL_STORE_DWORD_SADDR", "vaddr vdata saddr offset cpol"},
       {"BUFFER_LOAD_DWORD_OFFEN", "vdata vaddr srsrc soffset offset cpol swz"},
       {"TBUFFER_LOAD_FORMAT_X_OFFSET", "vdata srsrc soffset offset format cpol swz"},
       {"DS_READ_B32", "vdst addr offset gds"},
       {"DS_WRITE2_B32", "addr data0 data1 offset0 offset1 gds"},
       {"IMAGE_SAMPLE_V1_V1", "vdata vaddr srsrc ssamp dmask unorm cpol r128 tfe lwe da d16"}}}},
};
