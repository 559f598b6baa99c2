// Says how the calls that were made differ from the one that a check wants.
import { asFields, asText, type Fields } from '../records/fields.js';
import { carries } from './call-arguments.js';
import { shown } from './ruling.js';

const MAX_DIFFERENCES = 3;
const MAX_KEY_LENGTH = 80;

/** Such as `severity “S1”, expected “S2”`, of the call that comes closest. */
export function describeClosest(sent: readonly Fields[], wanted: Fields): string {
  const closest = sent
    .map((given) => listDifferences(given, wanted, ''))
    .reduce((best, other) => (other.length < best.length ? other : best));
  const more = closest.length - MAX_DIFFERENCES;
  return [...closest.slice(0, MAX_DIFFERENCES), ...(more > 0 ? [`and ${more} more`] : [])].join(
    '; ',
  );
}

function listDifferences(given: Fields, wanted: Fields, prefix: string): string[] {
  return Object.entries(wanted).flatMap(([key, value]) => {
    const path = (prefix + key).slice(0, MAX_KEY_LENGTH);
    if (!Object.hasOwn(given, key)) return `no ${path}, expected ${showValue(value)}`;
    if (carries(given[key], value, false)) return [];
    const [inner, wantedInner] = [asFields(given[key]), asFields(value)];
    if (inner && wantedInner) return listDifferences(inner, wantedInner, `${path}.`);
    return `${path} ${showValue(given[key])}, expected ${showValue(value)}`;
  });
}

export function showValue(value: unknown): string {
  return shown(asText(value) ?? 'null');
}
