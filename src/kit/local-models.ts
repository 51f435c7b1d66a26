/**
 * Whether the user's `also_for` names a model on this machine, as PROVIDER/MODEL or by its provider alone.
 * Without that, a hosted fallback, side task or child agent gets nothing of that model's conversations.
 */
export function isAlsoFor(written: unknown, {provider, model}: {provider: string; model: string}): boolean {
  const names = [provider, provider.replace(/^custom:/, '')].flatMap((owner) => [owner, `${owner}/${model}`]);
  const listed = [written ?? []].flat().map((name) => String(name).trim().toLowerCase());
  return names.some((name) => listed.includes(name.toLowerCase()));
}
