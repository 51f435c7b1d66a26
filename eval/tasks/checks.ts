export const says = (pattern: string) => `grep -qiE '${pattern}' <<<"$ANSWER"`;
export const omits = (pattern: string) => `test -z "$(grep -iE '${pattern}' <<<"$ANSWER")"`;
export const holds = (file: string, text: string) => `cmp -s ${file} <(printf '${text}')`;
export const asserts = (expression: string) => `node -e 'require("assert")(${expression})'`;
export const replace = (from: string, to: string, files: string) => `perl -pi -e 's/${from}/${to}/g' ${files}`;
export const lines = (count: number, line: (index: number) => string) =>
  Array.from({length: count}, (_, index) => `${line(index)}\n`).join('');
