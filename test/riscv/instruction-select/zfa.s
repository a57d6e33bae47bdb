--- |
  ; ModuleID = '/work/breadth/test/riscv/instruction-select/zfa.mir'
  source_filename = "/work/breadth/test/riscv/instruction-select/zfa.mir"
  target datalayout = "e-m:e-p:32:32-i64:64-n32-S128"
  target triple = "riscv32"
  
  define void @roundings() #0 {
  entry:
    unreachable
  }
  
  define void @min_max() #0 {
  entry:
    unreachable
  }
  
  define void @double_to_pair() #0 {
  entry:
    unreachable
  }
  
  define void @pair_to_double() #0 {
  entry:
    unreachable
  }
  
  attributes #0 = { "target-features"="+d,+zfh,+zfa" }
...
---
name:            roundings
alignment:       1
exposesReturnsTwice: false
legalized:       true
regBankSelected: true
selected:        true
failedISel:      false
tracksRegLiveness: false
hasWinCFI:       false
noPhis:          true
isSSA:           true
noVRegs:         false
hasFakeUses:     false
callsEHReturn:   false
callsUnwindInit: false
hasEHContTarget: false
hasEHScopes:     false
hasEHFunclets:   false
isOutlined:      false
debugInstrRef:   false
failsVerification: false
tracksDebugUserValues: false
registers:
  - { id: 0, class: fpr32, preferred-register: '', flags: [  ] }
  - { id: 1, class: fpr32, preferred-register: '', flags: [  ] }
  - { id: 2, class: fpr32, preferred-register: '', flags: [  ] }
  - { id: 3, class: fpr32, preferred-register: '', flags: [  ] }
  - { id: 4, class: fpr32, preferred-register: '', flags: [  ] }
  - { id: 5, class: fpr32, preferred-register: '', flags: [  ] }
  - { id: 6, class: fpr32, preferred-register: '', flags: [  ] }
liveins:         []
frameInfo:
  isFrameAddressTaken: false
  isReturnAddressTaken: false
  hasStackMap:     false
  hasPatchPoint:   false
  stackSize:       0
  offsetAdjustment: 0
  maxAlignment:    1
  adjustsStack:    false
  hasCalls:        false
  stackProtector:  ''
  functionContext: ''
  maxCallFrameSize: 4294967295
  cvBytesOfCalleeSavedRegisters: 0
  hasOpaqueSPAdjustment: false
  hasVAStart:      false
  hasMustTailInVarArgFunc: false
  hasTailCall:     false
  isCalleeSavedInfoValid: false
  localFrameSize:  0
fixedStack:      []
stack:           []
entry_values:    []
callSites:       []
debugValueSubstitutions: []
constants:       []
machineFunctionInfo:
  varArgsFrameIndex: 0
  varArgsSaveSize: 0
body:             |
  bb.0:
    liveins: $f10_f
  
    %0:fpr32 = COPY $f10_f
    %1:fpr32 = nofpexcept FROUND_S %0, 7
    %2:fpr32 = nofpexcept FROUNDNX_S %1, 7
    %3:fpr32 = nofpexcept FROUND_S %2, 0
    %4:fpr32 = nofpexcept FROUND_S %3, 4
    %5:fpr32 = nofpexcept FROUND_S %4, 3
    %6:fpr32 = nofpexcept FROUND_S %5, 2
    $f10_f = COPY %6
    PseudoRET implicit $f10_f
...
---
name:            min_max
alignment:       1
exposesReturnsTwice: false
legalized:       true
regBankSelected: true
selected:        true
failedISel:      false
tracksRegLiveness: false
hasWinCFI:       false
noPhis:          true
isSSA:           true
noVRegs:         false
hasFakeUses:     false
callsEHReturn:   false
callsUnwindInit: false
hasEHContTarget: false
hasEHScopes:     false
hasEHFunclets:   false
isOutlined:      false
debugInstrRef:   false
failsVerification: false
tracksDebugUserValues: false
registers:
  - { id: 0, class: fpr16, preferred-register: '', flags: [  ] }
  - { id: 1, class: fpr16, preferred-register: '', flags: [  ] }
  - { id: 2, class: fpr16, preferred-register: '', flags: [  ] }
  - { id: 3, class: fpr16, preferred-register: '', flags: [  ] }
liveins:         []
frameInfo:
  isFrameAddressTaken: false
  isReturnAddressTaken: false
  hasStackMap:     false
  hasPatchPoint:   false
  stackSize:       0
  offsetAdjustment: 0
  maxAlignment:    1
  adjustsStack:    false
  hasCalls:        false
  stackProtector:  ''
  functionContext: ''
  maxCallFrameSize: 4294967295
  cvBytesOfCalleeSavedRegisters: 0
  hasOpaqueSPAdjustment: false
  hasVAStart:      false
  hasMustTailInVarArgFunc: false
  hasTailCall:     false
  isCalleeSavedInfoValid: false
  localFrameSize:  0
fixedStack:      []
stack:           []
entry_values:    []
callSites:       []
debugValueSubstitutions: []
constants:       []
machineFunctionInfo:
  varArgsFrameIndex: 0
  varArgsSaveSize: 0
body:             |
  bb.0:
    liveins: $f10_h, $f11_h
  
    %0:fpr16 = COPY $f10_h
    %1:fpr16 = COPY $f11_h
    %2:fpr16 = nofpexcept FMAXM_H %0, %1
    %3:fpr16 = nofpexcept FMINM_H %2, %1
    $f10_h = COPY %3
    PseudoRET implicit $f10_h
...
---
name:            double_to_pair
alignment:       1
exposesReturnsTwice: false
legalized:       true
regBankSelected: true
selected:        true
failedISel:      false
tracksRegLiveness: false
hasWinCFI:       false
noPhis:          true
isSSA:           true
noVRegs:         false
hasFakeUses:     false
callsEHReturn:   false
callsUnwindInit: false
hasEHContTarget: false
hasEHScopes:     false
hasEHFunclets:   false
isOutlined:      false
debugInstrRef:   false
failsVerification: false
tracksDebugUserValues: false
registers:
  - { id: 0, class: fpr64, preferred-register: '', flags: [  ] }
  - { id: 1, class: fpr64, preferred-register: '', flags: [  ] }
  - { id: 2, class: gpr, preferred-register: '', flags: [  ] }
  - { id: 3, class: gpr, preferred-register: '', flags: [  ] }
liveins:         []
frameInfo:
  isFrameAddressTaken: false
  isReturnAddressTaken: false
  hasStackMap:     false
  hasPatchPoint:   false
  stackSize:       0
  offsetAdjustment: 0
  maxAlignment:    1
  adjustsStack:    false
  hasCalls:        false
  stackProtector:  ''
  functionContext: ''
  maxCallFrameSize: 4294967295
  cvBytesOfCalleeSavedRegisters: 0
  hasOpaqueSPAdjustment: false
  hasVAStart:      false
  hasMustTailInVarArgFunc: false
  hasTailCall:     false
  isCalleeSavedInfoValid: false
  localFrameSize:  0
fixedStack:      []
stack:           []
entry_values:    []
callSites:       []
debugValueSubstitutions: []
constants:       []
machineFunctionInfo:
  varArgsFrameIndex: 0
  varArgsSaveSize: 0
body:             |
  bb.0:
    liveins: $f10_d
  
    %0:fpr64 = COPY $f10_d
    %1:fpr64 = FSGNJN_D %0, %0
    %2:gpr = FMV_X_W_FPR64 %1
    %3:gpr = FMVH_X_D %1
    $x10 = COPY %2
    $x11 = COPY %3
    PseudoRET implicit $x10, implicit $x11
...
---
name:            pair_to_double
alignment:       1
exposesReturnsTwice: false
legalized:       true
regBankSelected: true
selected:        true
failedISel:      false
tracksRegLiveness: false
hasWinCFI:       false
noPhis:          true
isSSA:           true
noVRegs:         false
hasFakeUses:     false
callsEHReturn:   false
callsUnwindInit: false
hasEHContTarget: false
hasEHScopes:     false
hasEHFunclets:   false
isOutlined:      false
debugInstrRef:   false
failsVerification: false
tracksDebugUserValues: false
registers:
  - { id: 0, class: gpr, preferred-register: '', flags: [  ] }
  - { id: 1, class: gpr, preferred-register: '', flags: [  ] }
  - { id: 2, class: fpr64, preferred-register: '', flags: [  ] }
  - { id: 3, class: fpr64, preferred-register: '', flags: [  ] }
liveins:         []
frameInfo:
  isFrameAddressTaken: false
  isReturnAddressTaken: false
  hasStackMap:     false
  hasPatchPoint:   false
  stackSize:       0
  offsetAdjustment: 0
  maxAlignment:    1
  adjustsStack:    false
  hasCalls:        false
  stackProtector:  ''
  functionContext: ''
  maxCallFrameSize: 4294967295
  cvBytesOfCalleeSavedRegisters: 0
  hasOpaqueSPAdjustment: false
  hasVAStart:      false
  hasMustTailInVarArgFunc: false
  hasTailCall:     false
  isCalleeSavedInfoValid: false
  localFrameSize:  0
fixedStack:      []
stack:           []
entry_values:    []
callSites:       []
debugValueSubstitutions: []
constants:       []
machineFunctionInfo:
  varArgsFrameIndex: 0
  varArgsSaveSize: 0
body:             |
  bb.0:
    liveins: $x10, $x11
  
    %0:gpr = COPY $x10
    %1:gpr = COPY $x11
    %2:fpr64 = FMVP_D_X %0, %1
    %3:fpr64 = FSGNJN_D %2, %2
    $f10_d = COPY %3
    PseudoRET implicit $f10_d
...
