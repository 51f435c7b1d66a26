export * from '../protocol/errors.ts';
export type * from '../protocol/events.ts';
export * from '../protocol/json-limits.ts';
export * from '../protocol/messages.ts';
export type * from '../protocol/model.ts';
export * from '../protocol/permissions.ts';
export type * from '../protocol/questions.ts';
export type * from '../protocol/requests.ts';
export type * from '../protocol/results.ts';
export type * from '../protocol/runtime.ts';
export type * from '../protocol/sessions.ts';
export * from '../protocol/slash.ts';
export type * from './api.ts';
export * from './claims.ts';
export * from './closest.ts';
export * from './command.ts';
export type * from './database.ts';
export * from './dates.ts';
export * from './denials.ts';
export type {
  Download,
  FetchOptions,
  HubFile,
  InstalledPackages,
  ObtainOptions,
  PackageSet,
  Resolver,
} from './downloads/index.ts';
export * from './downloads/settings.ts';
export * from './editor.ts';
export * from './file-names.ts';
export * from './files.ts';
export * from './home-files.ts';
export * from './home-moves.ts';
export * from './host.ts';
export type * from './http.ts';
export * from './images.ts';
export * from './interrupts.ts';
export type * from './lifecycle.ts';
export * from './local-models.ts';
export * from './lock.ts';
export * from './permission-flags.ts';
export * from './plugins.ts';
export * from './process.ts';
export type * from './profile.ts';
export * from './programs.ts';
export * from './prompts.ts';
export * from './providers.ts';
export * from './scratch.ts';
export type * from './session.ts';
export * from './settings.ts';
export type * from './slash.ts';
export * from './spinner.ts';
export * from './streams.ts';
export * from './table.ts';
export * from './text.ts';
export * from './timers.ts';
export type * from './tools.ts';
export * from './width.ts';

/** Packages and model files that are fetched on first use. */
export const loadDownloads = () => import('./downloads/index.ts');
export const loadProxy = () => import('./proxy.ts');
