import { RECEIPT_FILE } from '../api/receipts/file-name.js';
import type { ErrorKinds } from './error-kind.js';

export const RECEIPTS_ERRORS = {
  invalid_spec: {
    status: 422,
    remedy: 'Correct the file; docs/using/worlds.md describes its fields.',
  },
  not_a_receipt_tree: { status: 422, remedy: `Send a tree whose only file is ${RECEIPT_FILE}.` },
  receipt_pending: { status: 409, remedy: 'Wait until it is verified, then try again.' },
  receipt_digest_mismatch: { status: 409, remedy: 'Open the comparison again, and review that.' },
  not_attributable: {
    status: 409,
    remedy:
      'Record both sides with the same scenario, spec, seed and fault; change only the source.',
  },
  nothing_to_fix: { status: 409, remedy: 'Choose a recognised receipt that did not pass.' },
} as const satisfies ErrorKinds;
