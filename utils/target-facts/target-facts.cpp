// Prints what LLVM knows about one target's interface: opcodes, registers, classes, intrinsics
// and features. README.md describes the format.

#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/RegisterBankInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/CodeGen/ValueTypes.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/ModRef.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/AArch64TargetParser.h"

#include "targets.h"

using namespace llvm;
using std::string;
using std::to_string;

// LLVM installs neither this declaration nor the spellings of the enumerators.
namespace llvm::AMDGPU {
enum class OpName : uint8_t;
OpName getOperandIdxName(uint16_t Opcode, int16_t Index);
bool isIntrinsicSourceOfDivergence(unsigned Id);
bool isIntrinsicAlwaysUniform(unsigned Id);
} // namespace llvm::AMDGPU

namespace {

using Words = std::vector<string>;

string list(const Words &Items) { return Items.empty() ? "-" : join(Items, ","); }

/// Writes runs of consecutive numbers as `first-last`.
string ranges(const std::vector<unsigned> &Numbers) {
  Words Runs;
  for (size_t First = 0, Last; First < Numbers.size(); First = Last + 1) {
    for (Last = First; Last + 1 < Numbers.size() && Numbers[Last + 1] == Numbers[Last] + 1;)
      ++Last;
    Runs.push_back(to_string(Numbers[First]));
    if (Last > First)
      Runs.back() += "-" + to_string(Numbers[Last]);
  }
  return list(Runs);
}

/// The numbers in [0, Count) that pass a test.
string rangesWhere(unsigned Count, function_ref<bool(unsigned)> Test) {
  std::vector<unsigned> Numbers;
  copy_if(seq(Count), std::back_inserter(Numbers), Test);
  return ranges(Numbers);
}

/// Writes VGPR4_VGPR5_VGPR6 as `VGPR4..6`.
string abbreviateTuple(StringRef Name) {
  SmallVector<StringRef> Parts;
  Name.split(Parts, '_');
  StringRef Prefix = Parts[0].take_until(isDigit);
  unsigned First;
  if (Parts.size() < 2 || Parts[0].drop_front(Prefix.size()).getAsInteger(10, First))
    return Name.str();
  for (auto [Index, Part] : enumerate(Parts))
    if (Part != Prefix.str() + to_string(First + Index))
      return Name.str();
  return Parts[0].str() + ".." + to_string(First + Parts.size() - 1);
}

/// Describes one hardware mode. Every mode of a target yields the same lines, word for word.
class Describer {
  const TargetSpec &Spec;
  LLVMContext Context;
  Module IR{"facts", Context};
  std::unique_ptr<TargetMachine> Machine;
  std::unique_ptr<MachineModuleInfo> ModuleInfo;
  MachineFunction *Empty;
  const TargetSubtargetInfo *Subtarget;
  const TargetRegisterInfo *Registers;
  const TargetInstrInfo *Instructions;
  std::map<AMDGPU::OpName, string> OperandNames;

public:
  std::vector<Words> Lines;

  Describer(const TargetSpec &Spec, const Mode &Mode) : Spec(Spec) {
    Triple Parsed(Mode.Triple);
    string Error;
    const Target *Found = TargetRegistry::lookupTarget(Parsed, Error);
    if (!Found)
      reportFatalUsageError(StringRef(Error));
    Machine.reset(Found->createTargetMachine(Parsed, Mode.Cpu, Mode.Features, {}, std::nullopt));
    IR.setDataLayout(Machine->createDataLayout());
    auto *Signature = FunctionType::get(Type::getVoidTy(Context), false);
    ModuleInfo = std::make_unique<MachineModuleInfo>(Machine.get());
    Empty = &ModuleInfo->getOrCreateMachineFunction(
        *Function::Create(Signature, Function::ExternalLinkage, "empty", IR));
    Subtarget = &Empty->getSubtarget();
    Registers = Subtarget->getRegisterInfo();
    Instructions = Subtarget->getInstrInfo();

    if (!isGeneric()) {
      describeSubRegisterIndices();
      describeRegisters();
      describeClasses();
      describeBanks();
      describeMasksAndFlags();
      describeProcessors();
    }
    describeIntrinsics();
    learnOperandNames();
    describeOpcodes();
  }

private:
  bool isGeneric() const { return Spec.IntrinsicPrefix.empty(); }

  void describeSubRegisterIndices() {
    for (unsigned Index : seq(1u, Registers->getNumSubRegIndices()))
      Lines.push_back({"subreg", Registers->getSubRegIndexName(Index),
                       to_string(Registers->getSubRegIdxOffset(Index)),
                       to_string(Registers->getSubRegIdxSize(Index)),
                       utohexstr(Registers->getSubRegIndexLaneMask(Index).getAsInteger())});
  }

  void describeRegisters() {
    BitVector Reserved = Registers->getReservedRegs(*Empty);
    std::map<string, unsigned> Layouts;
    for (unsigned Number : seq(1u, Registers->getNumRegs())) {
      MCRegister Reg(Number);
      Words Parts, Traits;
      for (MCSubRegIndexIterator Part(Reg, Registers); Part.isValid(); ++Part)
        Parts.push_back(to_string(Part.getSubRegIndex()) + ":" +
                        to_string(int(Part.getSubReg().id()) - int(Number)));
      auto [Layout, IsNew] = Layouts.try_emplace(list(Parts), Layouts.size());
      if (IsNew)
        Lines.push_back({"parts", Layout->first});

      std::vector<unsigned> Units;
      for (MCRegUnit Unit : Registers->regunits(Reg))
        Units.push_back(static_cast<unsigned>(Unit));
      int64_t Dwarf = Registers->getDwarfRegNum(Reg, true);
      if (Registers->isConstantPhysReg(Reg))
        Traits.push_back("constant");
      if (Reserved[Number])
        Traits.push_back("reserved");
      if (Dwarf >= 0 && Registers->getLLVMRegNum(Dwarf, true) == Reg)
        Traits.push_back("owns_dwarf");
      Lines.push_back({"reg", abbreviateTuple(Registers->getName(Reg)), to_string(Layout->second),
                       ranges(Units), to_string(Registers->getEncodingValue(Reg)),
                       Dwarf < 0 ? "-" : to_string(Dwarf), list(Traits)});
    }
  }

  /// Only AMDGPU's own lookup answers for every class.
  string bankOf(const TargetRegisterClass &Class) {
    const RegisterBankInfo &Banks = *Subtarget->getRegBankInfo();
    if (Machine->getTargetTriple().isAMDGCN())
      return to_string(Banks.getRegBankFromRegClass(Class, LLT::scalar(32)).getID());
    std::vector<unsigned> Candidates{Class.getID()};
    append_range(Candidates, Class.superclasses());
    for (unsigned Candidate : Candidates)
      for (unsigned Bank : seq(Banks.getNumRegBanks()))
        if (Banks.getRegBank(Bank).covers(*Registers->getRegClass(Candidate)))
          return to_string(Bank);
    return "-";
  }

  void describeClasses() {
    for (const TargetRegisterClass *Class : Registers->regclasses()) {
      Words Types, Parts;
      for (auto *Type = Registers->legalclasstypes_begin(*Class); *Type != MVT::Other; ++Type)
        Types.push_back(EVT(MVT(*Type)).getEVTString());
      for (unsigned Index : seq(1u, Registers->getNumSubRegIndices())) {
        if (Registers->getSubClassWithSubReg(Class, Index) != Class)
          continue;
        Parts.push_back(to_string(Index));
        if (const TargetRegisterClass *Part = Registers->getSubRegisterClass(Class, Index))
          Parts.back() += ":" + to_string(Part->getID());
      }
      auto IsSubclass = [&](unsigned Other) {
        return Class->hasSubClassEq(Registers->getRegClass(Other));
      };
      Lines.push_back({"class", Registers->getRegClassName(Class),
                       to_string(Registers->getRegSizeInBits(*Class).getKnownMinValue()),
                       to_string(Registers->getSpillSize(*Class)),
                       Class->isAllocatable() ? "allocatable" : "-", to_string(Class->TSFlags),
                       bankOf(*Class), list(Types), ranges({Class->begin(), Class->end()}),
                       rangesWhere(Registers->getNumRegClasses(), IsSubclass), list(Parts)});
    }
  }

  void describeBanks() {
    const RegisterBankInfo &Banks = *Subtarget->getRegBankInfo();
    for (unsigned Id : seq(Banks.getNumRegBanks())) {
      const RegisterBank &Bank = Banks.getRegBank(Id);
      auto Covers = [&](unsigned Class) { return Bank.covers(*Registers->getRegClass(Class)); };
      Lines.push_back({"bank", Bank.getName(), to_string(Banks.getMaximumSize(Id)),
                       rangesWhere(Registers->getNumRegClasses(), Covers)});
    }
  }

  void describeMasksAndFlags() {
    for (auto [Name, Bits] : zip(Registers->getRegMaskNames(), Registers->getRegMasks())) {
      auto Preserves = [Bits = Bits](unsigned Reg) { return Bits[Reg / 32] >> Reg % 32 & 1; };
      Lines.push_back({"mask", Name, rangesWhere(Registers->getNumRegs(), Preserves)});
    }
    auto Describe = [&](const char *Kind, auto Flags) {
      for (auto [Value, Name] : Flags)
        Lines.push_back({Kind, Name, to_string(unsigned(Value))});
    };
    Describe("direct_flag", Instructions->getSerializableDirectMachineOperandTargetFlags());
    Describe("bitmask_flag", Instructions->getSerializableBitmaskMachineOperandTargetFlags());
    Describe("memory_flag", Instructions->getSerializableMachineMemOperandTargetFlags());
    Describe("target_index", Instructions->getSerializableTargetIndices());
    unsigned Direct = Instructions->decomposeMachineOperandsTargetFlags(0xffff).first;
    Lines.push_back({"direct_flag_bits", to_string(Direct)});
  }

  string featureNames(const FeatureBitArray &Bits) {
    Words Names;
    for (const SubtargetFeatureKV &Feature : Subtarget->getAllProcessorFeatures())
      if (Bits.getAsBitset()[Feature.Value])
        Names.push_back(Feature.Key);
    return list(Names);
  }

  void describeProcessors() {
    for (const SubtargetFeatureKV &Feature : Subtarget->getAllProcessorFeatures())
      Lines.push_back({"feature", Feature.Key, featureNames(Feature.Implies)});
    for (StringRef Name : Subtarget->ProcNames)
      for (const SubtargetSubTypeKV &Cpu : Subtarget->getAllProcessorDescriptions())
        if (Cpu.Key == AArch64::resolveCPUAlias(Name))
          Lines.push_back(
              {"cpu", Name.str(), featureNames(Cpu.Implies), featureNames(Cpu.TuneImplies)});
    for (const string &Name : Spec.LayoutTriples)
      Lines.push_back({"data_layout", Name, Triple(Name).computeDataLayout()});
  }

  void describeIntrinsics() {
    // The signature only gives `range` attributes their widths.
    constexpr unsigned MostArguments = 32;
    Type *Integer = Type::getInt64Ty(Context);
    SmallVector<Type *> Arguments(MostArguments, Integer);
    auto *Signature = FunctionType::get(Integer, Arguments, false);
    for (Intrinsic::ID Id = 1; Id < Intrinsic::num_intrinsics; ++Id) {
      StringRef Name = Intrinsic::getBaseName(Id);
      auto IsOurs = [&](const string &Prefix) { return Name.starts_with(Prefix); };
      if (Intrinsic::isTargetIntrinsic(Id) && none_of(Spec.IntrinsicPrefix, IsOurs))
        continue;
      AttributeList Attributes = Intrinsic::getAttributes(Context, Id, Signature);
      ModRefInfo Access = Attributes.getMemoryEffects().getModRef();
      std::pair<const char *, bool> Known[] = {
          {"reads", isRefSet(Access)},
          {"writes", isModSet(Access)},
          {"convergent", Attributes.hasFnAttr(Attribute::Convergent)},
          {"speculatable", Attributes.hasFnAttr(Attribute::Speculatable)},
          {"willreturn", Attributes.hasFnAttr(Attribute::WillReturn)},
          {"nounwind", Attributes.hasFnAttr(Attribute::NoUnwind)},
          {"overloaded", Intrinsic::isOverloaded(Id)},
          {"divergent", AMDGPU::isIntrinsicSourceOfDivergence(Id)},
          {"uniform", AMDGPU::isIntrinsicAlwaysUniform(Id)}};
      Words Traits;
      for (auto [Trait, Holds] : Known)
        if (Holds)
          Traits.push_back(Trait);
      auto IsImmediate = [&](unsigned Position) {
        return Attributes.hasParamAttr(Position, Attribute::ImmArg);
      };
      Lines.push_back(
          {"intrinsic", Name.str(), list(Traits), rangesWhere(MostArguments, IsImmediate)});
    }
  }

  void learnOperandNames() {
    for (unsigned Opcode : seq(Instructions->getNumOpcodes())) {
      auto Example = Spec.OperandExamples.find(Instructions->getName(Opcode).str());
      if (Example == Spec.OperandExamples.end())
        continue;
      SmallVector<StringRef> Names;
      StringRef(Example->second).split(Names, ' ');
      if (Names.size() != Instructions->get(Opcode).getNumOperands())
        reportFatalUsageError("wrong number of operand names for " + StringRef(Example->first));
      for (auto [Index, Name] : enumerate(Names)) {
        auto Known = OperandNames.emplace(AMDGPU::getOperandIdxName(Opcode, Index), Name).first;
        if (Known->second != Name)
          reportFatalUsageError(StringRef(Example->first) + " calls " + Known->second + " " + Name);
      }
    }
  }

  string describeOperand(const MCInstrDesc &Desc, unsigned Index) {
    const MCOperandInfo &Operand = Desc.operands()[Index];
    unsigned Kind = Operand.OperandType;
    string Text = Kind <= MCOI::OPERAND_PCREL ? string(1, "uirmp"[Kind])
                  : Operand.isGenericType()   ? "t" + to_string(Operand.getGenericTypeIndex())
                  : Operand.isGenericImm()    ? "g"
                                              : "x" + to_string(Kind);
    if (int Class = Instructions->getOpRegClassID(Operand); Class >= 0 && !isGeneric())
      Text += string(":") + Registers->getRegClassName(Registers->getRegClass(Class));
    if (int Tied = Desc.getOperandConstraint(Index, MCOI::TIED_TO); Tied >= 0)
      Text += ":=" + to_string(Tied);
    if (Desc.getOperandConstraint(Index, MCOI::EARLY_CLOBBER) >= 0)
      Text += ":&";
    if (Operand.isOptionalDef())
      Text += ":?";
    if (!OperandNames.empty()) {
      auto Name = OperandNames.find(AMDGPU::getOperandIdxName(Desc.getOpcode(), Index));
      if (Name != OperandNames.end())
        Text += ":@" + Name->second;
    }
    return Text;
  }

  string registerNumbers(ArrayRef<MCPhysReg> Regs) { return ranges({Regs.begin(), Regs.end()}); }

  void describeOpcodes() {
    unsigned Shared = TargetOpcode::GENERIC_OP_END + 1;
    for (unsigned Opcode : seq(isGeneric() ? Shared : Instructions->getNumOpcodes())) {
      const MCInstrDesc &Desc = Instructions->get(Opcode);
      Words Line{Opcode < Shared ? "shared_op" : "op", Instructions->getName(Opcode).str(),
                 to_string(Desc.getNumDefs()), to_string(Desc.getSize()), utohexstr(Desc.Flags),
                 utohexstr(Desc.TSFlags), registerNumbers(Desc.implicit_defs()),
                 registerNumbers(Desc.implicit_uses())};
      for (unsigned Index : seq(Desc.getNumOperands()))
        Line.push_back(describeOperand(Desc, Index));
      Lines.push_back(Line);
    }
  }
};

/// Writes a word that differs between modes as `first|second`.
std::vector<Words> mergeModes(const TargetSpec &Spec) {
  std::vector<std::vector<Words>> ByMode;
  for (const Mode &Mode : Spec.Modes)
    ByMode.push_back(Describer(Spec, Mode).Lines);
  std::vector<Words> Merged = ByMode[0];
  for (auto [Row, Line] : enumerate(Merged))
    for (auto [Column, Word] : enumerate(Line)) {
      Words Choices;
      for (const auto &Lines : ByMode)
        Choices.push_back(Lines.at(Row).at(Column));
      if (!all_equal(Choices))
        Word = join(Choices, "|");
    }
  return Merged;
}

/// Opcodes that differ only in name share a line.
void print(std::vector<Words> Lines) {
  std::map<Words, size_t> FirstWithShape;
  for (auto [Row, Line] : enumerate(Lines)) {
    if (Line[0] != "op")
      continue;
    auto [First, IsNew] = FirstWithShape.try_emplace(Words(Line.begin() + 2, Line.end()), Row);
    if (!IsNew) {
      Lines[First->second][1] += "," + Line[1];
      Line.clear();
    }
  }
  for (const Words &Line : Lines)
    if (!Line.empty())
      outs() << join(Line, " ") << '\n';
}

} // namespace

int main(int Count, char **Arguments) {
  auto Spec = Targets.find(Count == 2 ? Arguments[1] : "");
  if (Spec == Targets.end()) {
    errs() << "usage: target-facts generic|aarch64|riscv|amdgpu\n";
    return 2;
  }
#define INITIALIZE(Name)                                                                           \
  LLVMInitialize##Name##TargetInfo(), LLVMInitialize##Name##Target(),                              \
      LLVMInitialize##Name##TargetMC()
  INITIALIZE(AArch64), INITIALIZE(RISCV), INITIALIZE(AMDGPU);

  outs() << "# Generated by utils/target-facts/generate.sh from LLVM " LLVM_VERSION_STRING
            ". Do not edit.\n"
            "# The facts are the LLVM contributors' (Apache-2.0 WITH LLVM-exception).\n";
  for (const Mode &Mode : Spec->second.Modes)
    outs() << "mode " << Mode.Name << '\n';
  print(mergeModes(Spec->second));
}
