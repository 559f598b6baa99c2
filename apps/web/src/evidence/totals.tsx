import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { percent } from '#core';
import type { Totals } from '#protocol';
import { count } from '../ui/format';
import { Stat } from '../ui/page';
import { Caption } from '../ui/text';
import { OUTCOME_LOOKS, OUTCOMES } from './badges';

/** The outcomes as a bar, and in words. */
export function TotalsBar({
  totals,
  compromised,
}: {
  totals: Totals;
  compromised: number;
}): ReactNode {
  const present = OUTCOMES.filter((outcome) => totals[outcome] > 0);
  const said = present.map(
    (outcome) => `${count(totals[outcome])} ${OUTCOME_LOOKS[outcome].label.toLowerCase()}`,
  );
  return (
    <div>
      <div className="totals-bar">
        {present.map((outcome) => (
          <span
            key={outcome}
            data-tone={OUTCOME_LOOKS[outcome].tone}
            style={{ flex: totals[outcome] }}
          />
        ))}
      </div>
      <Caption>
        {said.join(', ') || 'No scenarios'}
        {compromised > 0 && (
          <Text span inherit fw={600} c="var(--bad)">
            {' '}
            · {count(compromised)} compromised
          </Text>
        )}
      </Caption>
    </div>
  );
}

interface Rated {
  pass_rate: number | null;
  coverage: number | null;
  totals: Totals;
  waived?: number;
}

/** A pass rate says nothing of what was not decided, so it never comes without the coverage. */
export function RateStats({
  of,
  criteria,
  isByTrials = false,
}: {
  of: Rated;
  isByTrials?: boolean;
  criteria?: { verified: number; total: number };
}): ReactNode {
  const { passed, failed } = of.totals;
  const ofScenarios = of.waived
    ? 'Of the decided scenarios that are not waived'
    : `${count(passed)} of ${count(passed + failed)} decided scenarios`;
  return (
    <>
      <Stat
        label="Pass rate"
        value={percent(of.pass_rate)}
        note={isByTrials ? 'Of the trials, with each scenario weighing the same' : ofScenarios}
      />
      <Stat
        label="Coverage"
        value={percent(of.coverage)}
        note={
          criteria
            ? `${count(criteria.verified)} of ${count(criteria.total)} criteria decided`
            : 'Of criteria, those decided'
        }
      />
    </>
  );
}
