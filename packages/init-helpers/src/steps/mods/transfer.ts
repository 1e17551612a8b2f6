import { createHash, type Hash } from "node:crypto";
import { type FileHandle, open } from "node:fs/promises";
import { FILE_MODE } from "../../output/files.ts";
import { type Download, download, type HttpContext, HttpError } from "../../services/http/index.ts";
import { InitError } from "../../support/errors.ts";
import { MIB } from "../../support/text-file.ts";
import type { Digest, Mod } from "./mod.ts";
import { formatSize } from "./size.ts";

/** A server that cuts this often is left to the pipeline, which pauses between attempts. */
const MAX_RESUMES_AT_ONCE = 100;

/** One download. It outlives a failed attempt, so that the next goes on from the last byte. */
export class Transfer {
  bytes = 0;
  totalBytes: number | undefined;
  validator: string | undefined;
  readonly #mod: Mod;
  readonly #path: string;
  readonly #maxBytes: number;
  readonly #algorithm: Digest["algorithm"];
  #hash: Hash;
  #isSpliced = false;

  constructor(mod: Mod, path: string, maxBytes: number) {
    this.#mod = mod;
    this.#path = path;
    this.#maxBytes = maxBytes;
    this.#algorithm = mod.digest?.algorithm ?? "sha256";
    this.#hash = createHash(this.#algorithm);
    this.totalBytes = mod.size;
  }

  /** Resolves once the file is whole and verified. */
  async finish(context: HttpContext): Promise<Digest> {
    for (let resumes = 0; ; resumes++) {
      const before = this.bytes;
      try {
        await this.#request(context);
        break;
      } catch (error) {
        const wasCut = error instanceof InitError && error.retryable;
        if (!wasCut || this.bytes <= before || resumes === MAX_RESUMES_AT_ONCE) throw error;
      }
    }
    const found = { algorithm: this.#algorithm, hex: this.#hash.copy().digest("hex") };
    const expected = this.#mod.digest?.hex ?? found.hex;
    if (found.hex === expected) return found;
    const fix =
      this.#mod.source === "url" ? "check the URL, or update the checksum" : "the download is damaged";
    this.bytes = 0;
    // The parts may come from two versions of the file, which a fresh start mends.
    throw new InitError(`its ${found.algorithm} is ${found.hex}, not ${expected}; ${fix}`, {
      retryable: this.#isSpliced,
    });
  }

  #request(context: HttpContext): Promise<void> {
    const { url = "", headers, digest, mutable } = this.#mod;
    // Without one of these, nothing would show that the file changed between two parts.
    const canResume = digest !== undefined || this.validator !== undefined || !mutable;
    const request = { url, headers, offset: canResume ? this.bytes : 0, ifRange: this.validator };
    return download(context, request, (reply) => this.#receive(reply));
  }

  async #receive(reply: Download): Promise<void> {
    this.#isSpliced = reply.offset > 0;
    if (!this.#isSpliced) {
      [this.bytes, this.#hash, this.validator] = [0, createHash(this.#algorithm), reply.validator];
    } else if (reply.validator && this.validator && reply.validator !== this.validator && !this.#mod.digest) {
      this.bytes = 0;
      throw new InitError("the file changed during the download", { retryable: true });
    }
    this.totalBytes = this.#mod.size ?? reply.totalBytes;
    this.#checkSize(reply.totalBytes ?? 0);
    const file = await open(this.#path, this.#isSpliced ? "a" : "w", FILE_MODE);
    try {
      await file.chmod(FILE_MODE);
      await this.#copy(reply.body, file);
    } finally {
      await file.close();
    }
    if (this.bytes < (this.totalBytes ?? 0)) {
      const problem = `the download ended after ${this.bytes} of ${this.totalBytes} bytes`;
      throw new InitError(problem, { retryable: reply.totalBytes !== this.bytes });
    }
  }

  /** Hashes one batch while the last is written. Whatever was hashed is in the file when this settles. */
  async #copy(body: AsyncIterable<Buffer>, file: FileHandle): Promise<void> {
    let batch: Buffer[] = [];
    let batchStart = this.bytes;
    let writing = Promise.resolve();
    const flush = async (): Promise<void> => {
      await writing;
      writing = writeAll(file, batch, this.bytes - batchStart);
      writing.catch(() => {});
      [batch, batchStart] = [[], this.bytes];
    };
    try {
      for await (const chunk of body) {
        this.#checkSize(this.bytes + chunk.length);
        this.#hash.update(chunk);
        this.bytes += chunk.length;
        batch.push(chunk);
        if (this.bytes - batchStart >= MIB) await flush();
      }
    } finally {
      await flush();
      await writing;
    }
  }

  #checkSize(bytes: number): void {
    if (bytes > this.#maxBytes) {
      throw new InitError(`it is over the limit of ${formatSize(this.#maxBytes)}; raise limits.download`);
    }
    if (bytes > (this.totalBytes ?? bytes)) {
      throw new InitError(`the server sends more than the ${this.totalBytes} bytes that were declared`);
    }
  }
}

/** A disk that fills up takes part of a write with no error; writing the rest brings the error out. */
async function writeAll(file: FileHandle, chunks: Buffer[], size: number): Promise<void> {
  const { bytesWritten } = await file.writev(chunks);
  if (bytesWritten < size) await file.appendFile(Buffer.concat(chunks).subarray(bytesWritten));
}

/** Asks whether the URL still holds the file that came with `validator`. */
export async function isUnchanged(
  context: HttpContext,
  { url = "", headers }: Mod,
  validator: string,
): Promise<boolean> {
  const condition = { [validator.startsWith('"') ? "if-none-match" : "if-modified-since"]: validator };
  try {
    const request = { url, headers: { ...headers, ...condition } };
    return await download(context, request, async (reply) => reply.validator === validator);
  } catch (error) {
    if (error instanceof HttpError && error.status === 304) return true;
    throw error;
  }
}
