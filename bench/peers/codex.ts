import {join} from 'node:path';
import {put} from '../folders.ts';
import {type Contender, FAKE_KEY, MCP_NAME} from './contender.ts';
import {fromNpm} from './install.ts';

const {release, modules} = fromNpm('codex', '@openai/codex', '0.177.3');
const quote = JSON.stringify;

/** It speaks only the Responses format. */
export const codex: Contender = {
  ...release,
  name: 'Codex',
  command: [process.execPath, join(modules, '.bin', 'codex')],
  agent: {
    configure({home, cwd, model, mcpServer}) {
      const lines = [
        `model = ${quote(model.name)}`,
        `model_context_window = ${model.contextLength}`,
        'model_provider = "bench"',
        'check_for_update_on_startup = false',
        'analytics = {enabled = false}',
        'feedback = {enabled = false}',
        'features = {plugins = false, apps = false}',
        `model_providers.bench = {name = "bench", base_url = ${quote(model.url)}, wire_api = "responses", env_key = "BENCH_KEY"}`,
        `projects.${quote(cwd)}.trust_level = "trusted"`,
        mcpServer
          ? `mcp_servers.${MCP_NAME} = {command = ${quote(process.execPath)}, args = [${quote(mcpServer)}]}`
          : '',
      ];
      put(join(home, '.codex/config.toml'), lines.join('\n'));
      return {BENCH_KEY: FAKE_KEY};
    },
    // No other contender has a sandbox on, and it would count against each step.
    oneShot: (prompt) => ['exec', '--skip-git-repo-check', '--sandbox', 'danger-full-access', prompt],
    shellCall: (cmd) => ({name: 'exec_command', args: {cmd}}),
    // Its daemon would outlive the chat, and do work outside the measured processes.
    chat: {args: ['--no-daemon'], prompt: '›'},
    skillsFolder: '.agents/skills',
  },
};
