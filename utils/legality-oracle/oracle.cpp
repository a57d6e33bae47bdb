// Answers legality queries with LLVM's tables, one line for each line of standard input.
//
// A query is `OPCODE TYPE... [: MEMORY-TYPE ALIGN-IN-BYTES ORDERING]`. A type is spelt
// `LANES,SCALABLE,BITS,ADDRESS-SPACE`, with 0 lanes for a scalar and address space -1 for numbers.

#include "llvm/CodeGen/GlobalISel/LegalizerInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

#include <csetjmp>

using namespace llvm;

namespace {

long takeNumber(StringRef &Text) {
  long Value = 0;
  Text = Text.ltrim(", ");
  Text.consumeInteger(10, Value);
  return Value;
}

LLT takeType(StringRef &Text) {
  long Lanes = takeNumber(Text), Scalable = takeNumber(Text);
  long Bits = takeNumber(Text), Space = takeNumber(Text);
  LLT Element = Space < 0 ? LLT::scalar(Bits) : LLT::pointer(Space, Bits);
  return Lanes ? LLT::vector(ElementCount::get(Lanes, Scalable), Element) : Element;
}

/// Prints as rllc's `Action` does.
void print(const LegalizeActionStep &Step) {
  using namespace LegalizeActions;
  if (Step.Action == NotFound) {
    outs() << "Unsupported\n";
    return;
  }
  outs() << Step.Action;
  if (is_contained({WidenScalar, NarrowScalar, MoreElements, FewerElements, Bitcast}, Step.Action))
    outs() << '(' << Step.TypeIdx << ", " << Step.NewType << ')';
  outs() << '\n';
}

std::jmp_buf Recovery;

/// LLVM's tables abort on some scalable vectors.
void answer(const LegalizerInfo &Table, const LegalityQuery &Query) {
  if (setjmp(Recovery))
    outs() << "Aborts\n";
  else
    print(Table.getAction(Query));
}

} // namespace

int main(int Count, char **Arguments) {
  InitializeAllTargetInfos(), InitializeAllTargets(), InitializeAllTargetMCs();
  std::string Error = "usage: oracle TRIPLE CPU FEATURES <QUERIES";
  Triple Name(Count == 4 ? Arguments[1] : "");
  const Target *Backend = Count == 4 ? TargetRegistry::lookupTarget(Name, Error) : nullptr;
  auto Input = MemoryBuffer::getSTDIN();
  if (!Backend || !Input) {
    errs() << Error << '\n';
    return 2;
  }
  std::unique_ptr<TargetMachine> Machine(
      Backend->createTargetMachine(Name, Arguments[2], Arguments[3], {}, std::nullopt));
  LLVMContext Context;
  Module Unit("", Context);
  auto *Signature = FunctionType::get(Type::getVoidTy(Context), false);
  const TargetSubtargetInfo *Subtarget =
      Machine->getSubtargetImpl(*Function::Create(Signature, Function::ExternalLinkage, "f", Unit));

  StringMap<unsigned> Opcodes;
  for (unsigned Opcode = 0; Opcode <= TargetOpcode::GENERIC_OP_END; ++Opcode)
    Opcodes[Subtarget->getInstrInfo()->getName(Opcode)] = Opcode;

  install_fatal_error_handler([](void *, const char *, bool) { std::longjmp(Recovery, 1); });
  for (StringRef Line : split((*Input)->getBuffer().rtrim(), '\n')) {
    auto [Operation, Access] = Line.split(" :");
    auto [Opcode, TypeList] = Operation.split(' ');
    SmallVector<LLT> Types;
    while (!TypeList.empty())
      Types.push_back(takeType(TypeList));
    SmallVector<LegalityQuery::MemDesc> Accesses;
    if (!Access.empty()) {
      auto &Memory = Accesses.emplace_back();
      Memory.MemoryTy = takeType(Access);
      Memory.AlignInBits = 8 * takeNumber(Access);
      Memory.Ordering = AtomicOrdering(takeNumber(Access));
      Memory.FailureOrdering = AtomicOrdering::NotAtomic;
    }
    answer(*Subtarget->getLegalizerInfo(), {Opcodes.lookup(Opcode), Types, Accesses});
  }
}
