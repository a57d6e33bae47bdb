// The combiner of toy.td, with the members and headers that a target's combiner has.
#include "llvm/CodeGen/GlobalISel/Combiner.h"
#include "llvm/CodeGen/GlobalISel/CombinerHelper.h"
#include "llvm/CodeGen/GlobalISel/GIMatchTableExecutorImpl.h"
#include "llvm/CodeGen/GlobalISel/GISelValueTracking.h"
#include "llvm/CodeGen/GlobalISel/LegalizerInfo.h"
#include "llvm/CodeGen/GlobalISel/Utils.h"
#include "llvm/CodeGen/TargetLowering.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/CommandLine.h"

#define DEBUG_TYPE "toy-combiner"
#define GET_GICOMBINER_DEPS
#include "toy.inc"
#undef GET_GICOMBINER_DEPS

using namespace llvm;
using ToySubtarget = TargetSubtargetInfo;

#define GET_GICOMBINER_TYPES
#include "toy.inc"
#undef GET_GICOMBINER_TYPES

class ToyCombiner : public Combiner {
  const CombinerHelper Helper;
  const ToyCombinerRuleConfig &RuleConfig;

public:
  ToyCombiner();
  static const char *getName() { return "ToyCombiner"; }
  bool tryCombineAll(MachineInstr &I) const override;

private:
#define GET_GICOMBINER_CLASS_MEMBERS
#include "toy.inc"
#undef GET_GICOMBINER_CLASS_MEMBERS
};

#define GET_GICOMBINER_IMPL
#include "toy.inc"
#undef GET_GICOMBINER_IMPL
