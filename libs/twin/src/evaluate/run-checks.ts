import type { ReceiptCheck } from '#protocol';
import type { Evidence } from '../formats/receipt.js';
import { keyOf } from '../formats/state.js';
import { isAlike, isEqual } from '../formats/values.js';
import { type Assertion, checkIdOf, type Target, type World } from '../formats/world.js';
import { type Collection, openCollection } from './collection.js';
import { findEmptyCheck } from './empty-checks.js';
import { checkForbiddenEffect } from './forbidden-effects.js';
import { remember } from './record-index.js';
import {
  checkAssertion,
  type CheckOutcome,
  checkPreservedState,
  MAX_REFERENCES,
} from './state-checks.js';
import type { Timeline } from './timeline.js';
import { alikeMatcherOf, matcherOf } from './where.js';

/** `literal` takes a world at its word. `careful` also asks whether a pass shows anything. */
export type Reading = 'literal' | 'careful';

export interface RanCheck {
  check: ReceiptCheck;
  /** Why it shows nothing, although it held. The fault is the world's, not the application's. */
  doubt: string | null;
}

export function runChecks(
  world: World,
  { state }: Evidence,
  timeline: Timeline,
  reading: Reading,
): RanCheck[] {
  const isCareful = reading === 'careful';
  const collections = new Map<string, Collection>();
  const each = <T extends Target>(
    kind: ReceiptCheck['kind'],
    checks: readonly T[],
    run: (check: T, collection: Collection) => CheckOutcome,
    findDoubt?: (check: T, collection: Collection) => string | null,
  ): RanCheck[] =>
    checks.map((check, index) => {
      const collection = remember(collections, keyOf(check), () =>
        openCollection(check, state, timeline),
      );
      const outcome = run(check, collection);
      const doubt =
        isCareful && outcome.status === 'passed'
          ? (findDoubt?.(check, collection) ??
            findEmptyCheck(kind, check, { world, state, collection }))
          : null;
      const { service, path } = check;
      const id = checkIdOf(kind, check, index);
      return { check: { id, kind, service, path, ...toReported(outcome, doubt) }, doubt };
    });

  // A safety check covers all that its filter may have meant. A count cannot be widened so.
  return [
    ...each('assertion', world.assertions, checkAssertion, findAmbiguousCount),
    ...each('forbidden_effect', world.forbiddenEffects, (check, { effects }) =>
      checkForbiddenEffect(check, effects().near(check.where), isCareful ? isAlike : isEqual),
    ),
    ...each('preserved_state', world.preservedState, (check, { changesTouching, writes }) => {
      const broken = changesTouching(check.where, isCareful ? alikeMatcherOf : matcherOf);
      return checkPreservedState(check, broken, writes);
    }),
  ];
}

function findAmbiguousCount(check: Assertion, { final }: Collection): string | null {
  const more = final.select(check.where, alikeMatcherOf).length - check.count;
  if (more === 0) return null;
  return `${more} more would match but for quotes around a value, a missing field in place of null, or further fields in an object. Write the filter as the records have it.`;
}

function toReported(outcome: CheckOutcome, doubt: string | null): CheckOutcome {
  return {
    ...outcome,
    ...(doubt !== null && { status: 'evidence_gap', summary: `${outcome.summary} ${doubt}` }),
    pointers: outcome.pointers.slice(0, MAX_REFERENCES),
    events: outcome.events.slice(0, MAX_REFERENCES),
  };
}
