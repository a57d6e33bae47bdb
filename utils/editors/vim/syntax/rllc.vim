" Syntax of rllc's .rules and .sem files. Keep it in step with ../../vscode/rllc.tmLanguage.json.

if exists('b:current_syntax')
  finish
endif

" Of two matches at one place the later wins. A name may have a loop variable pasted in: MADD{R}rrr.
syntax match rllcWord "\v\w(\w|\{\w+\})*"
syntax match rllcOpcode "\v\C(<[A-Z]|\{[A-Z]\w*\})(\w|\{\w+\})*"
syntax match rllcNumber "\v<(0x\x[0-9a-fA-F_]*|\d[0-9_]*(\.\d+)?([eE][-+]?\d+)?)>"
syntax match rllcType "\v\C<((nx)?v\d+)?[sp]\d+>"
syntax match rllcConstant "\v\C<([su][lg][te]|f_[ou](eq|ne|[lg][te]))>"
syntax match rllcConstant "\v\$(\w|\{\w+\})+"
syntax match rllcConstant "\v\@(\w|\.|\{\w+\})+"
syntax match rllcRegister "\v\%(\w|\{\w+\})+"
syntax match rllcString '"[^"]*"'
syntax match rllcComment "//.*" contains=@Spell
syntax match rllcDocComment "///.*" contains=@Spell

" These are keywords only in a declaration: `type` and `select` are names elsewhere.
syntax match rllcKeyword nextgroup=rllcName skipwhite
  \ "\v\C(^\s*(pub\s+)?)@16<=<(rule|lower|select|pattern|define|list|group|pass|tier|extern|instruction|fn|pure|action|type)\ze\s+(\w|\{)"
syntax match rllcName "\v(\w|::|\{\w+\})+" contained

syntax keyword rllcKeyword match case when let yield apply emit for in if then else
syntax keyword rllcKeyword raw update dead before replace erase with priority always as pub
syntax keyword rllcKeyword means ensures advisory evaluated subtarget operands requires
syntax keyword rllcKeyword needs orders loads stores branches
syntax keyword rllcFlag nuw nsw nusw exact disjoint nneg samesign inbounds
syntax keyword rllcFlag nnan ninf nsz arcp contract afn reassoc nofpexcept
syntax keyword rllcConstant true false root no_flags eq ne f_ord f_uno f_true f_false

highlight default link rllcOpcode Special
highlight default link rllcNumber Number
highlight default link rllcType Type
highlight default link rllcConstant Constant
highlight default link rllcRegister Identifier
highlight default link rllcString String
highlight default link rllcComment Comment
highlight default link rllcDocComment SpecialComment
highlight default link rllcKeyword Keyword
highlight default link rllcName Function
highlight default link rllcFlag StorageClass

let b:current_syntax = 'rllc'
