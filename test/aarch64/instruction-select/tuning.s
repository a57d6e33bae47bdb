--- |
  ; ModuleID = '/work/breadth/test/aarch64/instruction-select/tuning.mir'
  source_filename = "/work/breadth/test/aarch64/instruction-select/tuning.mir"
  target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
  target triple = "aarch64"
  
  define void @signed_byte_to_float() #0 {
  entry:
    unreachable
  }
  
  define void @word_to_double() #0 {
  entry:
    unreachable
  }
  
  define void @zero_lane() #0 {
  entry:
    unreachable
  }
  
  define void @negative_zero_lane() #0 {
  entry:
    unreachable
  }
  
  define void @no_ldapur_before_v8_8() #0 {
  entry:
    unreachable
  }
  
  attributes #0 = { "target-features"="+alternate-sextload-cvt-f32-pattern,+use-wzr-to-vec-move,+v8.4a" }
...
---
name:            signed_byte_to_float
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
  - { id: 0, class: gpr64sp, preferred-register: '', flags: [  ] }
  - { id: 1, class: gpr, preferred-register: '', flags: [  ] }
  - { id: 2, class: fpr32, preferred-register: '', flags: [  ] }
  - { id: 3, class: fpr8, preferred-register: '', flags: [  ] }
  - { id: 4, class: fpr64, preferred-register: '', flags: [  ] }
  - { id: 5, class: fpr64, preferred-register: '', flags: [  ] }
  - { id: 6, class: fpr128, preferred-register: '', flags: [  ] }
  - { id: 7, class: fpr64, preferred-register: '', flags: [  ] }
  - { id: 8, class: fpr128, preferred-register: '', flags: [  ] }
  - { id: 9, class: fpr32, preferred-register: '', flags: [  ] }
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
  maxCallFrameSize: 0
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
machineFunctionInfo: {}
body:             |
  bb.0:
    liveins: $x0
  
    %0:gpr64sp = COPY $x0
    %3:fpr8 = LDRBui %0, 0 :: (load (s8))
    %4:fpr64 = IMPLICIT_DEF
    %5:fpr64 = INSERT_SUBREG %4, %3, %subreg.bsub
    %6:fpr128 = SSHLLv8i8_shift %5, 0
    %7:fpr64 = COPY %6.dsub
    %8:fpr128 = SSHLLv4i16_shift %7, 0
    %9:fpr32 = COPY %8.ssub
    %2:fpr32 = nofpexcept SCVTFv1i32 %9, implicit $fpcr
    $s0 = COPY %2
    RET_ReallyLR implicit $s0
...
---
name:            word_to_double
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
  - { id: 0, class: gpr64sp, preferred-register: '', flags: [  ] }
  - { id: 1, class: gpr64, preferred-register: '', flags: [  ] }
  - { id: 2, class: gpr, preferred-register: '', flags: [  ] }
  - { id: 3, class: gpr, preferred-register: '', flags: [  ] }
  - { id: 4, class: fpr64, preferred-register: '', flags: [  ] }
  - { id: 5, class: fpr32, preferred-register: '', flags: [  ] }
  - { id: 6, class: fpr64, preferred-register: '', flags: [  ] }
  - { id: 7, class: fpr64, preferred-register: '', flags: [  ] }
  - { id: 8, class: fpr128, preferred-register: '', flags: [  ] }
  - { id: 9, class: fpr64, preferred-register: '', flags: [  ] }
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
  maxCallFrameSize: 0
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
machineFunctionInfo: {}
body:             |
  bb.0:
    liveins: $x0, $x1
  
    %0:gpr64sp = COPY $x0
    %1:gpr64 = COPY $x1
    %5:fpr32 = LDRSroX %0, %1, 0, 0 :: (load (s32))
    %6:fpr64 = IMPLICIT_DEF
    %7:fpr64 = INSERT_SUBREG %6, %5, %subreg.ssub
    %8:fpr128 = SSHLLv2i32_shift %7, 0
    %9:fpr64 = COPY %8.dsub
    %4:fpr64 = nofpexcept SCVTFv1i64 %9, implicit $fpcr
    $d0 = COPY %4
    RET_ReallyLR implicit $d0
...
---
name:            zero_lane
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
  - { id: 1, class: gpr, preferred-register: '', flags: [  ] }
  - { id: 2, class: fpr, preferred-register: '', flags: [  ] }
  - { id: 3, class: fpr64, preferred-register: '', flags: [  ] }
  - { id: 4, class: fpr128, preferred-register: '', flags: [  ] }
  - { id: 5, class: fpr128, preferred-register: '', flags: [  ] }
  - { id: 6, class: fpr128, preferred-register: '', flags: [  ] }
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
  maxCallFrameSize: 0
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
machineFunctionInfo: {}
body:             |
  bb.0:
    liveins: $d0
  
    %0:fpr64 = COPY $d0
    %4:fpr128 = IMPLICIT_DEF
    %5:fpr128 = INSERT_SUBREG %4, %0, %subreg.dsub
    %6:fpr128 = INSvi32gpr %5, 1, $wzr
    %3:fpr64 = COPY %6.dsub
    $d0 = COPY %3
    RET_ReallyLR implicit $d0
...
---
name:            negative_zero_lane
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
  - { id: 0, class: fpr128, preferred-register: '', flags: [  ] }
  - { id: 1, class: fpr128, preferred-register: '', flags: [  ] }
  - { id: 2, class: gpr, preferred-register: '', flags: [  ] }
  - { id: 3, class: fpr32, preferred-register: '', flags: [  ] }
  - { id: 4, class: fpr128, preferred-register: '', flags: [  ] }
  - { id: 5, class: fpr128, preferred-register: '', flags: [  ] }
  - { id: 6, class: fpr128, preferred-register: '', flags: [  ] }
  - { id: 7, class: fpr64, preferred-register: '', flags: [  ] }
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
  maxCallFrameSize: 0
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
machineFunctionInfo: {}
body:             |
  bb.0:
    liveins: $q0
  
    %0:fpr128 = COPY $q0
    %7:fpr64 = MOVIv2i32 128, 24
    %3:fpr32 = COPY %7.ssub
    %5:fpr128 = IMPLICIT_DEF
    %6:fpr128 = INSERT_SUBREG %5, %3, %subreg.ssub
    %4:fpr128 = INSvi32lane %0, 1, %6, 0
    $q0 = COPY %4
    RET_ReallyLR implicit $q0
...
---
name:            no_ldapur_before_v8_8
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
  - { id: 0, class: gpr64, preferred-register: '', flags: [  ] }
  - { id: 1, class: gpr, preferred-register: '', flags: [  ] }
  - { id: 2, class: gpr64sp, preferred-register: '', flags: [  ] }
  - { id: 3, class: gpr32, preferred-register: '', flags: [  ] }
  - { id: 4, class: gpr64common, preferred-register: '', flags: [  ] }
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
  maxCallFrameSize: 0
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
machineFunctionInfo: {}
body:             |
  bb.0:
    liveins: $x0
  
    %0:gpr64 = COPY $x0
    %4:gpr64common = COPY %0
    %2:gpr64sp = ADDXri %4, 16, 0
    %3:gpr32 = LDAPRW %2 :: (load acquire (s32), align 16)
    $w0 = COPY %3
    RET_ReallyLR implicit $w0
...
