/** The first `limit` bytes of a stream, which is given up as soon as it has more. */
export async function readStart(stream: AsyncIterable<Uint8Array>, limit: number) {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > limit) break;
  }
  return {bytes: Buffer.concat(chunks, Math.min(size, limit)), isCut: size > limit};
}

/** All of a stream, or undefined as soon as it has given more than `limit` bytes. */
export async function readAtMost(
  stream: AsyncIterable<Uint8Array>,
  limit: number,
): Promise<Buffer<ArrayBuffer> | undefined> {
  const {bytes, isCut} = await readStart(stream, limit);
  return isCut ? undefined : bytes;
}

export const TOO_LONG = Symbol('too long');

/** Cuts UTF-8 into lines. One over the limit is reported as soon as that is known, and skipped without being kept. */
export class LineSplitter {
  readonly #limit: number;
  #parts: Buffer[] = [];
  #size = 0;

  constructor(limitBytes: number) {
    this.#limit = limitBytes;
  }

  /** The lines that this chunk completes. */
  *add(chunk: Buffer): Generator<string | typeof TOO_LONG> {
    for (let start = 0; start < chunk.length; ) {
      const found = chunk.indexOf('\n', start);
      const end = found < 0 ? chunk.length : found;
      const didFit = this.#size <= this.#limit;
      this.#size += end - start;
      if (this.#size <= this.#limit) this.#parts.push(chunk.subarray(start, end));
      else if (didFit) {
        this.#parts = [];
        yield TOO_LONG;
      }
      if (found >= 0) yield* this.end();
      start = end + 1;
    }
  }

  /** Ends the line that has begun, if one has. */
  end(): string[] {
    const parts = this.#parts.splice(0);
    this.#size = 0;
    return parts.length > 0 ? [Buffer.concat(parts).toString()] : [];
  }
}

export async function* readLines(chunks: AsyncIterable<Buffer>, limitBytes: number) {
  const lines = new LineSplitter(limitBytes);
  for await (const chunk of chunks) yield* lines.add(chunk);
  yield* lines.end();
}
