import prettyBytes from 'pretty-bytes';
import {groupDigits} from './text.ts';

/** `512 B`, `1.34 kB` or `20 MB`. A limit that is a power of two reads better as `binary`, such as `16 MiB`. */
export const formatBytes = (bytes: number, {binary = false} = {}): string => prettyBytes(Math.round(bytes), {binary});

/** Cents for large amounts, and enough digits that a small one does not look like nothing. */
export function formatUsd(amount: number): string {
  const decimals = amount > 0 && amount < 1 ? Math.min(20, 2 - Math.floor(Math.log10(amount))) : 2;
  const [whole = '', fraction = ''] = amount.toFixed(decimals).split('.');
  const digits = fraction.replace(/0+$/, '');
  return `$${groupDigits(Number(whole))}${digits && `.${digits.padEnd(2, '0')}`}`;
}
