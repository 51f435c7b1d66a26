import type {DeniedCall, PermissionMode} from 'hermes/kit';

/** What a person or the model can set. Undefined leaves a field as it is, and an empty text clears it. */
export interface JobFields {
  schedule?: string | undefined;
  prompt?: string | undefined;
  name?: string | undefined;
  /** How many runs; 0 is without end. */
  repeat?: number | undefined;
  deliver?: string | undefined;
  skills?: string[] | undefined;
  script?: string | undefined;
  no_agent?: boolean | undefined;
  workdir?: string | undefined;
  model?: string | undefined;
  provider?: string | undefined;
  enabled_toolsets?: string[] | undefined;
  permissions?: PermissionMode | undefined;
  allow?: string[] | undefined;
  confined?: boolean | undefined;
}

export interface JobRun {
  job_id: string;
  name: string;
  ok: boolean;
  /** A one-time job that was too late to run. */
  missed: boolean;
  output: string;
  error: string | null;
  denied: DeniedCall[];
  session_id: string | null;
  output_path: string;
}
