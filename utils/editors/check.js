// Loads the TextMate grammar in VS Code's engine and the Vim files in Vim, and checks that both give
// each token of a sample its expected kind. Run it with check.sh.

const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");

// For each kind of token, the start of its TextMate scope and its Vim group.
const KINDS = {
  comment: ["comment.line.double-slash", "rllcComment"],
  doc: ["comment.line.documentation", "rllcDocComment"],
  keyword: ["keyword.", "rllcKeyword"],
  name: ["entity.name.", "rllcName"],
  register: ["variable.", "rllcRegister"],
  opcode: ["support.constant.", "rllcOpcode"],
  type: ["support.type.", "rllcType"],
  flag: ["storage.modifier.", "rllcFlag"],
  constant: ["constant.language.", "rllcConstant"],
  number: ["constant.numeric.", "rllcNumber"],
  string: ["string.", "rllcString"],
};

// `«kind text»` marks a token. All other text must stay plain.
const SAMPLE = `
«comment // rule %x, "zbb"»
«doc /// x * 2  =>  x + x»
«keyword tier» «name fused» = «number 3»
«keyword rule» «name narrow_{NAME}» «keyword for» «opcode OP» «keyword in» [«opcode G_ADD»] «keyword priority» -«number 1» {
  «keyword match» «register %dst»:«type v4s16» = «flag nuw» «opcode G_{S}DIV» «register %{FIRST}», sconst(n «keyword in» «number 0»..«number 32»)
  «keyword when»  «string "64bit"» && type(«register %dst») == «type p0», n % «number 8» == «number 0xff», sub_32 «comment // why»
  «keyword apply» «keyword raw» «register %t»:«type nxv2s64» = «opcode G_FCMP» «constant f_olt», fconst(-«number 0.0»), fconst(«number 1e3») «keyword with» flags(«constant root»)
}
«keyword select» «name multiply_add» «keyword priority» fused {
  «keyword emit»  «register %dst» = «opcode MADD{R}rrr» «constant $wzr», «constant @llvm.aarch64.neon.{NAME}», matches, «register %for», «constant ult»
«keyword pub» «keyword pattern» «name modulo»[span](«register %residue») {
  «keyword case»  fconst(«number 0.5») @ one_use
  «keyword yield» «register %residue» = «keyword if» a «keyword then» «opcode SUBW» «keyword else» «opcode SUB»
«keyword extern» «name combine::loads» {
  «keyword type» «name PreferredUse»
  «keyword pub» «keyword fn» «name width»(type) -> int? «keyword evaluated»
«keyword instruction» «name G_{S}MULL» {
  «keyword operands» dst, a:«type s32»
`.trim().split("\n");

const MARK = /«(\w+) ([^»]*)»/g;
const lines = SAMPLE.map((line) => line.replace(MARK, "$2"));

/** The kind of each character of a marked line. */
function expectedKinds(line) {
  const pieces = line.matchAll(new RegExp(`${MARK.source}|.`, "g"));
  return [...pieces].flatMap(([, kind = "plain", text = " "]) => Array(text.length).fill(kind));
}

function kindOf(matches) {
  return Object.keys(KINDS).find((kind) => matches(KINDS[kind])) ?? "plain";
}

/** Finds the grammar as VS Code does, from the file's extension and package.json. */
async function textmateKinds(file) {
  const { languages, grammars } = require("./vscode/package.json").contributes;
  const language = languages.find(({ extensions }) => extensions.includes(path.extname(file)));
  const entry = grammars.find((grammar) => grammar.language === language.id);
  const source = path.join(__dirname, "vscode", entry.path);
  await oniguruma.loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
  const grammar = await new textmate.Registry({
    onigLib: Promise.resolve(oniguruma),
    loadGrammar: async () => textmate.parseRawGrammar(fs.readFileSync(source, "utf8"), source),
  }).loadGrammar(entry.scopeName);
  return lines.map((line) =>
    grammar.tokenizeLine(line, null).tokens.flatMap(({ startIndex, endIndex, scopes }) => {
      const kind = kindOf(([scope]) => scopes.at(-1).startsWith(scope));
      return Array(endIndex - startIndex).fill(kind);
    }),
  );
}

/** Opens the file in Vim, which has to detect its type. */
function vimKinds(file) {
  const result = `${file}.json`;
  const group = "synIDattr(synID(row, column, 0), 'name')";
  const row = `map(range(1, len(getline(row))), {_, column -> ${group}})`;
  execFileSync("vim", [
    ...["-u", "NONE", "-i", "NONE", "-N", "-n", "-es"],
    ...["--cmd", `let &runtimepath = '${path.join(__dirname, "vim")},' . $VIMRUNTIME | syntax on`],
    ...["-c", `call writefile([json_encode(map(range(1, line('$')), {_, row -> ${row}}))], '${result}')`],
    ...["-c", "quit", file],
  ]);
  const groups = JSON.parse(fs.readFileSync(result, "utf8"));
  return groups.map((line) => line.map((found) => kindOf(([, group]) => group === found)));
}

function countMistakes(editor, kinds) {
  return SAMPLE.filter((marked, row) => {
    const expected = expectedKinds(marked);
    const column = expected.findIndex((kind, column) => kind !== kinds[row][column]);
    if (column >= 0) {
      console.error(`${editor}: expected ${expected[column]}, found ${kinds[row][column]}`);
      console.error(`${lines[row]}\n${" ".repeat(column)}^`);
    }
    return column >= 0;
  }).length;
}

async function main() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "rllc-editors-"));
  let mistakes = 0;
  for (const name of ["sample.rules", "sample.sem"]) {
    const file = path.join(folder, name);
    fs.writeFileSync(file, lines.join("\n") + "\n");
    mistakes += countMistakes(`TextMate, ${name}`, await textmateKinds(file));
    mistakes += countMistakes(`Vim, ${name}`, vimKinds(file));
  }
  fs.rmSync(folder, { recursive: true });
  console.log(`editors: ${mistakes} of ${4 * lines.length} lines are highlighted wrongly`);
  process.exitCode = mistakes === 0 ? 0 : 1;
}

main();
