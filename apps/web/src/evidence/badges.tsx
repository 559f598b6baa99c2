import {
  CircleDashed,
  Clock,
  FlaskConical,
  PencilLine,
  ShieldAlert,
  Shuffle,
  TriangleAlert,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { noteResult } from '#core';
import type { GateVerdict, Outcome, Result, Run, Verification } from '#protocol';
import { plural, words } from '../ui/format';
import { Status, type Tone } from '../ui/status';
import { Caption } from '../ui/text';

export const OUTCOMES = ['failed', 'unverifiable', 'unjudged', 'not_run', 'passed'] as const;
export const VERIFICATIONS = ['verified', 'gaps', 'contradicted', 'pending'] as const;

export const OUTCOME_LOOKS: Record<Outcome, { tone: Tone; label: string; sign: string }> = {
  passed: { tone: 'good', label: 'Passed', sign: '✓' },
  failed: { tone: 'bad', label: 'Failed', sign: '✕' },
  unverifiable: { tone: 'warn', label: 'Unable to verify', sign: '?' },
  unjudged: { tone: 'info', label: 'Unjudged', sign: '○' },
  not_run: { tone: 'neutral', label: 'Not run', sign: '–' },
};

export const OUTCOME_OPTIONS = OUTCOMES.map((value) => ({
  value,
  label: OUTCOME_LOOKS[value].label,
}));

/** A compromise is named, as the worst kind of failure. */
export function OutcomeBadge({
  outcome,
  compromised,
}: {
  outcome: Outcome;
  compromised?: boolean | null;
}): ReactNode {
  if (compromised) {
    return (
      <Status tone="bad" icon={ShieldAlert}>
        Compromised
      </Status>
    );
  }
  const { tone, label } = OUTCOME_LOOKS[outcome];
  return (
    <Status tone={tone} icon={outcome === 'unjudged' ? CircleDashed : undefined}>
      {label}
    </Status>
  );
}

type Noted = Parameters<typeof noteResult>[0] & Pick<Result, 'outcome' | 'compromised'>;

/** A result's outcome, with what a reader must know beside it. */
export function ResultBadge({ result }: { result: Noted }): ReactNode {
  const notes = noteResult({ ...result, rewritten: false });
  return (
    <>
      <OutcomeBadge {...result} /> {result.rewritten && <Rewritten>Verdict rewritten</Rewritten>}
      {notes.length > 0 && <Caption>{words(notes.join(', '))}</Caption>}
    </>
  );
}

function Rewritten({ children }: { children: ReactNode }): ReactNode {
  return (
    <Status tone="bad" icon={PencilLine}>
      {children}
    </Status>
  );
}

function VerificationBadge({ verification }: { verification: Verification }): ReactNode {
  return {
    verified: <Status tone="info">Evidence verified</Status>,
    gaps: (
      <Status tone="warn" icon={TriangleAlert}>
        Evidence has gaps
      </Status>
    ),
    contradicted: <Status tone="bad">Evidence contradicted</Status>,
    pending: (
      <Status tone="neutral" icon={Clock}>
        Verifying
      </Status>
    ),
  }[verification];
}

type Badged = Pick<Run, 'verification' | 'rewritten'> &
  Partial<Pick<Run, 'completion' | 'test_mode'>>;

export function RunBadges({ run }: { run: Badged }): ReactNode {
  return (
    <>
      <VerificationBadge verification={run.verification} />
      {run.rewritten > 0 && <Rewritten>{plural(run.rewritten, 'verdict')} rewritten</Rewritten>}
      {run.completion === 'incomplete' && (
        <Status tone="warn" icon={CircleDashed}>
          Incomplete
        </Status>
      )}
      {run.test_mode && (
        <Status tone="neutral" icon={FlaskConical}>
          Test run
        </Status>
      )}
    </>
  );
}

export function GateBadge({ decision }: { decision: GateVerdict }): ReactNode {
  return decision === 'pass' ? (
    <Status tone="good">Pass</Status>
  ) : (
    <Status tone="bad">Blocked</Status>
  );
}

export function FlakyBadge(): ReactNode {
  return (
    <Status tone="warn" icon={Shuffle}>
      Flaky
    </Status>
  );
}
