import type {Token, Weights} from './llama.ts';

/** Byte-level vocabularies spell each byte as a visible character: itself, or else one from U+0100 on. */
function bytesBySpelling(): Map<string, number> {
  const bytes = new Map<string, number>();
  for (let byte = 0, moved = 0; byte < 256; byte++) {
    const isVisible = (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);
    bytes.set(String.fromCharCode(isVisible ? byte : 256 + moved++), byte);
  }
  return bytes;
}

/**
 * For some byte-level vocabularies, llama.cpp's detokenizer drops the space before `.`, `,`, `?`, `!` and `'`,
 * so that `git add .` becomes `git add.`. This one gives the very bytes. Other vocabularies do not need it.
 */
export function exactDetokenizer(
  weights: Pick<Weights, 'fileInfo' | 'getTokenAttributes'>,
): Weights['detokenize'] | undefined {
  const {model, tokens: spellings} = weights.fileInfo.metadata.tokenizer.ggml;
  if (model !== 'gpt2') return undefined;
  const bytes = bytesBySpelling();
  const piece = (token: Token, showsSpecial: boolean) => {
    const spelling = spellings[token] ?? '';
    const {normal, userDefined} = weights.getTokenAttributes(token);
    if (normal) return Buffer.from(Array.from(spelling, (character) => bytes.get(character) ?? 0x3f));
    return Buffer.from(userDefined || showsSpecial ? spelling : '');
  };
  return (tokens, showsSpecial = false) => Buffer.concat(tokens.map((token) => piece(token, showsSpecial))).toString();
}
