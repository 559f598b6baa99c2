import { Group } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { describeSettler } from '#core';
import type { ResultDetail, Run } from '#protocol';
import { OUTCOME_LOOKS, OutcomeBadge } from '../evidence/badges';
import { revisionOf, runLink } from '../run/run-context';
import { IS_LOCAL } from '../shell/environment';
import { useFilters } from '../ui/filters';
import { words } from '../ui/format';
import { links } from '../ui/links';
import { Many } from '../ui/many';
import { TextLink } from '../ui/page';
import { Notice } from '../ui/status';
import { prose } from './criterion-card';

interface Props {
  run: Run;
  result: ResultDetail;
}

/** Says which of the verdicts below gave the outcome. */
export function Settlement({ run, result }: Props): ReactNode {
  const { outcome, settled_by: by } = result;
  return (
    <>
      {result.rewritten && (
        <Notice tone="bad" title="This verdict was rewritten">
          An earlier upload of this run failed the scenario.{' '}
          <TextLink to={runLink(run, '/revisions')}>See the revisions</TextLink>
        </Notice>
      )}
      {(!IS_LOCAL || by !== 'uploaded') && (
        <Notice
          tone={by === 'uploaded' ? 'info' : OUTCOME_LOOKS[outcome].tone}
          title={words(describeSettler(by))}
        >
          {by !== 'uploaded' && prose(result.detail)}
        </Notice>
      )}
    </>
  );
}

export function Trials({ run, result }: Props): ReactNode {
  const tab = useFilters().text('tab');
  if (result.all_trials.length < 2) return null;
  return (
    <Group component="nav" aria-label="Trials" gap="md">
      <Many items={result.all_trials}>
        {({ trial, ...outcome }) => (
          <Link
            className="trial-link"
            to={links.result(run.id, result.scenario_id, { ...revisionOf(run), tab, trial })}
            aria-current={trial === result.trial ? 'page' : undefined}
          >
            Trial {trial} <OutcomeBadge {...outcome} />
          </Link>
        )}
      </Many>
    </Group>
  );
}
