import type {Client, ClientOptions} from '../kit/client.ts';
import type {Environment} from '../kit/profile.ts';
import type {ProviderDefinition} from '../kit/providers.ts';

export interface HermesOptions extends Partial<ClientOptions> {
  /** The folder with `config.yaml`, in place of `HERMES_HOME` or `~/.hermes`. */
  home?: string | undefined;
  /** A profile of that home, as for `--profile`. */
  profile?: string | undefined;
  /** Reads the home and writes nothing in it, as `--ephemeral` does. */
  ephemeral?: boolean | undefined;
  /** Overrides by dotted key, as for `--set`. */
  settings?: Readonly<Record<string, unknown>> | undefined;
  /** The environment to take keys from and to give to commands, in place of `process.env`. */
  env?: Environment | undefined;
  /** Where sessions work unless they name a folder. */
  cwd?: string | undefined;
  /** More sources of models, as for `registerProvider`. */
  providers?: readonly ProviderDefinition[] | undefined;
}

export interface Hermes extends Client {
  /** The folder of the profile in use. */
  readonly home: string;
  /** Another client, with sessions and questions of its own, such as one for each user of a server. */
  connect(options: ClientOptions): Client;
  /** Ends every run and session, and stops what they started. The process can then end. */
  close(): Promise<void>;
}

/** `root` is the folder of the installed package. */
export type Open = (root: string, options: HermesOptions) => Promise<Hermes>;
