import { ControlFlow } from "./control-flow.ts";

/** Where a command stands in its script. */
export interface Placement {
  /** Followed by `&`. */
  background: boolean;
  /** In the background, with no `wait` for it. */
  detached: boolean;
  /** The same for each command of the innermost `while` or `until` loop. */
  loop: object | undefined;
  /** Set for a command that decides when its loop ends: the result that ends it. */
  loopsUntil: "success" | "failure" | undefined;
}

export const FOREGROUND: Placement = {
  background: false,
  detached: false,
  loop: undefined,
  loopsUntil: undefined,
};

/** A simple command of a shell script. Nothing in it is expanded. */
export interface ShellCommand extends Placement {
  words: string[];
  /** Counted from 0. */
  lineOffset: number;
}

const MAX_NESTING = 20;
const BLOCK_OPENERS = new Set(["if", "for", "while", "until", "{"]);
const BLOCK_CLOSERS = new Set(["fi", "done", "}"]);
const KEYWORDS = new Set([...BLOCK_CLOSERS, "if", "then", "elif", "else", "while", "until", "do", "!", "{"]);
const HERE_DOCUMENT = /<<-?[ \t]*\\?["']?([A-Za-z_][\w-]*)["']?/y;
/** Kubernetes fills in a port variable before the shell sees it, and arithmetic runs nothing. */
const NO_COMMAND = /\$\(AGONES_SDK_\w+\)|\$\(\([^()\n]*\)\)/y;

/**
 * The commands of a POSIX script, those inside `$(…)` included, without comments and here-documents.
 * It never fails: a script with a syntax error gives the commands that can be made out.
 */
export function shellCommands(script: string): ShellCommand[] {
  const commands: ShellCommand[] = [];
  let position = 0;
  let line = 0;
  const flow = new ControlFlow();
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
    const text = match(NO_COMMAND);
    if (text) return text[0];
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
        if (!current && (KEYWORDS.has(word) || word === "for")) flow.keyword(word);
        if (!current && KEYWORDS.has(word)) continue;
        if (current && word) current.words.push(word);
        else if (word) {
          current = { words: [word], lineOffset, ...FOREGROUND };
          commands.push(current);
          flow.command(current);
        }
        continue;
      }
      const operator = match(/&&|\|\|?/y)?.[0];
      if (operator) {
        if (operator !== "|" && depth === 0) flow.operator(operator);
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
        flow.background(commands.slice(listStart));
      }
      if (depth === 0) flow.endOfList();
      listStart = commands.length;
    }
  }

  readList("", 0);
  flow.endOfList();
  return commands;
}
