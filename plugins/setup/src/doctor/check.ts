import type {Check, Finding} from 'hermes/kit';
import {describeError, isHermesError} from 'hermes/shared';

export interface Outcome {
  name: string;
  status: Finding['status'] | 'fixed';
  message: string;
  remedy: string | null;
  fixable: boolean;
}

export const ok = (message: string): Finding => ({status: 'ok', message});

export async function runCheck({name, run}: Check, {fix}: {fix: boolean}): Promise<Outcome> {
  try {
    let finding = await run();
    let status: Outcome['status'] = finding.status;
    if (fix && finding.fix) {
      await finding.fix();
      finding = await run();
      status = finding.status === 'ok' ? 'fixed' : finding.status;
    }
    return {name, status, message: finding.message, remedy: finding.remedy ?? null, fixable: Boolean(finding.fix)};
  } catch (error) {
    const {message, suggestion} = describeError(error);
    return {name, status: 'failed', message, remedy: isHermesError(error) ? suggestion : null, fixable: false};
  }
}
