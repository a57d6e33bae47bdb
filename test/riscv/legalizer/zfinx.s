--- |
  ; ModuleID = '/work/breadth/test/riscv/legalizer/zfinx.mir'
  source_filename = "/work/breadth/test/riscv/legalizer/zfinx.mir"
  target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
  target triple = "riscv64"
  
  define void @single() #0 {
  entry:
    unreachable
  }
  
  attributes #0 = { "target-features"="+zfinx" }
...
---
name:            single
alignment:       1
exposesReturnsTwice: false
legalized:       true
regBankSelected: false
selected:        false
failedISel:      false
tracksRegLiveness: false
hasWinCFI:       false
noPhis:          false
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
  - { id: 0, class: _, preferred-register: '', flags: [  ] }
  - { id: 1, class: _, preferred-register: '', flags: [  ] }
  - { id: 2, class: _, preferred-register: '', flags: [  ] }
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
    liveins: $x10_w, $x11_w
  
    %0:_(s32) = COPY $x10_w
    %1:_(s32) = COPY $x11_w
    ADJCALLSTACKDOWN 0, 0, implicit-def $x2, implicit $x2
    $x10_w = COPY %0(s32)
    $x11_w = COPY %1(s32)
    PseudoCALL target-flags(riscv-call) &fmodf, csr_ilp32_lp64, implicit-def $x1, implicit $x10_w, implicit $x11_w, implicit-def $x10_w
    ADJCALLSTACKUP 0, 0, implicit-def $x2, implicit $x2
    %2:_(s32) = COPY $x10_w
    $x10_w = COPY %2(s32)
    PseudoRET implicit $x10_w
...
