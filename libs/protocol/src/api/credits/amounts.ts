import { z } from 'zod';

export const MICRO_PER_CREDIT = 1_000_000;

/** With six decimals this makes 15 digits, which a JSON number holds exactly. */
export const MAX_CREDITS = 1_000_000_000;

export function toMicro(credits: number): number {
  return Math.round(credits * MICRO_PER_CREDIT);
}

export function toCredits(micro: number): number {
  return micro / MICRO_PER_CREDIT;
}

/** Exact, and without separators, so that it can be typed back. */
export function formatCredits(credits: number): string {
  return credits.toFixed(6).replace(/\.?0+$/, '');
}

export function formatMicro(micro: number): string {
  return formatCredits(toCredits(micro));
}

const SignedCredits = z
  .number()
  .min(-MAX_CREDITS, `must be at least -${MAX_CREDITS}`)
  .max(MAX_CREDITS, `must be at most ${MAX_CREDITS}`)
  .refine((credits) => toCredits(toMicro(credits)) === credits, 'must have at most 6 decimals');

export const Credits = SignedCredits.min(0, 'must not be negative').describe(
  'Credits, with at most 6 decimals',
);

/** "1,000" is a thousand in some countries and one in others, so no comma is read. */
const Decimal = z
  .string()
  .trim()
  .regex(/^[+-]?(\d+|\d*\.\d+)$/, 'must be a number such as 1500 or 2.5, with no comma or unit')
  .transform(Number);

/** An amount in a flag or a variable. */
export const CreditsText = Decimal.pipe(Credits);
export const SignedCreditsText = Decimal.pipe(SignedCredits);
