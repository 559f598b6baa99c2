import { nameOwner } from '#core';
import type { CandidateChanges, DecisionChanges } from '#protocol';
import { literal } from './markdown.js';

const MAX_NAMED = 10;

const KINDS = [
  ['regressed', 'Passed there, and fails here'],
  ['newly_failing', 'Undecided there, and fails here'],
  ['lost_coverage', 'Decided there, and not here'],
  ['still_failing', 'Fails there too'],
  ['fixed', 'Fixed'],
  ['gained_coverage', 'Undecided there, and passes here'],
  ['added', 'New'],
] as const;

/** Blocks of Markdown. A receipt has no baseline, and so gets none. */
export function describeChanges({ candidates }: DecisionChanges): string[] {
  if (candidates.length === 0) return [];
  return ['### Against the default branch', ...candidates.flatMap(describeCandidate)];
}

function describeCandidate(changes: CandidateChanges): string[] {
  const { agent, profile, baseline } = changes;
  const owner = literal(nameOwner({ agent, profile: profile ?? undefined }));
  if (!baseline) return [`${owner} has no baseline yet: no run has passed on the default branch.`];
  const kind = baseline.source === 'pinned' ? 'pinned' : 'last passing';
  const lines = KINDS.flatMap(([key, label]) => {
    const ids = changes[key];
    const named = ids.slice(0, MAX_NAMED).map(literal).join(', ');
    const more = ids.length > MAX_NAMED ? ', …' : '';
    return ids.length > 0 ? `- ${label} (${ids.length}): ${named}${more}` : [];
  });
  return [
    `${owner}, against the ${kind} run ${literal(baseline.local_id)}:`,
    lines.join('\n') || '- No outcome changed.',
  ];
}
