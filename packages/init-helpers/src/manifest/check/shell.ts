/** A simple command of a shell script. Nothing in it is expanded. */
export interface ShellCommand {
  words: string[];
  /** Counted from 0. */
  lineOffset: number;
  /** Followed by `&`. */
  background: boolean;
  /** Set in a loop's condition: the result that ends the loop. */
  loopsUntil: "success" | "failure" | undefined;
}

const MAX_NESTING = 20;
const BLOCK_OPENERS = new Set(["if", "for", "while", "until", "{"]);
const BLOCK_CLOSERS = new Set(["fi", "done", "}"]);
const KEYWORDS = new Set([...BLOCK_CLOSERS, "if", "then", "elif", "else", "while", "until", "do", "!", "{"]);
const HERE_DOCUMENT = /<<-?[ \t]*\\?["']?([A-Za-z_][\w-]*)["']?/y;
const PORT_VARIABLE = /\$\(AGONES_SDK_\w+\)/y;

/**
 * The commands of a POSIX script, those inside `$(…)` included, without comments and here-documents.
 * It never fails: a script with a syntax error gives the commands that can be made out.
 */
export function shellCommands(script: string): ShellCommand[] {
  const commands: ShellCommand[] = [];
  let position = 0;
  let line = 0;
  let loopsUntil: ShellCommand["loopsUntil"];
  let hereDocumentEnds: string[] = [];

  function next(): string {
    const character = script[position++] ?? "";
    if (character === "\n") line++;
    return character;
  }

  function match(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = position;
    const found = pattern.exec(script);
    if (found) position = pattern.lastIndex;
    return found;
  }

  function readUpTo(end: string): string {
    const start = position;
    while (position < script.length && script[position] !== end) next();
    return script.slice(start, position);
  }

  function skipHereDocuments(): void {
    for (const end of hereDocumentEnds) {
      while (position < script.length && readUpTo("\n").trim() !== end) next();
    }
    hereDocumentEnds = [];
  }

  /** One character, escape or substitution of a word. */
  function readPiece(depth: number): string {
    // Kubernetes fills this in before the shell sees it.
    const variable = match(PORT_VARIABLE);
    if (variable) return variable[0];
    const character = next();
    if (character === "\\") return next().replace("\n", "");
    const opens = character === "`" || (character === "$" && script[position] === "(");
    if (!opens || depth > MAX_NESTING) return character;
    if (character === "$") next();
    readList(character === "`" ? "`" : ")", depth + 1);
    return "$()";
  }

  function readWord(closer: string, depth: number): string {
    let word = "";
    let quoted = false;
    while (position < script.length) {
      const character = script[position] as string;
      const redirects =
        character === "&" && (script[position + 1] === ">" || /[<>]/.test(script[position - 1] ?? ""));
      if (!quoted && (character === closer || (/[\s;&|()]/.test(character) && !redirects))) break;
      const hereDocument = !quoted && script[position - 1] !== "<" && match(HERE_DOCUMENT);
      if (hereDocument) hereDocumentEnds.push(hereDocument[1] as string);
      else if (character === '"') {
        next();
        quoted = !quoted;
      } else if (character === "'" && !quoted) {
        next();
        word += readUpTo("'");
        next();
      } else word += readPiece(depth);
    }
    return word;
  }

  function noteKeyword(keyword: string): void {
    if (keyword === "until") loopsUntil = "success";
    else if (keyword === "while") loopsUntil = "failure";
    else if (keyword === "do") loopsUntil = undefined;
    else if (keyword === "!" && loopsUntil) loopsUntil = loopsUntil === "success" ? "failure" : "success";
  }

  function readList(closer: string, depth: number): void {
    let current: ShellCommand | undefined;
    let listStart = commands.length;
    const blockStarts: number[] = [];
    while (position < script.length) {
      const [start, lineOffset] = [position, line];
      if (script[position] === "#") readUpTo("\n");
      const word = readWord(closer, depth);
      if (position > start) {
        if (!current && BLOCK_OPENERS.has(word)) blockStarts.push(listStart);
        if (!current && BLOCK_CLOSERS.has(word)) listStart = blockStarts.pop() ?? listStart;
        if (!current && KEYWORDS.has(word)) noteKeyword(word);
        else if (current && word) current.words.push(word);
        else if (word) {
          current = { words: [word], lineOffset, background: false, loopsUntil };
          commands.push(current);
        }
        continue;
      }
      if (match(/&&|\|\|?/y)) {
        current = undefined;
        continue;
      }
      const separator = next();
      if (separator === closer) return;
      if (!"\n;&()".includes(separator)) continue;
      current = undefined;
      if (separator === "(" && depth <= MAX_NESTING) readList(")", depth + 1);
      if (separator === "(") continue;
      if (separator === "\n") skipHereDocuments();
      if (separator === "&" && blockStarts.length <= MAX_NESTING) {
        for (const command of commands.slice(listStart)) command.background = true;
      }
      listStart = commands.length;
    }
  }

  readList("", 0);
  return commands;
}
