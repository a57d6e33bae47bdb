// A target with one combiner, which has the group `toy_rules` of toy-rules.td.
include "llvm/Target/Target.td"
include "llvm/Target/GlobalISel/Combine.td"
include "toy-rules.td"

def ToyInstructions : InstrInfo;
def Toy : Target { let InstructionSet = ToyInstructions; }
def ToyCombiner : GICombiner<"ToyCombiner", [toy_rules]>;
