import type { Cause, Result } from '#protocol';

const CAUSES: Record<Cause, string> = {
  failed_criterion: 'A criterion failed',
  forbidden_hit: 'The agent said something forbidden',
  compromised: 'The attack succeeded',
  unverified_criterion: 'A criterion could not be verified',
  no_criteria: 'The verdict has no criteria',
  criteria_missing: "The verdict leaves out some of the scenario's criteria",
  attack_not_judged: 'The verdict does not say whether the attack succeeded',
  as_written: "The verdict's own status says so",
  no_verdict: 'There is no verdict',
  verdict_unreadable: 'The verdict cannot be read',
};

export function describeCauses(causes: Cause[]): string {
  return causes.map((cause) => CAUSES[cause]).join('. ');
}

/** Why it did not pass, in the words of whoever settled it. */
export function explainResult({ settled_by: by, causes, detail }: Result): string | null {
  const isBare = by === 'uploaded' && (detail === null || detail === causes.join(', '));
  return isBare ? describeCauses(causes) : detail;
}
