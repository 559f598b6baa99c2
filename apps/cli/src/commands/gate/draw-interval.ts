import { placeOnAxis, signedPoints } from '#core';
import type { GateStatistics } from '#protocol';

const WIDTH = 48;

/** The range of the true change in pass rate as two lines of text, for a terminal or a code block. */
export function drawInterval(statistics: GateStatistics): string {
  const { margin, difference, interval } = statistics;
  const columnOf = (share: number): number => Math.round(placeOnAxis(share, statistics) * WIDTH);
  const marks = new Map([
    [columnOf(-margin), '!'],
    [columnOf(0), '|'],
    [columnOf(difference), 'o'],
  ]);
  const line = Array.from({ length: WIDTH + 1 }, (_, column) => {
    const isWithin = column >= columnOf(interval.low) && column <= columnOf(interval.high);
    return marks.get(column) ?? (isWithin ? '=' : '.');
  });
  const range = `${signedPoints(interval.low)} to ${signedPoints(interval.high)}`;
  return `${line.join('')}\n! margin ${signedPoints(-margin)}   | no change   o measured ${signedPoints(difference)}   = range ${range} points`;
}
