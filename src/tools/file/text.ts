// biome-ignore lint/suspicious/noControlCharactersInRegex: text has few of them
const CONTROLS = /[\x01-\x06\x0e-\x1a\x1c-\x1f]/g;
const SAMPLE_LENGTH = 8192;

/** Whether what was decoded is data rather than text, judged by its start. */
export function isBinary(decoded: string): boolean {
  const sample = decoded.slice(0, SAMPLE_LENGTH);
  return sample.includes('\0') || (sample.match(CONTROLS)?.length ?? 0) > Math.max(4, sample.length / 20);
}
