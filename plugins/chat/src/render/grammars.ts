import type {HLJSApi, LanguageFn} from 'highlight.js';
import {ColorRuns} from './color-runs.ts';

// `require` runs a grammar on first use and without waiting, so colours never depend on timing.
const GRAMMARS: Record<string, () => LanguageFn> = {
  'bash sh shell zsh console': () => require('highlight.js/lib/languages/bash'),
  'c h': () => require('highlight.js/lib/languages/c'),
  'cpp c++ cc hpp': () => require('highlight.js/lib/languages/cpp'),
  'csharp cs c#': () => require('highlight.js/lib/languages/csharp'),
  'css scss': () => require('highlight.js/lib/languages/css'),
  'diff patch': () => require('highlight.js/lib/languages/diff'),
  'dockerfile docker': () => require('highlight.js/lib/languages/dockerfile'),
  'go golang': () => require('highlight.js/lib/languages/go'),
  'ini toml': () => require('highlight.js/lib/languages/ini'),
  java: () => require('highlight.js/lib/languages/java'),
  'javascript js jsx mjs cjs': () => require('highlight.js/lib/languages/javascript'),
  'json jsonc jsonl json5': () => require('highlight.js/lib/languages/json'),
  'kotlin kt': () => require('highlight.js/lib/languages/kotlin'),
  lua: () => require('highlight.js/lib/languages/lua'),
  'makefile make': () => require('highlight.js/lib/languages/makefile'),
  php: () => require('highlight.js/lib/languages/php'),
  'powershell ps1 pwsh': () => require('highlight.js/lib/languages/powershell'),
  'python py python3': () => require('highlight.js/lib/languages/python'),
  r: () => require('highlight.js/lib/languages/r'),
  'ruby rb': () => require('highlight.js/lib/languages/ruby'),
  'rust rs': () => require('highlight.js/lib/languages/rust'),
  'sql postgresql sqlite mysql': () => require('highlight.js/lib/languages/sql'),
  swift: () => require('highlight.js/lib/languages/swift'),
  'typescript ts tsx': () => require('highlight.js/lib/languages/typescript'),
  'xml html svg vue': () => require('highlight.js/lib/languages/xml'),
  'yaml yml': () => require('highlight.js/lib/languages/yaml'),
};

const BY_LABEL = new Map(
  Object.entries(GRAMMARS).flatMap(([names, load]) => {
    const labels = names.split(' ');
    return labels.map((label) => [label, {language: labels[0] ?? label, load}]);
  }),
);

/** The highlighter with the grammar that a fence names, and that grammar's own name. */
export function loadGrammar(label: string): {hljs: HLJSApi; language: string} | undefined {
  const {language, load} = BY_LABEL.get(label.toLowerCase()) ?? {};
  if (!language || !load) return undefined;
  const hljs: HLJSApi = require('highlight.js/lib/core');
  if (!hljs.getLanguage(language)) {
    hljs.configure({__emitter: ColorRuns});
    hljs.registerLanguage(language, load());
  }
  return {hljs, language};
}
