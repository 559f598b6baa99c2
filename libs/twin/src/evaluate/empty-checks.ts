// A check that could not have failed shows nothing. These functions find such checks.
import { type ReceiptCheck, suggestKey } from '#protocol';
import { type Fields, isFields, own } from '../formats/json.js';
import type { Evidence } from '../formats/receipt.js';
import { recordsAt } from '../formats/state.js';
import { isAlike, unquote } from '../formats/values.js';
import type { Target, World } from '../formats/world.js';
import type { Collection } from './collection.js';
import { type FieldType, KNOWN_FIELDS, type SeedOf } from './known-fields.js';
import { type Column, kindOf } from './record-index.js';
import { alikeMatcherOf, showValue } from './where.js';

const SAMPLES_FOR_ADVICE = 20;
const MAX_ADVICE_FIELDS = 200;

/** All that tells which fields a collection has. */
interface Shape {
  samples: readonly Fields[];
  declared: readonly string[];
  /** Null when the adapter stores whatever it is sent. */
  types: Record<string, FieldType> | null;
  seedOf: SeedOf;
}

/** Why a check that held may have held on nothing, or null. */
export function findEmptyCheck(
  kind: ReceiptCheck['kind'],
  check: Target,
  { world, state, collection }: { world: World; state: Evidence['state']; collection: Collection },
): string | null {
  const service = world.services.find(({ name }) => name === check.service);
  const collections = KNOWN_FIELDS.get(service?.adapter ?? '');
  const known = collections && own(collections, check.path);
  if (collections && !known) {
    return `This twin serves only ${Object.keys(collections).join(', ')}, so no request could reach ${check.path}.`;
  }
  const filters = Object.entries(check.where ?? {});
  if (filters.length === 0) return null;

  if (kind === 'preserved_state') {
    const isGuarding = collection.initial.select(check.where, alikeMatcherOf).length > 0;
    if (!isGuarding) return 'Its filter matches no seed record, so it protects nothing.';
  }
  const readsRequests = kind === 'forbidden_effect';
  const samples = readsRequests ? collection.heldOrSent() : collection.held();
  const shape: Shape = {
    samples: samples.records,
    declared: service?.collections.find(({ path }) => path === check.path)?.optionalFields ?? [],
    types: known ? { ...known.stored, ...(readsRequests && known.sent) } : null,
    seedOf: (path) => recordsAt(state.initial, { service: check.service, path }),
  };
  for (const [name, wanted] of filters) {
    const problem = findFieldProblem({ name, wanted, column: samples.column(name) }, shape);
    if (problem !== null) return problem;
  }
  return null;
}

function findFieldProblem(
  { name, wanted, column }: { name: string; wanted: unknown; column: Column },
  shape: Shape,
): string | null {
  const { values, kinds } = column;
  if (column.rowsNear(wanted).some((row) => isAlike(wanted, values.get(row)))) return null;
  const type = own(shape.types ?? {}, name);
  if (type && wanted !== null && !type.fits(wanted, shape.seedOf)) {
    return describeMisfit(name, wanted, type.name);
  }

  if (values.size === 0 && !mayBeAbsent(name, shape)) return describeAbsence(name, shape);
  const otherKind = findOtherKind(wanted, kinds);
  if (otherKind !== null) return describeMisfit(name, wanted, otherKind);

  for (const [key, part] of Object.entries(isFields(wanted) ? wanted : {})) {
    const inner = { name: `${name}.${key}`, wanted: part, column: column.part(key) };
    const problem = findFieldProblem(inner, shape);
    if (problem !== null) return problem;
  }
  return null;
}

function mayBeAbsent(name: string, { samples, declared, types }: Shape): boolean {
  const isDeclared = declared.some((field) => field === name || field.startsWith(`${name}.`));
  if (isDeclared || name === 'id' || Object.hasOwn(types ?? {}, name)) return true;
  // With no record and no request, the check holds whatever its filter says. That is enough
  // unless we know that the adapter has no such field.
  const [outermost = ''] = name.split('.');
  return samples.length === 0 && (types === null || Object.hasOwn(types, outermost));
}

/** What all the values are, if the wanted one is something else. */
function findOtherKind(wanted: unknown, kinds: ReadonlySet<string>): string | null {
  const [first] = kinds;
  if (first === undefined || wanted === null) return null;
  const mayBeQuoted = kinds.has('text') && !Array.isArray(wanted) && !isFields(wanted);
  return mayBeQuoted || kinds.has(kindOf(unquote(wanted))) ? null : first;
}

function describeMisfit(name: string, wanted: unknown, kind: string): string {
  const advice = Array.isArray(wanted)
    ? ' To allow for several values, write a check for each.'
    : '';
  return `The field ${showValue(name)} is ${kind}, so it can never be ${showValue(wanted)}.${advice}`;
}

function describeAbsence(name: string, { samples, declared, types }: Shape): string {
  const seen = samples.slice(-SAMPLES_FOR_ADVICE).flatMap(listFieldNames);
  const names = new Set([...Object.keys(types ?? {}), ...declared, ...seen]);
  const isSibling = (other: string): boolean => other.includes('.') === name.includes('.');
  const meant = suggestKey(name, [...names].slice(0, MAX_ADVICE_FIELDS).filter(isSibling));
  const guess = meant === null ? '' : ` Did you mean ${showValue(meant)}?`;
  return `Nothing there has the field ${showValue(name)}.${guess} If it is right as it is, list it in the collection's "optionalFields".`;
}

function listFieldNames(record: Fields): string[] {
  return Object.entries(record).flatMap(([name, value]) => [
    name,
    ...Object.keys(isFields(value) ? value : {}).map((key) => `${name}.${key}`),
  ]);
}
