import { Card, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { placeOnAxis, signedPoints } from '#core';
import type { GateStatistics } from '#protocol';
import { Note } from '../ui/text';

const WIDTH = 600;
const EDGE = 30;
const COLOURS = { pass: 'teal', regressed: 'red', inconclusive: 'yellow' };

/** The range of the true change in pass rate, beside the policy's margin. */
export function IntervalChart({ statistics }: { statistics: GateStatistics }): ReactNode {
  const { answer, summary, margin, difference, interval, rounds, inputs } = statistics;
  const x = (share: number): number => EDGE + placeOnAxis(share, statistics) * (WIDTH - 2 * EDGE);
  const colour = `var(--mantine-color-${COLOURS[answer]}-filled)`;
  const label = `The change is ${signedPoints(difference)} points, and lies between ${signedPoints(interval.low)} and ${signedPoints(interval.high)}.`;
  const marks = [
    { at: -margin, name: `margin ${signedPoints(-margin)}`, anchor: 'end' },
    { at: 0, name: 'no change', anchor: 'start' },
  ] as const;
  return (
    <Card>
      <Text fw={600}>{summary}</Text>
      <svg
        role="img"
        aria-label={label}
        viewBox={`0 0 ${WIDTH} 76`}
        style={{ maxWidth: WIDTH }}
        fontSize={13}
        fill="currentColor"
      >
        {marks.map(({ at, name, anchor }) => (
          <g key={name}>
            <line
              x1={x(at)}
              x2={x(at)}
              y1={22}
              y2={60}
              stroke="currentColor"
              strokeDasharray="3 3"
            />
            <text x={x(at)} y={73} textAnchor={anchor}>
              {name}
            </text>
          </g>
        ))}
        <line
          x1={x(interval.low)}
          x2={x(interval.high)}
          y1={40}
          y2={40}
          stroke={colour}
          strokeWidth={6}
          strokeLinecap="round"
        />
        <circle cx={x(difference)} cy={40} r={7} fill={colour} />
        <text x={x(difference)} y={16} textAnchor="middle">
          {signedPoints(difference)} points
        </text>
      </svg>
      <Note>
        {label} It rests on {rounds} of the trials of each of {inputs.length} scenarios, and on{' '}
        {statistics.history_trials} trials of history.
      </Note>
    </Card>
  );
}
