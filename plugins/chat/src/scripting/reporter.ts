import type {ClientOptions, Response, RuntimeEvent} from 'hermes/kit';

/** One way of showing a scripted run. */
export interface Reporter {
  /** Puts a question to the person at the terminal, in the modes that have one. */
  ask?: ClientOptions['ask'];
  event(event: RuntimeEvent): void;
  result(response: Response, exitCode: number): void;
}
