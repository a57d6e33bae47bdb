--- |
  ; ModuleID = '/work/breadth/test/aarch64/instruction-select/neon-fp8.mir'
  source_filename = "/work/breadth/test/aarch64/instruction-select/neon-fp8.mir"
  target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
  target triple = "aarch64"
  
  define void @fmmla_v4i32_v16i8_r() #0 {
  entry:
    unreachable
  }
  
  define void @fp8_cvtl2_v8i16_v16i8_r() #0 {
  entry:
    unreachable
  }
  
  define void @fp8_fcvtn_v8i8_v4i32_r() #0 {
  entry:
    unreachable
  }
  
  define void @fp8_fcvtn2_v16i8_v4i32_r() #0 {
  entry:
    unreachable
  }
  
  define void @fp8_fdot2_v4i16_v8i8_r() #0 {
  entry:
    unreachable
  }
  
  define void @fp8_fdot4_lane_v4i32_v16i8_r() #0 {
  entry:
    unreachable
  }
  
  define void @fp8_fmlallbt_lane_v4i32_r() #0 {
  entry:
    unreachable
  }
  
  define void @fp8_fmlalt_v8i16_r() #0 {
  entry:
    unreachable
  }
  
  define void @fp8_fscale_v2i64_r() #0 {
  entry:
    unreachable
  }
  
  define void @vluti2_lane_v8i16_v4i16_r() #0 {
  entry:
    unreachable
  }
  
  define void @vluti4q_laneq_v16i8_r() #0 {
  entry:
    unreachable
  }
  
  define void @set_fpmr_r() #0 {
  entry:
    unreachable
  }
  
  attributes #0 = { "target-features"="+fp8fma,+fp8dot2,+fp8dot4,+f8f32mm,+lut" }
...
---
name:            fmmla_v4i32_v16i8_r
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
  - { id: 2, class: fpr128, preferred-register: '', flags: [  ] }
  - { id: 3, class: fpr128, preferred-register: '', flags: [  ] }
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
    liveins: $q0, $q1, $q2
  
    %0:fpr128 = COPY $q0
    %1:fpr128 = COPY $q1
    %2:fpr128 = COPY $q2
    %3:fpr128 = FMMLAv4f32 %0, %1, %2, implicit $fpmr, implicit $fpcr
    $q0 = COPY %3
    RET_ReallyLR implicit $q0
...
---
name:            fp8_cvtl2_v8i16_v16i8_r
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
    %1:fpr128 = F2CVTL2 %0, implicit $fpmr, implicit $fpcr
    $q0 = COPY %1
    RET_ReallyLR implicit $q0
...
---
name:            fp8_fcvtn_v8i8_v4i32_r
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
  - { id: 2, class: fpr64, preferred-register: '', flags: [  ] }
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
    liveins: $q0, $q1
  
    %0:fpr128 = COPY $q0
    %1:fpr128 = COPY $q1
    %2:fpr64 = FCVTN_F32v8f8 %0, %1, implicit $fpmr, implicit $fpcr
    $d0 = COPY %2
    RET_ReallyLR implicit $d0
...
---
name:            fp8_fcvtn2_v16i8_v4i32_r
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
  - { id: 2, class: fpr128, preferred-register: '', flags: [  ] }
  - { id: 3, class: fpr128, preferred-register: '', flags: [  ] }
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
    liveins: $q0, $q1, $q2
  
    %0:fpr128 = COPY $q0
    %1:fpr128 = COPY $q1
    %2:fpr128 = COPY $q2
    %3:fpr128 = FCVTN_F322v16f8 %0, %1, %2, implicit $fpmr, implicit $fpcr
    $q0 = COPY %3
    RET_ReallyLR implicit $q0
...
---
name:            fp8_fdot2_v4i16_v8i8_r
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
    liveins: $d0, $d1, $d2
  
    %0:fpr64 = COPY $d0
    %1:fpr64 = COPY $d1
    %2:fpr64 = COPY $d2
    %3:fpr64 = FDOTv4f16 %0, %1, %2, implicit $fpmr, implicit $fpcr
    $d0 = COPY %3
    RET_ReallyLR implicit $d0
...
---
name:            fp8_fdot4_lane_v4i32_v16i8_r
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
  - { id: 2, class: fpr128, preferred-register: '', flags: [  ] }
  - { id: 3, class: fpr128, preferred-register: '', flags: [  ] }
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
    liveins: $q0, $q1, $q2, $w0
  
    %0:fpr128 = COPY $q0
    %1:fpr128 = COPY $q1
    %2:fpr128 = COPY $q2
    %3:fpr128 = FDOTlanev4f32 %0, %1, %2, 1, implicit $fpmr, implicit $fpcr
    $q0 = COPY %3
    RET_ReallyLR implicit $q0
...
---
name:            fp8_fmlallbt_lane_v4i32_r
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
  - { id: 2, class: fpr128_0to7, preferred-register: '', flags: [  ] }
  - { id: 3, class: fpr128, preferred-register: '', flags: [  ] }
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
    liveins: $q0, $q1, $q2, $w0
  
    %0:fpr128 = COPY $q0
    %1:fpr128 = COPY $q1
    %2:fpr128_0to7 = COPY $q2
    %3:fpr128 = FMLALLBTlanev4f32 %0, %1, %2, 1, implicit $fpmr, implicit $fpcr
    $q0 = COPY %3
    RET_ReallyLR implicit $q0
...
---
name:            fp8_fmlalt_v8i16_r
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
  - { id: 2, class: fpr128, preferred-register: '', flags: [  ] }
  - { id: 3, class: fpr128, preferred-register: '', flags: [  ] }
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
    liveins: $q0, $q1, $q2
  
    %0:fpr128 = COPY $q0
    %1:fpr128 = COPY $q1
    %2:fpr128 = COPY $q2
    %3:fpr128 = FMLALTv16i8_v8f16 %0, %1, %2, implicit $fpmr, implicit $fpcr
    $q0 = COPY %3
    RET_ReallyLR implicit $q0
...
---
name:            fp8_fscale_v2i64_r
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
  - { id: 2, class: fpr128, preferred-register: '', flags: [  ] }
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
    liveins: $q0, $q1
  
    %0:fpr128 = COPY $q0
    %1:fpr128 = COPY $q1
    %2:fpr128 = nofpexcept FSCALEv2f64 %0, %1, implicit $fpcr
    $q0 = COPY %2
    RET_ReallyLR implicit $q0
...
---
name:            vluti2_lane_v8i16_v4i16_r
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
  - { id: 2, class: fpr128, preferred-register: '', flags: [  ] }
  - { id: 3, class: fpr128, preferred-register: '', flags: [  ] }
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
    liveins: $d0, $d1, $w0
  
    %0:fpr64 = COPY $d0
    %1:fpr64 = COPY $d1
    %3:fpr128 = IMPLICIT_DEF
    %4:fpr128 = INSERT_SUBREG %3, %1, %subreg.dsub
    %5:fpr128 = IMPLICIT_DEF
    %6:fpr128 = INSERT_SUBREG %5, %0, %subreg.dsub
    %2:fpr128 = LUT2_H %6, %4, 1
    $q0 = COPY %2
    RET_ReallyLR implicit $q0
...
---
name:            vluti4q_laneq_v16i8_r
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
  - { id: 2, class: fpr128, preferred-register: '', flags: [  ] }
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
    liveins: $q0, $q1, $w0
  
    %0:fpr128 = COPY $q0
    %1:fpr128 = COPY $q1
    %2:fpr128 = LUT4_B %0, %1, 1
    $q0 = COPY %2
    RET_ReallyLR implicit $q0
...
---
name:            set_fpmr_r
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
    MSR_FPMR %0, implicit-def dead $fpmr
    RET_ReallyLR
...
