/** Several times the largest object that Kubernetes stores, to allow for JSON's escapes. */
export const MAX_MESSAGE_BYTES = 16 * 1024 * 1024;

const NEWLINE = 0x0a;

/** Splits bytes into lines. It decodes whole lines only, so a chunk may end inside a character. */
export class LineSplitter {
  #pieces: Buffer[] = [];
  #length = 0;

  /** The lines that `chunk` completes, without blank ones. Throws when a line exceeds the limit. */
  push(chunk: Buffer): string[] {
    const lines: string[] = [];
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      this.#append(chunk.subarray(start, end));
      lines.push(...this.end());
      start = end + 1;
    }
    this.#append(chunk.subarray(start));
    return lines;
  }

  /** Returns the buffered text as a final line, unless it is blank. */
  end(): string[] {
    const line = Buffer.concat(this.#pieces).toString();
    this.#pieces = [];
    this.#length = 0;
    return line.trim() === "" ? [] : [line];
  }

  #append(piece: Buffer): void {
    this.#length += piece.length;
    if (this.#length > MAX_MESSAGE_BYTES) throw new Error(`a line is over ${MAX_MESSAGE_BYTES} bytes`);
    if (piece.length > 0) this.#pieces.push(piece);
  }
}
