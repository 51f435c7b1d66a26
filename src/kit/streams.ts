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
