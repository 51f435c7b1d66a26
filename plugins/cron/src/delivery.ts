import {type PluginApi, UsageError} from 'hermes/kit';

/** The places besides the output folder that a job's `deliver` names. */
export function outsideTargets(deliver: string | null | undefined): string[] {
  return (deliver ?? '')
    .split(',')
    .map((place) => place.trim())
    .filter((place) => place && !['local', 'origin'].includes(place));
}

export function deliveryTargets(api: PluginApi, deliver: string | null | undefined) {
  return Promise.all(
    outsideTargets(deliver).map(async (place) => {
      const [platform, ...target] = place.split(':');
      const service = await api.service(`delivery:${platform}`);
      if (service) return {service, target: target.join(':')};
      throw new UsageError('delivery_unavailable', `No enabled plugin delivers to "${platform}".`, {
        suggestion: 'Use local, or PLATFORM:TARGET such as slack:#ops.',
      });
    }),
  );
}
